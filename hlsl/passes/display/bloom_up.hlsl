// Blends a level of the chain with the tent-filtered level below it. The weights sum to one, so light is only moved.
#include "gpu/BloomUp.hlsl"
#include "lib/image.hlsl"

ConstantBuffer<BloomUp> constants;
Texture2D<float4> coarser;
RWTexture2D<float4> target;
SamplerState sampler_linear_clamp;

[numthreads(8, 8, 1)]
void main(uint2 pixel : SV_DispatchThreadID) {
    uint2 size = size_of(target);
    if (any(pixel >= size)) return;

    float3 wide = 0;
    for (uint corner = 0; corner < 4; corner++) {
        float2 offset = float2(corner & 1, corner >> 1) * 2 - 1;
        wide += coarser.SampleLevel(sampler_linear_clamp, (pixel + 0.5 + offset) / size, 0).rgb / 4;
    }
    target[pixel] = float4(lerp(target[pixel].rgb, wide, constants.spread), 1);
}
