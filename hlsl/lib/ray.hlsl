// Rays and what they hit.
#pragma once
#include "gpu/SceneConstants.hlsl"
#include "lib/math.hlsl"
#include "lib/random.hlsl"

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

// The ray from another origin to the same end.
Ray moved_to(Ray ray, float3 origin) {
    if (ray.t_max < FAR_AWAY) {
        float3 to_end = ray.t_max * ray.direction - (origin - ray.origin);
        ray.t_max = length(to_end);
        ray.direction = ray.t_max > 0 ? to_end / ray.t_max : ray.direction;
    }
    ray.origin = origin;
    return ray;
}

struct Hit {
    // NONE for a miss.
    uint instance;
    // A triangle, and the weights of its second and third corners. On a procedural shape, both hold `hit_coordinates`.
    uint primitive;
    float2 barycentrics;
    // The ray's t_max for a miss.
    float t;
};

Hit no_hit(Ray ray) {
    Hit hit = { NONE, 0, float2(0, 0), ray.t_max };
    return hit;
}

// A hit on a procedural shape, at coordinates whose meaning is the shape's own.
Hit procedural_hit(uint instance, float3 coordinates, float t) {
    Hit hit = { instance, asuint(coordinates.z), coordinates.xy, t };
    return hit;
}

// The coordinates of a hit on a procedural shape.
float3 hit_coordinates(Hit hit) { return float3(hit.barycentrics, asfloat(hit.primitive)); }

// Random bits for a hit. Parallel rays differ in their origins alone, and rays from one point in their directions.
uint hash_of_hit(Hit hit, float3 origin, float3 direction) {
    uint of_ray = hash(uint4(asuint(origin), hash(asuint(direction))));
    return hash(uint4(of_ray, hit.instance, hit.primitive, asuint(hit.t)));
}
