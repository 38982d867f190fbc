// A light that shines with an image: all round, or as a projector does.
#pragma once
#include "gpu/ImageLight.hlsl"
#include "gpu/ImageThrows.hlsl"
#include "lib/bindless.hlsl"
#include "lib/sphere_layout.hlsl"

// The image's colour in the direction of `offset`.
float3 light_intensity(ImageLight light, float3 offset) {
    float2 uv;
    if (light.throw_kind == THROW_SLIDE) {
        float2 on_slide = offset.xy / (-offset.z * light.corner);
        if (offset.z >= 0 || any(abs(on_slide) > 1)) return 0;
        uv = 0.5 + float2(0.5, -0.5) * on_slide;
    } else {
        uv = light.throw_kind == THROW_EQUAL_AREA ? equal_area_uv(normalize(offset)) : lat_long_uv(offset);
    }
    SamplerState filter = samplers[NonUniformResourceIndex(light.sampler_index)];
    return textures[NonUniformResourceIndex(light.texture_index)].SampleLevel(filter, uv, 0).rgb;
}
