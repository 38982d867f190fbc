// Fades the corners to a tint.
#include "gpu/Vignette.hlsl"
#include "lib/view.hlsl"

Texture2D<float4> source;
RWTexture2D<float4> target;
ConstantBuffer<Vignette> settings;

[numthreads(8, 8, 1)]
void main(uint2 pixel : SV_DispatchThreadID) {
    float from_center = length((pixel + 0.5) / view.size - 0.5);
    float fade = settings.strength * smoothstep(0.25, 0.7, from_center);
    target[pixel] = source[pixel] * float4(lerp(1, settings.tint, fade), 1);
}
