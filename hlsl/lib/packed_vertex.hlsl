// The normal of a vertex, which may have none.
#pragma once
#include "gpu/PackingConstants.hlsl"
#include "gpu/Vertex.hlsl"
#include "lib/math.hlsl"
#include "lib/packing.hlsl"

// Of length 1, or zero if the vertex has no normal.
float3 vertex_normal(Vertex vertex) { return vertex.normal == NO_DIRECTION ? 0 : unpack_direction(vertex.normal); }

// As `pack_direction`, for a vector of any length. One that is zero or not finite gives `NO_DIRECTION`.
uint pack_any_direction(float3 direction) {
    float3 unit = normalize_or(direction, 0);
    return is_finite(direction) && any(unit != 0) ? pack_direction(unit) : NO_DIRECTION;
}
