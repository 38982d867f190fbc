// Makes signals from a layer's diffuse and specular rays, and from the cells of the cache that they ended in.
#include "gpu/CacheCell.hlsl"
#include "lib/layer/signal.hlsl"
#include "passes/lighting/lib/gathered.hlsl"
#include "passes/lighting/lib/rays.hlsl"

StructuredBuffer<PackedRay> diffuse_rays, specular_rays;
StructuredBuffer<CacheCell> cache_cells;
// With AMBIENT_OCCLUSION, it dims rays that were not traced.
Texture2D<float> openness;
// With HAS_HIGHLIGHTS, `specular` starts as the light that light sampling found.
RWTexture2D<float4> indirect, specular;
// The `light_slope` of the indirect signal.
RWTexture2D<float4> slopes;

// A ray's part of its signal.
float4 share_of(GatheredRay ray) {
    float3 radiance = ray.radiance;
#if CACHE
    if (ray.cell != NONE) radiance += ray.throughput * cache_cells[ray.cell].radiance;
#endif
    return float4(radiance, ray.distance_share) / ray_grid.rays;
}

// What a diffuse ray's light counts for in the specular signal.
float3 specular_weight(ShadingPoint p, float3 wi) {
    const float LEAST_DENSITY = 1e-3;
    AppearanceLobes lobes = appearance_lobes(p.appearance, p.wo);
    return appearance_evaluate(lobes, wi).specular / (p.specular_albedo(lobes) * max(p.diffuse_shape(wi), LEAST_DENSITY));
}

float4 marked(float4 signal, bool has_lobe, bool has_sample) {
    return has_lobe && has_sample ? signal : float4(0, 0, 0, has_lobe ? SKIPPED : ABSENT);
}

[numthreads(16, 16, 1)]
void main(uint2 pixel : SV_DispatchThreadID) {
    if (any(pixel >= view.size)) return;
    ShadingPoint p = load_point(pixel);
    bool has_sample = traces_in_this_frame(pixel);
    float4 diffuse_sum = 0, specular_sum = 0;
    float3 slope = 0;
    for (uint i = 0; has_sample && i < ray_grid.rays; i++) {
        uint index = ray_index(place_of_pixel(pixel), i);
#if HAS_DIFFUSE_RAYS
        if (p.has_diffuse()) {
            GatheredRay ray = unpack_ray(diffuse_rays[index]);
            float4 share = share_of(ray);
            diffuse_sum += share;
            slope += average(share.rgb) * light_slope(p, ray.direction);
            if (shares_rays(p)) specular_sum += share * float4(specular_weight(p, ray.direction), 1);
        }
#endif
#if HAS_SPECULAR_RAYS
        if (p.has_specular() && !shares_rays(p)) specular_sum += share_of(unpack_ray(specular_rays[index]));
#endif
    }
#if HAS_DIFFUSE_RAYS
    indirect[pixel] = marked(diffuse_sum, p.has_diffuse(), has_sample);
    slopes[pixel] = float4(slope / max(average(diffuse_sum.rgb), FAINTEST), 0);
#endif
#if HAS_SPECULAR_RAYS
#if AMBIENT_OCCLUSION
    specular_sum.rgb *= openness[pixel];
#endif
#if HAS_HIGHLIGHTS
    specular_sum.rgb += specular[pixel].rgb;
#endif
    specular[pixel] = marked(specular_sum, p.has_specular(), has_sample);
#endif
}
