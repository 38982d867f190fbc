// Rays and what they hit.
#pragma once
#include "gpu/SceneConstants.hlsl"
#include "lib/math.hlsl"

// The points `origin + t direction` for t in (0, t_max).
struct Ray {
    float3 origin;
    float3 direction;
    float t_max;
    // Passes through the backs of single-sided surfaces, as camera rays do.
    bool cull_back;
};

Ray make_ray(float3 origin, float3 direction, float t_max = FAR_AWAY) {
    Ray ray = { origin, direction, t_max, false };
    return ray;
}

struct Hit {
    // NONE for a miss.
    uint instance;
    uint primitive;
    // The weights of a triangle's second and third corners, or a quadric's (u, v).
    float2 barycentrics;
    // The ray's t_max for a miss.
    float t;
};

Hit no_hit(Ray ray) {
    Hit hit = { NONE, 0, float2(0, 0), ray.t_max };
    return hit;
}
