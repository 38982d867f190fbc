// Homogeneous participating media.
#pragma once
#include "lib/interior.hlsl"
#include "lib/phase.hlsl"
#include "lib/sampling.hlsl"

// Bounds the work of a ray that goes straight through surfaces without end.
static const uint MAX_CROSSINGS = 256;

// The share of the light that an extinction coefficient leaves after `distance`.
float3 transmittance(float3 sigma, float distance) { return exp(-min(sigma * distance, 100)); }

// The same for the medium that a ray is in. In real time nothing scatters, so only absorption counts.
float3 medium_passage(Interior interior, float distance) {
    if (!HAS_MEDIA) return 1;
    GpuMedium medium = interior.medium();
#ifdef REAL_TIME
    medium.sigma_t -= medium.sigma_s;
#endif
    return transmittance(medium.sigma_t, distance);
}

// Flies through a medium for at most `distance`. Returns whether the ray scatters first, and then shortens `distance`.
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
