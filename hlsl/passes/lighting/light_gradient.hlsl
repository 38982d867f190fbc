// Adds this frame's samples to each block's sums, from which `lib/gradient.hlsl` tells where the light comes from.
#define HAS_GRADIENT 1
#include "passes/lighting/lib/gradient.hlsl"
#include "passes/lighting/lib/rays.hlsl"

Texture2D<float4> signal;
Texture2D<float4> slopes;
RWTexture2D<float4> sums;

// The share of the sums that each frame keeps.
static const float RETENTION = 0.95;

[numthreads(8, 8, 1)]
void main(uint2 block : SV_DispatchThreadID) {
    if (any(block >= size_of(sums))) return;
    float4 sum = 0;
    [unroll] for (uint i = 0; i < GRADIENT_BLOCK * GRADIENT_BLOCK; i++) {
        uint2 pixel = clamp_to_image(block * GRADIENT_BLOCK + uint2(i % GRADIENT_BLOCK, i / GRADIENT_BLOCK));
        float4 sample = signal[pixel];
        sum += (sample.a >= 0 ? average(sample.rgb) : 0) * float4(STEEPEST_SLOPE * slopes[pixel].xyz, 1);
    }
    float2 center = (block + 0.5) * GRADIENT_BLOCK;
    uint2 pixel = clamp_to_image(center);
    if (unpack_guide(guides[pixel]).exists) center += track_motion(tracks[pixel]);
    sum += RETENTION * gradient_sums_at(center);
    sums[block] = is_finite(sum.xyz + sum.a) ? sum : 0;
}
