// What happens to a ray at glass and inside it.
#pragma once
#include "lib/material/appearance.hlsl"
#include "lib/surface.hlsl"

// Below this roughness, what is seen in a mirror or through glass is treated as a sharp image.
static const float SHARP_ROUGHNESS = 0.08;

// The index on the far side of a surface over that on the viewer's.
float relative_index(Surface s, Appearance a, float3 wo) { return dot(s.normal, wo) > 0 ? a.ior : 1 / a.ior; }

// Refracts a ray, and scales `weight` as radiance is scaled. A ray that cannot get out is reflected.
float3 pass_glass(float3 wo, float3 normal, float eta, inout float3 weight) {
    float3 direction = refract(-wo, normal, 1 / eta);
    if (all(direction == 0)) return reflect(-wo, normal);
    weight /= square(eta);
    return normalize(direction);
}

// The light that is left after `distance` in the medium on the side of `s` that `wo` points to. Scattering is ignored.
float3 absorption(Surface s, float3 wo, float distance) {
#if HAS_MEDIA
    if (s.flags & INSTANCE_MEDIA) {
        GpuMedium medium = extras[s.extras].inside;
        if (dot(s.normal, wo) > 0) medium = extras[s.extras].outside;
        return exp(-(medium.sigma_t - medium.sigma_s) * distance);
    }
#endif
    return 1;
}
