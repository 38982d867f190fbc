// Halves an image with the 13-tap filter of Jimenez, "Next Generation Post Processing in Call of Duty" (2014).
// With FIRST_LEVEL it also applies the exposure, so that the chain fits half floats whatever the scene's units.
#include "lib/image.hlsl"

Texture2D<float4> source;
RWTexture2D<float4> target;
SamplerState sampler_linear_clamp;
StructuredBuffer<float> exposure;

// A sun's disc is millions of times brighter than white. Its glow is limited to that of this much.
static const float BRIGHTEST = 4096;

float3 tap(float2 uv) {
    float3 color = source.SampleLevel(sampler_linear_clamp, uv, 0).rgb;
#if FIRST_LEVEL
    color = all(isfinite(color)) ? clamp(color * exposure[0], 0, BRIGHTEST) : 0;
#endif
    return color;
}

float3 four_taps(float2 uv, float2 a, float2 b) {
    return tap(uv + a) + tap(uv - a) + tap(uv + b) + tap(uv - b);
}

[numthreads(8, 8, 1)]
void main(uint2 pixel : SV_DispatchThreadID) {
    uint2 size = size_of(target);
    if (any(pixel >= size)) return;

    float2 step = 1.0 / size;
    float2 uv = (pixel + 0.5) * step;
    float2 mirrored = float2(step.x, -step.y);
    float3 sum = (tap(uv) + four_taps(uv, step / 2, mirrored / 2)) / 8;
    sum += four_taps(uv, float2(step.x, 0), float2(0, step.y)) / 16;
    sum += four_taps(uv, step, mirrored) / 32;
    target[pixel] = float4(sum, 1);
}
