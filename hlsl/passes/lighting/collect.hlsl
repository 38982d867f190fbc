// Makes a signal from a layer's diffuse or SPECULAR rays, and from the cells of the cache that they ended in.
#include "gpu/CacheCell.hlsl"
#include "gpu/GatheredRay.hlsl"
#include "passes/lighting/lib/rays.hlsl"
#include "lib/layer/signal.hlsl"

StructuredBuffer<GatheredRay> rays;
StructuredBuffer<CacheCell> cache_cells;
// With HAS_HIGHLIGHTS, the specular light that light sampling found.
Texture2D<float4> highlights;
// With AMBIENT_OCCLUSION, it dims rays that were not traced.
Texture2D<float> openness;
RWTexture2D<float4> signal;

float4 collect(uint2 pixel) {
    if (!has_lobe(load_point(pixel))) return float4(0, 0, 0, ABSENT);
    if (pixel_of_ray(ray_of_pixel(pixel, 0)).x != pixel.x) return float4(0, 0, 0, SKIPPED);
    float4 sum = 0;
    for (uint i = 0; i < ray_grid.rays; i++) {
        GatheredRay ray = rays[ray_index(ray_of_pixel(pixel, i))];
        sum += float4(ray.radiance, ray.distance_share) / ray_grid.rays;
#if CACHE
        if (ray.cell != NONE) sum.rgb += ray.throughput * cache_cells[ray.cell].radiance / ray_grid.rays;
#endif
    }
#if AMBIENT_OCCLUSION
    sum.rgb *= openness[pixel];
#endif
#if HAS_HIGHLIGHTS
    sum.rgb += highlights[pixel].rgb;
#endif
    return sum;
}

[numthreads(16, 16, 1)]
void main(uint2 pixel : SV_DispatchThreadID) {
    if (all(pixel < view.size)) signal[pixel] = collect(pixel);
}
