// Traces one shadow ray for all the point, spot and directional lights. The signal's mean is the share of their light
// that arrives, in each channel. Denoising that ratio leaves the shading exact (Heitz, Hill and McGuire 2018).
#include "gpu/Shadows.hlsl"
#include "lib/light/punctual.hlsl"
#include "lib/trace.hlsl"
#include "lib/passage.hlsl"
#include "lib/layer/direct.hlsl"
#include "passes/lighting/lib/noise.hlsl"
#include "lib/layer/signal.hlsl"

ConstantBuffer<Shadows> constants;
Texture2D<float4> unshadowed;
RWTexture2D<float4> signal;

// The signal is stored in half floats.
static const float LARGEST_HALF = 65504;
// A light that gives more than this share of the sum leaves no noise worth filtering.
static const float SOLE_SHARE = 0.995;

LightSample picked_light(float id, float3 position) {
    if (id < 0) return directional_light_at(directional_lights[uint(-1 - id)]);
    return punctual_light_at(punctual_lights[uint(id)], position);
}

TRACE_KERNEL(uint2 pixel) {
    if (any(pixel >= view.size)) return;
    float4 all_lights = unshadowed[pixel];
    if (all(all_lights.rgb == 0)) {
        signal[pixel] = float4(0, 0, 0, ABSENT);
        return;
    }
    ShadingPoint p = load_point(pixel);
    LightSample light = picked_light(all_lights.a, p.position);
    float3 share = direct_radiance(p, reflectance_at(p), light.direction, light.radiance);
    float3 ratio = select(all_lights.rgb > 0, share / all_lights.rgb * (average(all_lights.rgb) / average(share)), 1);

    // The light is given the size of a disc, for its shadow only. The ray stays on the light's side of the surface.
    float2 offset = constants.light_radius * sample_disk(noise_at(pixel, STREAM_SOFT_SHADOWS, view.frame).next2());
    float3 direction = normalize(frame_around(light.direction).to_world(float3(offset, 1)));
    float3 normal = p.appearance.normal;
    if (dot(direction, normal) * dot(light.direction, normal) <= 0) direction = light.direction;
    float3 arriving = 0;
    if (is_finite(ratio)) arriving = ratio * light_passage(p.ray(direction, light.distance), p.interior(direction)).share;
    bool is_exact = constants.is_repeatable && average(share) > SOLE_SHARE * average(all_lights.rgb);
    signal[pixel] = float4(min(arriving, LARGEST_HALF), is_exact ? EXACT : 0);
}
