// The anisotropic GGX (Trowbridge-Reitz) microfacet distribution about +z, with Smith's height-correlated masking.
#pragma once
#include "lib/math.hlsl"

// Narrower lobes are mirrors, as in pbrt-v4.
static const float MIN_ALPHA = 1e-3;

// Opaque lobes keep some width, so that they show punctual lights.
float opaque_alpha(float roughness) { return max(square(roughness), MIN_ALPHA); }

// 0 for a mirror. Any other lobe keeps some width along both axes.
float2 alpha_or_mirror(float2 alpha) { return max(alpha.x, alpha.y) < MIN_ALPHA ? 0 : max(alpha, MIN_ALPHA / 10); }

float ggx_distribution(float3 h, float2 alpha) {
    return 1 / (PI * alpha.x * alpha.y * square(length_squared(float3(h.xy / alpha, h.z))));
}

// `|w.z| (1 + 2 Lambda(w))`, which stays finite at grazing angles.
float ggx_stretch(float3 w, float2 alpha) { return length(float3(w.xy * alpha, w.z)); }

// `G1(wo) / wo.z`.
float ggx_masking(float3 wo, float2 alpha) { return 2 / (wo.z + ggx_stretch(wo, alpha)); }

// `G(wo, wi) / wo.z`.
float ggx_masking_shadowing(float3 wo, float3 wi, float2 alpha) {
    return 2 * abs(wi.z) / max(abs(wi.z) * ggx_stretch(wo, alpha) + wo.z * ggx_stretch(wi, alpha), 1e-20);
}

// A normal that is visible from `wo`, by Dupuy and Benyoub's (2023) spherical caps.
// Its density is `ggx_distribution * ggx_masking * dot(wo, h)`.
float3 sample_ggx(float3 wo, float2 alpha, float2 u) {
    float3 stretched = normalize(float3(wo.xy * alpha, wo.z));
    float height = (1 - u.x) * (1 + stretched.z);
    float2 across = safe_sqrt(1 - square(height - stretched.z)) * unit_circle(TWO_PI * u.y) + stretched.xy;
    return normalize(float3(across * alpha, max(height, 1e-7)));
}

// One width that stands for an anisotropic pair.
float mean_alpha(float2 alpha) { return sqrt(dot(alpha, alpha) / 2); }
