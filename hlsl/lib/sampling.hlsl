// Warps from the unit square to simple shapes. Densities are per solid angle unless they say otherwise.
#pragma once
#include "lib/math.hlsl"

// Shirley and Chiu's (1997) concentric map, which keeps strata compact.
float2 sample_disk(float2 u) {
    float2 p = 2 * u - 1;
    if (all(p == 0)) return 0;
    bool wide = abs(p.x) > abs(p.y);
    float phi = wide ? PI / 4 * p.y / p.x : PI / 2 - PI / 4 * p.x / p.y;
    return (wide ? p.x : p.y) * unit_circle(phi);
}

// About +z, with density z / pi.
float3 sample_cosine_hemisphere(float2 u) {
    float2 p = sample_disk(u);
    return float3(p, safe_sqrt(1 - dot(p, p)));
}

// Uniform in the cone about +z that reaches down to `1 - versine`, with density 1 / (2 pi versine).
// The versine, 1 - cos, keeps its precision in narrow cones.
float3 sample_cone(float2 u, float versine) {
    float drop = u.x * versine;
    return float3(safe_sqrt(drop * (2 - drop)) * unit_circle(TWO_PI * u.y), 1 - drop);
}

float3 sample_sphere(float2 u) { return sample_cone(u, 2); }

// The weights of a triangle's second and third corners, uniform by area.
float2 sample_triangle(float2 u) {
    float along = sqrt(u.x);
    return along * float2(1 - u.y, u.y);
}

// Veach's power heuristic: the weight of the strategy with density `chosen`.
float mis_weight(float chosen, float other) { return 1 / (1 + square(other / chosen)); }

// Makes a yes-or-no choice with `u`, and stretches what is left of it back to [0, 1).
bool choose(inout float u, float probability) {
    bool yes = u < probability;
    u = min(yes ? u / probability : (u - probability) / (1 - probability), ONE_MINUS_EPSILON);
    return yes;
}
