// A path between two vertices, and what a vertex gives.
#pragma once
#include "lib/arrival.hlsl"
#include "lib/random.hlsl"
#include "passes/path/guide.hlsl"

// The low bits of a junction's catchment are zero, so that a queue can keep other things there.
static const uint CATCHMENT_SPARE_BITS = 0x7ff;

// The vertex at which light paths would join a path, as far as it has gone. See `light/weights.hlsl`.
struct Junction {
    // 0 while there is none.
    float catchment;
    // Whether no later vertex can take its place, and whether the path has not bounced since.
    bool is_final, is_last;

    void set_catchment(float value) { catchment = asfloat(asuint(value) & ~CATCHMENT_SPARE_BITS); }

    // Whether the light that the path's ray finds is more than the junction's direct light.
    bool is_behind() { return catchment > 0 && !is_last; }
};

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
    // Where its radiance goes.
    uint slot;
    Junction junction;

    // The number of its sample.
    uint sample() { return reversebits(random.reversed_index); }
};

struct Step {
    // The light that the path found at the vertex.
    float3 emitted;
    // The mean of the part of that which came from photons.
    float merged;
    // Its radiance includes the path's throughput.
    Connection connection;
    // Whether its shadow ray has been traced already, which is slower than queueing it.
    bool is_traced;
    bool goes_on;
    // The guide's cell, or NONE if the path did not scatter, and whether the guide could have chosen its direction.
    uint cell;
    bool guidable;
};
