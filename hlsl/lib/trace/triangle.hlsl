// Watertight ray-triangle intersection, after Woop, Benthin and Wald (2013).
#pragma once
#include "lib/math.hlsl"

// Two axes across a ray. Projected on them, the ray is the origin of a plane.
struct RayPlane {
    float3 x, y;

    // The operations are pinned, so that triangles that share a vertex see it at exactly the same place.
    float2 project(float3 p) {
        precise float2 projected = mad(p.z, float2(x.z, y.z), mad(p.y, float2(x.y, y.y), p.x * float2(x.x, y.x)));
        return projected;
    }
};

RayPlane ray_plane(float3 d) {
    float3 size = abs(d);
    RayPlane plane;
    if (size.x >= size.y && size.x >= size.z) {
        plane.x = float3(-d.y / d.x, 1, 0);
        plane.y = float3(-d.z / d.x, 0, 1);
    } else if (size.y >= size.z) {
        plane.x = float3(0, -d.z / d.y, 1);
        plane.y = float3(1, -d.x / d.y, 0);
    } else {
        plane.x = float3(1, 0, -d.x / d.z);
        plane.y = float3(0, 1, -d.y / d.z);
    }
    return plane;
}

// With no fused multiply-add, swapping the ends gives exactly the opposite value.
float edge_function(float2 from, float2 to) {
    precise float area = from.x * to.y - from.y * to.x;
    return area;
}

// The corners are relative to the ray's origin. On a hit, gives the distance in units of `direction`, which may be
// negative, and the weights of `b` and `c`.
bool intersect_triangle(RayPlane plane, float3 direction, float3 a, float3 b, float3 c, out float t,
        out float2 barycentrics) {
    float2 pa = plane.project(a), pb = plane.project(b), pc = plane.project(c);
    float3 weights = float3(edge_function(pb, pc), edge_function(pc, pa), edge_function(pa, pb));
    t = 0;
    barycentrics = 0;
    float total = weights.x + weights.y + weights.z;
    if ((min_component(weights) < 0 && max_component(weights) > 0) || total == 0) return false;
    barycentrics = weights.yz / total;
    t = dot(a + (barycentrics.x * (b - a) + barycentrics.y * (c - a)), direction) / length_squared(direction);
    return true;
}
