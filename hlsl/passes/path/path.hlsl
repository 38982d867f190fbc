// A path between two vertices, and what a vertex gives.
#pragma once
#include "lib/arrival.hlsl"
#include "lib/random.hlsl"
#include "passes/path/guide.hlsl"

struct Path {
    Ray ray;
    Sobol random;
    float3 throughput;
    // Undoes, for the roulette, what refraction and the guide have done to the throughput.
    float worth;
    LastVertex<GuidedSampling> last;
    // The ray cone that filters textures.
    float cone_width, cone_spread;
    Interior interior;
    // How often it has scattered, and how often it has gone straight through a surface.
    uint bounces, crossings;
    // Whether any bounce has been other than a perfect reflection or refraction.
    bool is_blurred;
    // The band of the spectrum that glass has narrowed it to, or 0.
    uint band;
    // Where its radiance goes.
    uint slot;
};

struct Step {
    // The light that the path found at the vertex.
    float3 emitted;
    // Its radiance includes the path's throughput.
    Connection connection;
    // Whether its shadow ray has been traced already, which is slower than queueing it.
    bool is_traced;
    bool goes_on;
    // The guide's cell, or NONE if the path did not scatter, and whether the guide could have chosen its direction.
    uint cell;
    bool guidable;
};
