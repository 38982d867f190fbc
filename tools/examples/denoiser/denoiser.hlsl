// Averages a signal over the nearby pixels that lie on the same surface.
#include "gpu/Blur.hlsl"
#include "lib/layer/guide.hlsl"
#include "lib/layer/signal.hlsl"

Texture2D<uint4> guides;
Texture2D<float4> noisy;
RWTexture2D<float4> blurred;
ConstantBuffer<Blur> settings;

static const float LEAST_COSINE = 0.9;

bool is_same_surface(Guide center, Guide other) {
    float height = abs(dot(other.offset - center.offset, center.normal));
    return dot(center.normal, other.normal) > LEAST_COSINE && height < pixel_width_at(length(center.offset));
}

[numthreads(8, 8, 1)]
void main(uint2 pixel : SV_DispatchThreadID) {
    if (!is_in_image(pixel)) return;
    Guide center = unpack_guide(guides[pixel]);
    float4 sum = 0;
    for (int y = -settings.radius; y <= settings.radius; y++) {
        for (int x = -settings.radius; x <= settings.radius; x++) {
            uint2 other = clamp_to_image(int2(pixel) + int2(x, y));
            float4 tap = noisy[other];
            if (tap.a == SKIPPED || tap.a == ABSENT) continue;
            if (is_same_surface(center, unpack_guide(guides[other]))) sum += float4(tap.rgb, 1);
        }
    }
    blurred[pixel] = sum / max(sum.a, 1);
}
