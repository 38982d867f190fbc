// Homogeneous participating media.
#pragma once
#include "lib/sampling.hlsl"
#include "lib/trace.hlsl"
#include "lib/view.hlsl"

// A medium's name: twice a slot of `extras`, plus one for the outside.
typedef uint MediumId;
static const MediumId CAMERA_MEDIUM = NONE;
// Bounds the work of a ray that meets invisible boundaries without end.
static const uint MAX_INTERFACES = 256;

GpuMedium medium_of(MediumId id) {
    if (id == CAMERA_MEDIUM) return view.medium;
    if (id & 1) return extras[id / 2].outside;
    return extras[id / 2].inside;
}

// The medium of a ray that was in `current`, and leaves this surface along `direction`.
MediumId medium_after(Surface s, float3 direction, MediumId current) {
    return s.flags & INSTANCE_MEDIA ? 2 * s.extras + (dot(direction, s.normal) > 0) : current;
}

float3 transmittance(GpuMedium medium, float distance) { return exp(-min(medium.sigma_t * distance, 100)); }

// The transmittance along a ray that nothing blocks, through any invisible boundaries.
float3 transmittance(Ray ray, MediumId medium) {
    float3 total = 1;
#if HAS_INTERFACES
    for (uint crossing = 0; crossing < MAX_INTERFACES; crossing++) {
        Hit hit = trace_closest(ray);
        if (hit.instance == NONE) break;
        total *= transmittance(medium_of(medium), hit.t);
        Surface s = surface_at(hit);
        medium = medium_after(s, ray.direction, medium);
        ray = ray_from(s, ray.direction, ray.t_max - hit.t);
    }
#endif
    return total * transmittance(medium_of(medium), ray.t_max);
}

// Flies through a medium for at most `distance`. Returns whether the ray scatters first, and then shortens `distance`.
// The channel that picks the distance is chosen by its throughput, and the weight combines all three
// (Wilkie et al. 2014).
bool fly(GpuMedium medium, float u, inout float distance, inout float3 throughput) {
    if (!HAS_SCATTERING || all(medium.sigma_s == 0)) {
        throughput *= transmittance(medium, distance);
        return false;
    }
    float3 shares = abs(throughput) / dot(abs(throughput), 1);
    float sigma_t = medium.sigma_t.r;
    if (!choose(u, shares.r)) {
        sigma_t = choose(u, shares.g / (shares.g + shares.b)) ? medium.sigma_t.g : medium.sigma_t.b;
    }
    float free_path = sigma_t > 0 ? -log(1 - u) / sigma_t : FAR_AWAY;
    bool scatters = free_path < distance;
    distance = min(distance, free_path);
    float3 passed = transmittance(medium, distance);
    throughput *= scatters ? passed * medium.sigma_s / dot(shares, passed * medium.sigma_t)
            : passed / dot(shares, passed);
    return scatters;
}

// The Henyey-Greenstein phase function, of the cosine between the directions of travel before and after.
float phase(float g, float cosine) {
    float spread = 1 + g * g - 2 * g * cosine;
    return (1 - g * g) / (4 * PI * spread * sqrt(spread));
}

// A new direction of travel, with density `phase`.
float3 sample_phase(float g, float3 direction, float2 u) {
    float cosine = abs(g) < 1e-3 ? 2 * u.x - 1 : (1 + g * g - square((1 - g * g) / (1 - g + 2 * g * u.x))) / (2 * g);
    return frame_around(direction).to_world(float3(safe_sqrt(1 - cosine * cosine) * unit_circle(TWO_PI * u.y), cosine));
}
