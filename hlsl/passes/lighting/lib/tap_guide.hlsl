// What the denoiser's filter knows of a surface. It is small, since each pass loads nine.
#pragma once
#include "lib/layer/guide.hlsl"

struct TapGuide {
    // Across the image of a plane, this changes at an even rate: it is the depth, or in perspective one over that.
    float nearness;
    // The normal and the roughness, from 0 to 255.
    float4 finish;
};

uint2 pack_tap_guide(float nearness, Guide guide) {
    return uint2(asuint(nearness), pack_bytes(float4(guide.normal / 2 + 0.5, guide.roughness)));
}

TapGuide unpack_tap_guide(uint2 packed) {
    // Under this exponent a byte counts in ones. That is quicker than a conversion.
    const float BYTE_BASE = 1 << 23;
    TapGuide guide = { asfloat(packed.x), asfloat(bytes_of(packed.y) | asuint(BYTE_BASE)) - BYTE_BASE };
    return guide;
}

// The change in a pixel's nearness that brings it one pixel's width closer to the camera.
float nearness_per_width(float nearness, float path_length) {
    return nearness * pixel_width_at(path_length) / path_length;
}
