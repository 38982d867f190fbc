// Where pixels have looked through glass in one colour each, takes their other channels from their neighbours.
#include "lib/layer/guide.hlsl"
#include "passes/lighting/lib/mosaic.hlsl"

Texture2D<float4> mosaic;
// 0 where nothing has dispersed. Elsewhere, the share that the layer in front lets through, which depends on the band.
Texture2D<float> dispersed;
RWTexture2D<float4> joined;

[numthreads(16, 16, 1)]
void main(uint2 pixel : SV_DispatchThreadID) {
    if (any(pixel >= view.size)) return;
    float3 color = mosaic[pixel].rgb;
    if (dispersed[pixel] > 0) {
        float3 sums = 0, counts = 0;
        for (int i = 0; i < 9; i++) {
            uint2 near = clamp_to_image(int2(pixel) + int2(i % 3, i / 3) - 1);
            if (dispersed[near] == 0 || mosaic_channel(near) == mosaic_channel(pixel)) continue;
            float3 is_channel = mosaic_channel(near) == uint3(0, 1, 2);
            sums += is_channel * dispersed[near] * mosaic[near].rgb;
            counts += is_channel;
        }
        color = select(counts > 0, sums / (counts * dispersed[pixel]), color);
    }
    joined[pixel] = float4(color, 1);
}
