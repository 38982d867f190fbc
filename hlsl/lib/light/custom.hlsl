// From a custom light to the function of its type. Only the types in the scene are compiled. For its struct `T`, a
// type's file defines the radiant intensity towards a point, which is given in the light's own axes and in world units:
//
//   float3 light_intensity(T light, float3 offset);
#pragma once
#include "gpu/PunctualLight.hlsl"
#include "lib/scene.hlsl"

#if LIGHT_TYPE_COUNT
#include "generated/lights.hlsl"
#include "gpu/CustomLight.hlsl"
StructuredBuffer<CustomLight> custom_lights;
#define LIGHT_TYPE(ID, Type, values) StructuredBuffer<Type> values;
LIGHT_TYPES
#undef LIGHT_TYPE
#endif

// A light's intensity towards the point that lies `from_light` away from it, apart from its cone and range.
float3 intensity_towards(PunctualLight light, float3 from_light) {
#if LIGHT_TYPE_COUNT
    if (light.custom != NONE) {
        CustomLight custom = custom_lights[light.custom];
        float3 offset = mul(float3x3(custom.right, custom.up, -light.axis), from_light), intensity = 0;
#define LIGHT_TYPE(ID, Type, values) if (custom.type_id == ID) intensity = light_intensity(values[custom.index], offset);
        LIGHT_TYPES
#undef LIGHT_TYPE
        // What a type gives beyond its cone need not be a number.
        return is_finite(intensity) ? light.intensity * custom.inverse_mean * max(intensity, 0) : 0;
    }
#endif
    return light.intensity;
}
