// Participating media.
#pragma once
#include "lib/interior.hlsl"
#include "lib/phase.hlsl"
#include "lib/sampling.hlsl"

// The `FIELD_` bits of the scene's media that vary or glow.
#ifndef FIELD_FEATURES
#define FIELD_FEATURES 0
#endif
#if FIELD_FEATURES
#include "lib/medium/tracking.hlsl"
#endif

// Bounds the work of a ray that goes straight through surfaces without end.
static const uint MAX_CROSSINGS = 256;

// The share of the light that an extinction coefficient leaves after `distance`.
float3 transmittance(float3 sigma, float distance) { return exp(-min(sigma * distance, 100)); }

// The medium that a ray is in. In a real-time frame without SCATTERING, it only absorbs.
GpuMedium active_medium(Interior interior) {
    GpuMedium medium = interior.medium();
#if defined(REAL_TIME) && !SCATTERING
    medium.sigma_t -= medium.sigma_s;
    medium.sigma_s = 0;
#endif
    return medium;
}

// The share that such a medium leaves, from the ray's origin on. If the medium varies, it is a random estimate.
float3 medium_passage(Interior interior, Ray ray, float distance) {
    if (!HAS_MEDIA) return 1;
    GpuMedium medium = active_medium(interior);
#if FIELD_FEATURES
    if (varies(field_of(medium))) return tracked_transmittance(medium, field_of(medium), ray, distance);
#endif
    return transmittance(medium.sigma_t, distance);
}

// Flies through an even medium for at most `distance`. Returns whether the ray scatters first, and then shortens that.
// The channel that picks the distance is chosen by its throughput, and the weight combines all three
// (Wilkie et al. 2014).
bool fly(GpuMedium medium, float u, inout float distance, inout float3 throughput) {
    if (!HAS_SCATTERING || all(medium.sigma_s == 0)) {
        throughput *= transmittance(medium.sigma_t, distance);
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
    float3 passed = transmittance(medium.sigma_t, distance);
    throughput *= scatters ? passed * medium.sigma_s / dot(shares, passed * medium.sigma_t)
            : passed / dot(shares, passed);
    return scatters;
}

// The same through any medium. The light that it emits on the way, times the throughput, is added to `emitted`.
// `seed` gives the random numbers after `u`.
bool fly(GpuMedium medium, Ray ray, float u, uint seed, inout float distance, inout float3 throughput,
        inout float3 emitted) {
#if FIELD_FEATURES
    GpuField field = field_of(medium);
    if (varies(field)) return track(medium, field, ray, u, random_from(hash(seed)), distance, throughput, emitted);
    if (FIELD_HAS(field, FIELD_EMITS)) {
        float3 absorbed = max(medium.sigma_t - medium.sigma_s, 0) / max(medium.sigma_t, 1 / FAR_AWAY);
        float3 depth = min(medium.sigma_t * distance, 100);
        // The first term of its series keeps a faint glow from being rounded away.
        emitted += throughput * field.radiance * absorbed * select(depth < 1e-3, depth, 1 - exp(-depth));
    }
#endif
    return fly(medium, u, distance, throughput);
}
