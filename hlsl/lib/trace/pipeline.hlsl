// The `pipeline` tracer: miss shaders and hit groups for the radiance and the shadow ray type.
#pragma once
#include "lib/trace/hardware.hlsl"

// Each mesh has one record for each ray type, which holds its description.
[[vk::shader_record_ext]] ConstantBuffer<MeshInfo> record;

struct RadiancePayload {
    Hit hit;
};

struct ShadowPayload {
    uint blocked;
};

// A triangle's barycentrics.
struct Attributes {
    float2 coordinates;
};

// The coordinates of a hit on a procedural shape.
struct ShapeAttributes {
    float3 coordinates;
};

MeshInfo record_mesh() { return record; }

Hit current_hit(Attributes attributes) {
    Hit hit = { InstanceID(), PrimitiveIndex(), attributes.coordinates, RayTCurrent() };
    return hit;
}

[shader("miss")] void radiance_miss(inout RadiancePayload payload) { payload.hit.instance = NONE; }

[shader("miss")] void shadow_miss(inout ShadowPayload payload) { payload.blocked = false; }

[shader("closesthit")] void radiance_hit(inout RadiancePayload payload, Attributes attributes) {
    payload.hit = current_hit(attributes);
}

[shader("closesthit")] void radiance_shape_hit(inout RadiancePayload payload, ShapeAttributes attributes) {
    payload.hit = procedural_hit(InstanceID(), attributes.coordinates, RayTCurrent());
}

bool current_hit_counts(Attributes attributes, bool shadow) {
    return passes_alpha_test(current_hit(attributes), record_mesh(), WorldRayOrigin(), WorldRayDirection(), shadow);
}

[shader("anyhit")] void radiance_alpha(inout RadiancePayload payload, Attributes attributes) {
    if (!current_hit_counts(attributes, false)) IgnoreHit();
}

[shader("anyhit")] void shadow_alpha(inout ShadowPayload payload, Attributes attributes) {
    if (!current_hit_counts(attributes, true)) IgnoreHit();
}

void report_shape(bool shadow) {
    // `ReportHit` drops a hit beyond the ray's end. DXC cannot compile `RayTCurrent` here beside the hit shaders' use.
    Hit hit = { NONE, 0, float2(0, 0), FAR_AWAY };
    float3 origin = ObjectRayOrigin(), direction = ObjectRayDirection();
    if (!intersect_procedural(InstanceID(), record_mesh(), origin, direction, shadow, hit)) return;
    ShapeAttributes attributes = { hit_coordinates(hit) };
    ReportHit(hit.t, 0, attributes);
}

[shader("intersection")] void radiance_shape() { report_shape(false); }

[shader("intersection")] void shadow_shape() { report_shape(true); }

Hit trace_closest(Ray ray) {
    count_ray(false);
    RadiancePayload payload = { no_hit(ray) };
    TraceRay(top_level, closest_flags(ray), 1u << RAY_RADIANCE, RAY_RADIANCE, RAY_TYPES, RAY_RADIANCE, describe(ray),
            payload);
    return payload.hit;
}

bool trace_shadow(Ray ray) {
    count_ray(true);
    ShadowPayload payload = { true };
    uint flags = RAY_FLAG_ACCEPT_FIRST_HIT_AND_END_SEARCH | RAY_FLAG_SKIP_CLOSEST_HIT_SHADER;
    TraceRay(top_level, flags, 1u << RAY_SHADOW, RAY_SHADOW, RAY_TYPES, RAY_SHADOW, describe(ray), payload);
    return payload.blocked;
}
