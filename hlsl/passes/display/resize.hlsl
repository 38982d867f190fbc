// Resamples an sRGB-encoded image in linear light, with a tent that is as wide as the larger of the two pixels.
#include "lib/image.hlsl"
#include "passes/display/srgb.hlsl"

Texture2D<float4> source;
RWTexture2D<float4> target;

[numthreads(8, 8, 1)]
void main(uint2 pixel : SV_DispatchThreadID) {
    if (any(pixel >= size_of(target))) return;
    float2 step = float2(size_of(source)) / size_of(target);
    float2 center = (pixel + 0.5) * step - 0.5, radius = max(step, 1);
    int2 first = max(ceil(center - radius), 0), last = min(floor(center + radius), size_of(source) - 1);
    float4 total = 0;
    for (int y = first.y; y <= last.y; y++) {
        for (int x = first.x; x <= last.x; x++) {
            float2 weight = saturate(1 - abs(float2(x, y) - center) / radius);
            total += weight.x * weight.y * float4(decode_srgb(source[int2(x, y)].rgb), 1);
        }
    }
    target[pixel] = float4(encode_srgb(total.rgb / total.a), 1);
}
