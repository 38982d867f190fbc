// What happens to a ray at glass.
#pragma once
#include "lib/material/appearance.hlsl"
#include "lib/surface.hlsl"

// Below this roughness, what is seen in a mirror or through glass is treated as a sharp image.
static const float SHARP_ROUGHNESS = 0.08;

// What has happened to a path at the nearest transparent layer, as the alpha of `passed` holds it.
static const float GOES_STRAIGHT = 0, IS_BENT = 1, IS_DISPERSED = 2;

bool disperses(Surface s) { return HAS(materials[s.material], BSDF_DISPERSIVE); }

// The index on the far side of a surface over that on the viewer's.
float crossed_index(Surface s, Appearance a, float3 wo) { return dot(s.normal, wo) > 0 ? a.ior : 1 / a.ior; }

// Whether a volume has the index of what is around it, so that however rough it is, it blurs nothing.
bool is_matched(Surface s, Appearance a) { return s.outer_index > 0 && a.ior == 1; }

// Refracts a ray, and scales `weight` as radiance is scaled. A ray that cannot get out is reflected.
float3 pass_glass(float3 wo, float3 normal, float eta, inout float3 weight) {
    float3 direction = refract(-wo, normal, 1 / eta);
    if (all(direction == 0)) return reflect(-wo, normal);
    weight /= square(eta);
    return normalize(direction);
}
