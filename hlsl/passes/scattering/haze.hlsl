// What the medium along one stretch of a camera's ray adds to it.
#pragma once
#include "lib/medium.hlsl"

struct Haze {
    // The light that it emits.
    float3 emitted;
    // The share of an even light from all sides that it would scatter along the ray.
    float3 scattered;
    // One point of that, and the weight with which the point stands for all.
    float distance;
    float3 weight;
};

// The length of a stretch, times the mean share of the light that gets from its points to its start.
float3 visible_length(float3 sigma_t, float distance) {
    float3 depth = min(sigma_t * distance, 100);
    return select(depth < 1e-3, distance, (1 - exp(-depth)) / sigma_t);
}

// A channel is picked by what it scatters, and then a point by that channel's transmittance.
Haze even_haze(GpuMedium medium, float distance, float u) {
    Haze haze = (Haze)0;
    float3 visible = visible_length(medium.sigma_t, distance);
#if FIELD_FEATURES
    GpuField field = field_of(medium);
    if (FIELD_HAS(field, FIELD_EMITS)) haze.emitted = field.radiance * (medium.sigma_t - medium.sigma_s) * visible;
#endif
    haze.scattered = medium.sigma_s * visible;
    if (all(haze.scattered == 0)) return haze;
    float3 shares = haze.scattered / dot(haze.scattered, 1);
    uint channel = choose(u, shares.r) ? 0 : choose(u, shares.g / (shares.g + shares.b)) ? 1 : 2;
    float sigma_t = medium.sigma_t[channel];
    haze.distance = sigma_t * distance < 1e-3 ? u * distance : -log(1 - u * sigma_t * visible[channel]) / sigma_t;
    float3 here = medium.sigma_s * transmittance(medium.sigma_t, haze.distance);
    haze.weight = here * dot(haze.scattered, 1) / dot(here, 1);
    return haze;
}

#if FIELD_FEATURES
// Each step in turn may take the place of the point so far, by its share of the light so far.
Haze marched_haze(GpuMedium medium, GpuField field, Ray ray, float distance, float u) {
    Haze haze = (Haze)0;
    March march = march_along(medium, field, ray, distance);
    float within = unit_float(hash_of_ray(ray));
    float3 passed = 1;
    [loop] for (uint index = 0; index < march.count && max_component(passed) > LEAST_MARCHED_SHARE; index++) {
        float3 position = ray.origin + march.at(index, within) * ray.direction;
        Coefficients here = coefficients_at(medium, field, position);
        float3 sigma_t = here.absorption + here.scattering, visible = passed * visible_length(sigma_t, march.step);
        if (FIELD_HAS(field, FIELD_EMITS)) haze.emitted += visible * here.absorption * field_radiance(field, position);
        float3 scattered = visible * here.scattering;
        haze.scattered += scattered;
        if (any(scattered > 0) && choose(u, dot(scattered, 1) / dot(haze.scattered, 1))) {
            haze.distance = march.at(index, within);
            haze.weight = scattered / dot(scattered, 1);
        }
        passed *= transmittance(sigma_t, march.step);
    }
    haze.weight *= dot(haze.scattered, 1);
    return haze;
}
#endif

// `u` picks the point.
Haze haze_along(GpuMedium medium, Ray ray, float distance, float u) {
#if FIELD_FEATURES
    if (varies(field_of(medium))) return marched_haze(medium, field_of(medium), ray, distance, u);
#endif
    return even_haze(medium, distance, u);
}
