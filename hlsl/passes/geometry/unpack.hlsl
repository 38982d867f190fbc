// Writes the G-buffer's packed images as plain ones, which are zero where there is no surface.
#include "lib/gbuffer.hlsl"
#include "lib/view.hlsl"

RWTexture2D<float4> target;

[numthreads(8, 8, 1)]
void unpack_normal(uint2 pixel : SV_DispatchThreadID) {
    if (all(pixel < view.size)) target[pixel] = float4(gbuffer_depth(pixel) > 0 ? gbuffer_normal(pixel) : 0, 1);
}

[numthreads(8, 8, 1)]
void unpack_emissive(uint2 pixel : SV_DispatchThreadID) {
    if (all(pixel < view.size)) target[pixel] = float4(gbuffer_emission(pixel), 1);
}
