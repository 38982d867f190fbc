// What pbrt's materials share as they set their lobes. Which lobes each has is already in `b.flags`.
#pragma once
#include "gpu/ConductorMaterial.hlsl"
#include "gpu/RoughnessRemaps.hlsl"
#include "lib/bsdf.hlsl"
#include "lib/material/point.hlsl"

// GGX widths. pbrt-v3 has no mirrors among its microfacet lobes.
float2 remapped_alpha(MaterialPoint m, GpuRoughness roughness, float2 texels) {
    float2 alpha = max(roughness.values * texels, 0);
    if (roughness.remap == REMAP_SQUARE_ROOT) alpha = sqrt(alpha);
    if (roughness.remap == REMAP_PBRT_V3) {
        float2 x = log(max(alpha, 1e-3));
        alpha = 1.62142 + x * (0.819955 + x * (0.1734 + x * (0.0171201 + x * 0.000640711)));
    }
    if (HAS(m.entry, BSDF_PBRT_V3 | BSDF_SUBSTRATE)) return max(alpha, MIN_ALPHA);
    return alpha_or_mirror(alpha);
}

float2 roughness_texels(MaterialPoint m) { return float2(m.texels[SLOT_ROUGHNESS_U].x, m.texels[SLOT_ROUGHNESS_V].x); }
float2 alpha_of(MaterialPoint m, GpuRoughness roughness) { return remapped_alpha(m, roughness, roughness_texels(m)); }

// From the index behind the surface over that in front, to the one that the viewer meets.
float eta_seen(Bsdf b, float eta) {
    if (!(eta > 0)) return 1;
    return b.flags & BSDF_FROM_BEHIND ? 1 / eta : eta;
}

void set_metal(inout Bsdf b, MaterialPoint m, ConductorMaterial metal) {
    b.specular = max(metal.eta * m.texels[SLOT_COLOR], 0);
    b.extinction = max(metal.k * m.texels[SLOT_SPECULAR_COLOR], 0);
    if (metal.k_is_reflectance) {
        float3 reflectance = min(b.extinction, 0.9999);
        b.extinction = 2 * sqrt(reflectance / (1 - reflectance));
    }
    b.alpha = alpha_of(m, metal.roughness);
}
