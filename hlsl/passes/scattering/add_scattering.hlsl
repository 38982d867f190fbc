// Blurs the scattered light, by less the more frames it is the mean of, and adds it to the image.
#include "lib/layer/guide.hlsl"

Texture2D<float4> tints, history;
RWTexture2D<float4> radiance;

// The Gaussian's deviation in a first frame, in pixels, and the taps to each side.
static const float FIRST_DEVIATION = 6;
static const int REACH = 2;

[numthreads(8, 8, 1)]
void main(uint2 pixel : SV_DispatchThreadID) {
    if (any(pixel >= view.size)) return;
    float3 tint = tints[pixel].rgb;
    if (all(tint == 0)) return;
    float deviation = FIRST_DEVIATION * rsqrt(history[pixel].w);
    int stride = max(int(deviation), 1);
    float4 sum = 0;
    for (int y = -REACH; y <= REACH; y++) {
        for (int x = -REACH; x <= REACH; x++) {
            int2 offset = stride * int2(x, y), other = clamp_to_image(pixel + offset);
            // The tint changes where a surface cuts a medium short, and at the outline of a body.
            float2 amounts = float2(average(tint), average(tints[other].rgb));
            float likeness = square(square(min(amounts.x, amounts.y) / max(amounts.x, amounts.y)));
            sum += likeness * exp(-dot(offset, offset) / (2 * square(deviation))) * float4(history[other].rgb, 1);
        }
    }
    float3 light = tint * sum.rgb / sum.w;
    if (is_finite(light)) radiance[pixel] += float4(light, 0);
}
