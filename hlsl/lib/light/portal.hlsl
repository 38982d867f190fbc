// A rectangle through which an environment shines.
#pragma once
#include "lib/math.hlsl"

// It lights the side that `cross(first_edge, second_edge)` points to.
struct Portal {
    float3 corner, first_edge, second_edge;

    // The direction from `position` to a point that is uniform on it.
    float3 sample(float3 position, float2 u) {
        return normalize_or(corner + u.x * first_edge + u.y * second_edge - position, normalize(first_edge));
    }

    // The density of that, which is 0 unless light comes through from `direction`.
    float pdf(float3 position, float3 direction) {
        float3 inwards = cross(first_edge, second_edge), offset = position - corner;
        float facing = -dot(direction, inwards), height = dot(offset, inwards);
        if (facing <= 0 || height <= 0) return 0;
        float3 moment = cross(direction, offset);
        float2 within = float2(-dot(second_edge, moment), dot(first_edge, moment)) / facing;
        return all(within >= 0) && all(within <= 1) ? square(height / facing) / facing : 0;
    }
};
