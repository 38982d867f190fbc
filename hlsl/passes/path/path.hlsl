// A path between two vertices, and what a vertex gives.
#pragma once
#include "lib/interior.hlsl"
#include "lib/random.hlsl"
#include "lib/ray.hlsl"

// In place of a cell: the path never follows the guide.
static const uint UNGUIDED = NONE - 1;

struct Path {
    Ray ray;
    Sobol random;
    float3 throughput;
    // Undoes, for the roulette, what refraction and the guide have done to the throughput.
    float worth;
    // The last vertex, the normal above which it sampled lights, and the cell of the guide that it followed.
    float3 from, horizon;
    uint cell;
    // The density with which it chose the ray, or 0 if sampling a light there could not have.
    float pdf;
    // The ray cone that filters textures.
    float cone_width, cone_spread;
    Interior interior;
    // How often it has scattered, and how often it has gone straight through a surface.
    uint bounces, crossings;
    // Whether any bounce has been other than a perfect reflection or refraction.
    bool is_blurred;
    // Where its radiance goes.
    uint slot;
};

// A light sample, and what it adds to the path if nothing blocks it.
struct Connection {
    Ray ray;
    float3 radiance;
    uint cluster;
};

struct Step {
    // The light that the path found at the vertex.
    float3 emitted;
    Connection light;
    bool goes_on;
    // The guide's cell, or NONE if the path did not scatter, and whether the guide could have chosen its direction.
    uint cell;
    bool guidable;
};
