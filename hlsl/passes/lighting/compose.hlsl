// Multiplies a layer's denoised signals by its albedos, and sums them. With OVER, the layer goes over those behind it.
#include "lib/layer.hlsl"

// Each is bound only if its HAS_ macro is set.
Texture2D<float4> unshadowed, visibility, direct, indirect, specular;
Texture2D<uint2> passed;
RWTexture2D<float4> radiance;
// With OVER: the tracks of what each pixel mostly shows, for anti-aliasing.
RWTexture2D<float4> shown_tracks;

float3 reflected_light(uint2 pixel, ShadingPoint p) {
    AppearanceLobes lobes = appearance_lobes(p.appearance, p.wo);
    float3 sum = 0;
#if HAS_UNSHADOWED
    sum = unshadowed[pixel].rgb;
#endif
#if HAS_VISIBILITY
    sum *= visibility[pixel].rgb;
#endif
#if HAS_DIRECT
    sum += (lobes.diffuse + lobes.diffuse_transmission) * direct[pixel].rgb;
#endif
#if HAS_INDIRECT
    sum += (lobes.diffuse + lobes.diffuse_transmission) * indirect[pixel].rgb;
#endif
#if HAS_SPECULAR
    sum += p.specular_albedo(lobes) * specular[pixel].rgb;
#endif
    return is_finite(sum) ? sum : 0;
}

[numthreads(16, 16, 1)]
void main(uint2 pixel : SV_DispatchThreadID) {
    if (any(pixel >= view.size)) return;
    ShadingPoint p = load_point(pixel);
    if (OVER && !p.exists) return;
    float3 sum = load_emission(pixel);
    // The layer's view may be a window onto the image.
    uint2 shown = view.first_pixel + pixel;
    if (p.exists) sum += p.weight * reflected_light(pixel, p);
#if OVER
    float3 through = unpack_magnitudes(passed[pixel]).rgb;
    sum += through * radiance[shown].rgb;
    // Radiance is fainter inside glass, so `through` is below a half even for a clear pane.
    bool hides_the_rest = IS_MEDIA ? average(p.weight) > 0.5 : average(through) < 0.2;
    float2 window_motion = float2(view.previous_first_pixel) - view.first_pixel;
    if (hides_the_rest) shown_tracks[shown] = tracks[pixel] + float4(window_motion, 0, 0);
#endif
    radiance[shown] = float4(sum, 1);
}
