// What the two tracers that use the driver's acceleration structures share.
#pragma once
#include "gpu/RayTypes.hlsl"
#include "lib/trace/candidate.hlsl"
#include "lib/trace/counts.hlsl"

RaytracingAccelerationStructure top_level;

RayDesc describe(Ray ray) {
    RayDesc desc = { ray.origin, 0, ray.direction, ray.t_max };
    return desc;
}

uint closest_flags(Ray ray) {
    return HAS_CULLING && ray.cull_back ? RAY_FLAG_CULL_BACK_FACING_TRIANGLES : RAY_FLAG_NONE;
}
