// Multiplies radiance by the film's sensitivity.
#include "gpu/FilmScale.hlsl"

ConstantBuffer<FilmScale> constants;
Texture2D<float4> source;
RWTexture2D<float4> target;

[numthreads(16, 8, 1)]
void main(uint2 pixel : SV_DispatchThreadID) {
    uint2 size;
    target.GetDimensions(size.x, size.y);
    if (any(pixel >= size)) return;
    target[pixel] = source[pixel] * float4(constants.scale.xxx, 1);
}
