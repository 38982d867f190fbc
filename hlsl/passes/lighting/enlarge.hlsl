// Brings radiance to the target's size by bilinear interpolation, where nothing better has.
#include "lib/image.hlsl"

Texture2D<float4> source;
RWTexture2D<float4> target;
SamplerState sampler_linear_clamp;

[numthreads(8, 8, 1)]
void main(uint2 pixel : SV_DispatchThreadID) {
    if (any(pixel >= size_of(target))) return;
    target[pixel] = source.SampleLevel(sampler_linear_clamp, (pixel + 0.5) / size_of(target), 0);
}
