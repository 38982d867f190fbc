// Reflectances of smooth boundaries, for unpolarised light. Cosines are in [0, 1], and `eta` is the index of
// refraction beyond the boundary over the index before it.
#pragma once
#include "lib/math.hlsl"

template <typename T> T fifth_power(T x) { return square(square(x)) * x; }

// The cosine on the far side by Snell's law, or 0 under total internal reflection.
float refracted_cosine(float cosine, float eta) { return safe_sqrt(1 - (1 - square(cosine)) / square(eta)); }

float normal_reflectance(float eta) { return square((eta - 1) / (eta + 1)); }

float fresnel_dielectric(float cosine, float eta) {
    cosine = max(cosine, 1e-6);
    float beyond = refracted_cosine(cosine, eta);
    float parallel = (eta * cosine - beyond) / (eta * cosine + beyond);
    float perpendicular = (cosine - eta * beyond) / (cosine + eta * beyond);
    return (square(parallel) + square(perpendicular)) / 2;
}

// For the complex index `eta + i k`, in real arithmetic (Born and Wolf, Principles of Optics).
float3 fresnel_conductor(float cosine, float3 eta, float3 k) {
    float cos2 = square(cosine), sin2 = 1 - cos2;
    float3 real = square(eta) - square(k) - sin2;
    float3 modulus = sqrt(square(real) + 4 * square(eta * k));
    float3 cross_term = cosine * sqrt(max(2 * (modulus + real), 0));
    float3 perpendicular = (modulus + cos2 - cross_term) / max(modulus + cos2 + cross_term, 1e-20);
    float3 even = cos2 * modulus + square(sin2), odd = cross_term * sin2;
    return saturate(perpendicular * even / max(even + odd, 1e-20));
}

template <typename T, typename U> T fresnel_schlick(float cosine, T f0, U f90) {
    return lerp(f0, (T)f90, fifth_power(saturate(1 - cosine)));
}
