// Multiplies radiance by the film's sensitivity.
#include "gpu/FilmScale.hlsl"
#include "lib/image.hlsl"

ConstantBuffer<FilmScale> constants;
Texture2D<float4> source;
RWTexture2D<float4> target;

[numthreads(16, 8, 1)]
void main(uint2 pixel : SV_DispatchThreadID) {
    if (any(pixel >= size_of(target))) return;
    target[pixel] = source[pixel] * float4(constants.scale.xxx, 1);
}
