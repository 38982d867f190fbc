// The light that reaches the camera after at most one bounce, from one point of one light for each sample.
#include "lib/accumulate.hlsl"
#include "lib/emission.hlsl"
#include "lib/light.hlsl"
#include "lib/material.hlsl"
#include "lib/trace.hlsl"
#include "lib/view.hlsl"
#include "passes/path/filter.hlsl"

float3 direct_light(Ray ray, inout Sobol random) {
    Hit hit = trace_closest(ray);
    if (hit.instance == NONE) return environment_radiance(ray.direction);
    Surface surface = surface_at(hit);
    float3 wo = -ray.direction, emitted = surface_emission(surface, wo) + material_glow(surface);
    Bsdf bsdf = material_bsdf(surface, wo, random.next());
    float u_fine = random.next_independent();
    LightSample light = sample_light(surface.position, bsdf_horizon(bsdf), u_fine, random.next2());
    if (!(light.pdf > 0) || (SHADOWS && trace_shadow(shadow_ray(surface, light)))) return emitted;
    return emitted + bsdf_evaluate(bsdf, wo, light.direction).f_cos * light.radiance / light.pdf;
}

TRACE_KERNEL(uint2 pixel) {
    if (any(pixel >= view.size)) return;
    PixelSum sum = load_sum(pixel);
    for (uint index = batch.first; index < batch.first + batch.count; index++) {
        Sobol random = sobol_sample(hash(uint3(pixel, view.seed)), index);
        FilterSample film = sample_filter(random.next2());
        Ray ray = camera_ray(pixel + 0.5 + film.offset, random.next2());
        sum.add(film.weight * direct_light(ray, random));
    }
    sum.store();
}
