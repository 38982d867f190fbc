// Point, spot, custom and directional lights.
#pragma once
#include "gpu/DirectionalLight.hlsl"
#include "gpu/PunctualLight.hlsl"
#include "lib/light/custom.hlsl"
#include "lib/light/sample.hlsl"

// `light_set` holds their counts.
StructuredBuffer<PunctualLight> punctual_lights;
StructuredBuffer<DirectionalLight> directional_lights;

float spot_factor(PunctualLight light, float3 from_light) {
    float t = saturate(dot(from_light, light.axis) * light.cone_scale + light.cone_offset);
    return t * t * (light.falloff.x + t * (light.falloff.y + t * light.falloff.z));
}

// What a point, spot or custom light gives at `position`, with no shadow.
LightSample punctual_light_at(PunctualLight light, float3 position) {
    float3 to_light = light.position - position;
    float distance_squared = length_squared(to_light);
    if (!(distance_squared > 0)) return no_light();
    float3 direction = to_light * rsqrt(distance_squared);
    // glTF's window, which brings the light to zero at its range.
    float window = saturate(1 - square(distance_squared / light.range / light.range));
    float3 intensity = intensity_towards(light, -to_light);
    float3 irradiance = intensity * (spot_factor(light, -direction) * window / distance_squared);
    LightSample result = { direction, sqrt(distance_squared) * (1 - SHADOW_GAP), irradiance, 1, true, 0, (float3)0 };
    return result;
}

LightSample directional_light_at(DirectionalLight light) {
    LightSample result = { light.to_light, FAR_AWAY, light.irradiance, 1, true, 0, (float3)0 };
    return result;
}

float directional_importance(DirectionalLight light, float3 normal) {
    return average(light.irradiance) * (all(normal == 0) ? 1 : max(dot(normal, light.to_light), 0));
}

float total_directional_importance(float3 normal) {
    float total = 0;
    for (uint i = 0; i < light_set.directional_count; i++) {
        total += directional_importance(directional_lights[i], normal);
    }
    return total;
}

// Picks one in proportion to its irradiance.
LightSample sample_directional_lights(float3 normal, float u) {
    LightSample result = no_light();
    float total = 0;
    for (uint i = 0; i < light_set.directional_count; i++) {
        float importance = directional_importance(directional_lights[i], normal);
        total += importance;
        if (importance > 0 && choose(u, importance / total)) {
            result = directional_light_at(directional_lights[i]);
            result.pdf = importance;
        }
    }
    if (total > 0) result.pdf /= total;
    return result;
}
