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

// A triangle's barycentrics, or a quadric's (u, v).
struct Attributes {
    float2 coordinates;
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

bool current_hit_counts(Attributes attributes, bool shadow) {
    return passes_alpha_test(current_hit(attributes), record_mesh(), WorldRayOrigin(), WorldRayDirection(), shadow);
}

[shader("anyhit")] void radiance_alpha(inout RadiancePayload payload, Attributes attributes) {
    if (!current_hit_counts(attributes, false)) IgnoreHit();
}

[shader("anyhit")] void shadow_alpha(inout ShadowPayload payload, Attributes attributes) {
    if (!current_hit_counts(attributes, true)) IgnoreHit();
}

void report_quadric(bool shadow) {
    // `ReportHit` drops a hit beyond the ray's end. DXC cannot compile `RayTCurrent` here beside the hit shaders' use.
    Hit hit = { NONE, 0, float2(0, 0), FAR_AWAY };
    if (!intersect_quadric(InstanceID(), record_mesh(), ObjectRayOrigin(), ObjectRayDirection(), shadow, hit)) return;
    Attributes attributes = { hit.barycentrics };
    ReportHit(hit.t, 0, attributes);
}

[shader("intersection")] void radiance_quadric() { report_quadric(false); }

[shader("intersection")] void shadow_quadric() { report_quadric(true); }

Hit trace_closest(Ray ray) {
    RadiancePayload payload = { no_hit(ray) };
    TraceRay(top_level, closest_flags(ray), 1u << RAY_RADIANCE, RAY_RADIANCE, RAY_TYPES, RAY_RADIANCE, describe(ray),
            payload);
    return payload.hit;
}

bool trace_shadow(Ray ray) {
    ShadowPayload payload = { true };
    uint flags = RAY_FLAG_ACCEPT_FIRST_HIT_AND_END_SEARCH | RAY_FLAG_SKIP_CLOSEST_HIT_SHADER;
    TraceRay(top_level, flags, 1u << RAY_SHADOW, RAY_SHADOW, RAY_TYPES, RAY_SHADOW, describe(ray), payload);
    return payload.blocked;
}
