// How diffuse light changes as a surface tilts. A filter uses it to bring a neighbour's light to its own pixel's normal, so
// it keeps the shading of bumps and folds while it blurs across them.
#pragma once
#include "gpu/GradientConstants.hlsl"
#include "lib/image.hlsl"
#include "lib/layer/signal.hlsl"
#include "lib/math.hlsl"

// For each block of pixels: the sum of its samples' brightness times their slopes, and in alpha that of the brightness.
Texture2D<float4> gradient_sums;
SamplerState sampler_linear_clamp;

// Light is taken to grow no faster than this, in e-folds for each radian.
static const float STEEPEST_GRADIENT = 2;

// The sums at a point of the image.
float4 gradient_sums_at(float2 place) {
    return gradient_sums.SampleLevel(sampler_linear_clamp, place / (GRADIENT_BLOCK * size_of(gradient_sums)), 0);
}

// The gradient of the light's logarithm by the normal. It is zero without HAS_GRADIENT.
float3 light_gradient_at(uint2 pixel) {
#if HAS_GRADIENT
    float4 sums = gradient_sums_at(pixel + 0.5);
    float3 gradient = sums.xyz / max(sums.a, FAINTEST);
    return gradient / max(length(gradient) / STEEPEST_GRADIENT, 1);
#else
    return 0;
#endif
}

// The factor on light when the normal changes by `turn`.
float tilt_factor(float3 gradient, float3 turn) { return HAS_GRADIENT ? exp(dot(gradient, turn)) : 1; }
