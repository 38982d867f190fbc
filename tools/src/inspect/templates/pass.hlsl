// Scales the saturation of linear radiance.
#include "gpu/ExampleSettings.hlsl"

Texture2D<float4> source;
RWTexture2D<float4> target;
ConstantBuffer<ExampleSettings> settings;

[numthreads(8, 8, 1)]
void main(uint2 pixel : SV_DispatchThreadID) {
    float4 color = source[pixel];
    float3 grey = dot(color.rgb, settings.weights);
    target[pixel] = float4(max(0, lerp(grey, color.rgb, settings.saturation)), color.a);
}
