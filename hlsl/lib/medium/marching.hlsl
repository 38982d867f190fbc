// Sums what a medium does to one ray, in even steps. That is a little biased, and far less noisy than tracking.
#pragma once
#include "lib/medium/tracking.hlsl"

// A ray takes a step for each cell that it crosses, within these limits, and through a cloud a fixed number.
static const uint LEAST_MARCH_STEPS = 8, MOST_MARCH_STEPS = 64, CLOUD_MARCH_STEPS = 24;
// Nothing is seen behind what lets less than this through.
static const float LEAST_MARCHED_SHARE = 1e-3;

// The steps of a ray through the bounds of a field that varies.
struct March {
    float start, step;
    uint count;

    // The distance of a point within a step.
    float at(uint index, float within) { return start + (index + within) * step; }
};

// Those within `distance` of the ray's origin.
March march_along(GpuMedium medium, GpuField field, Ray ray, float distance) {
    Collisions span = collisions_along(medium, field, ray, distance);
    float way = max(span.end - span.t, 0), cells = way * length(to_grid(field.density, ray.direction, 0));
    uint count = FIELD_HAS(field, FIELD_CLOUD) ? CLOUD_MARCH_STEPS : uint(clamp(cells, LEAST_MARCH_STEPS, MOST_MARCH_STEPS));
    March march = { span.t, way / count, way > 0 ? count : 0 };
    return march;
}

// The share of the light that gets through. The ray's own bits place the points within the steps.
float3 marched_transmittance(GpuMedium medium, GpuField field, Ray ray, float distance) {
    March march = march_along(medium, field, ray, distance);
    float within = unit_float(hash_of_ray(ray));
    float3 passed = 1;
    [loop] for (uint index = 0; index < march.count && max_component(passed) > LEAST_MARCHED_SHARE; index++) {
        Coefficients here = coefficients_at(medium, field, ray.origin + march.at(index, within) * ray.direction);
        passed *= exp(-(here.absorption + here.scattering) * march.step);
    }
    return max_component(passed) > LEAST_MARCHED_SHARE ? passed : 0;
}
