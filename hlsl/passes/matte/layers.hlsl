// Finds how much of the background the hybrid pipeline's layers leave open, and takes it out of the opaque layer.
#include "lib/layer/guide.hlsl"
#include "lib/light/environment.hlsl"

Texture2D<float> depth;
Texture2D<uint4> guides;
Texture2D<uint2> emissions, passed;
// The share of the background that reaches the camera: through media, and then through the transparent layers too.
RWTexture2D<float4> open;
RWTexture2D<float4> radiance;
RWTexture2D<float4> coverage;

// The opaque layer shows the background where it has no surface, unless that is what a mirror shows.
[numthreads(8, 8, 1)]
void start(uint2 pixel : SV_DispatchThreadID) {
    if (any(pixel >= view.size)) return;
    float3 share = float(depth[pixel] == 0 && !unpack_guide(guides[pixel]).exists);
    // All that such a pixel emits is the environment, dimmed by any media on the way.
    Ray ray = camera_ray(jittered_center(pixel));
    float3 background = environment_radiance(ray.direction, ray.origin);
    share *= select(background > 0, saturate(unpack_color(emissions[pixel]) / background), 1);
    open[pixel] = float4(share, 0);
}

// What a transparent layer bends is part of its own look.
[numthreads(8, 8, 1)]
void dim(uint2 pixel : SV_DispatchThreadID) {
    if (any(pixel >= view.size) || !unpack_guide(guides[pixel]).exists) return;
    float4 through = unpack_magnitudes(passed[pixel]);
    open[view.first_pixel + pixel] *= through.a > 0 ? 0 : saturate(through);
}

// Alpha stands for the channel that passes least. What the others pass beyond that stays, as the surface's tint.
[numthreads(8, 8, 1)]
void cut(uint2 pixel : SV_DispatchThreadID) {
    if (any(pixel >= view.size)) return;
    float3 share = open[pixel].rgb;
    float least = min(share.r, min(share.g, share.b));
    if (least > 0) radiance[pixel] *= float4((share - least) / share, 1);
    coverage[pixel] = 1 - least;
}
