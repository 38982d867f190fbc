// A ray against the eight quantised boxes of one node (Ylitie, Karras and Laine 2017).
#pragma once
#include "gpu/BvhNode.hlsl"
#include "lib/math.hlsl"
#include "lib/packing.hlsl"

// The low 24 bits of a node's hit mask stand for primitives, and the high 8 for child nodes, nearest highest.
static const uint FIRST_CHILD_BIT = 24;
static const uint PRIMITIVE_BITS = (1u << FIRST_CHILD_BIT) - 1;
static const uint EACH_BYTE = 0x01010101;
static const float GRID_STEPS = 255;

struct BoxRay {
    float3 origin;
    float3 inverse_direction;
    // Turns a child's slot into its place in front-to-back order.
    uint octant;
};

BoxRay box_ray(float3 origin, float3 direction) {
    float smallest = 1e-12 * max_component(abs(direction));
    bool3 forward = direction >= 0;
    BoxRay ray = {
        origin, select(forward, 1.0, -1.0) / max(abs(direction), smallest), dot(uint3(forward), uint3(4, 2, 1))
    };
    return ray;
}

// Which of the node's primitives and children the ray may reach before `t_max`.
uint intersect_children(BvhNode node, BoxRay ray, float t_max) {
    float3 step = asfloat((node.exponents_and_inner >> uint3(0, 8, 16) & 0xff) << 23) * ray.inverse_direction;
    float3 corner = (node.origin - ray.origin) * ray.inverse_direction;
    // Widened by the worst rounding error, so that a box is never missed.
    float3 margin = 4 * EPSILON * (abs(corner) + GRID_STEPS * abs(step));
    float3 near_corner = corner - margin, far_corner = corner + margin;
    bool3 forward = ray.inverse_direction > 0;

    uint hits = 0;
    [unroll] for (uint four = 0; four < 2; four++) {
        uint3 low = uint3(node.x[four], node.y[four], node.z[four]);
        uint3 high = uint3(node.x[four + 2], node.y[four + 2], node.z[four + 2]);
        uint3 near = select(forward, low, high), far = select(forward, high, low);
        float4 enter = max(bytes_of(near.x) * step.x + near_corner.x, bytes_of(near.y) * step.y + near_corner.y);
        enter = max(enter, max(bytes_of(near.z) * step.z + near_corner.z, 0));
        float4 leave = min(bytes_of(far.x) * step.x + far_corner.x, bytes_of(far.y) * step.y + far_corner.y);
        leave = min(leave, min(bytes_of(far.z) * step.z + far_corner.z, t_max));

        // Each child's byte holds its first bit in the mask (5 bits) and the bits to set there (3 bits).
        uint children = node.children[four];
        uint is_inner = (children & children << 1) >> 4 & EACH_BYTE;
        uint shifts = (children ^ is_inner * ray.octant) & 0x1f * EACH_BYTE;
        uint bits = children >> 5 & 7 * EACH_BYTE;
        [unroll] for (uint i = 0; i < 4; i++) {
            if (enter[i] <= leave[i]) hits |= (bits >> 8 * i & 0xff) << (shifts >> 8 * i & 0x1f);
        }
    }
    return hits;
}
