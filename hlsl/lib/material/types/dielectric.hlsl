// Glass, thick or thin.
#pragma once
#include "gpu/DielectricMaterial.hlsl"
#include "lib/material/dispersion.hlsl"
#include "lib/material/pbrt.hlsl"

void material_lobes(DielectricMaterial material, inout Bsdf b, MaterialPoint m, float3 wo) {
    b.specular = reflectance_of(m, material.reflectance, m.texels[SLOT_SPECULAR_COLOR]);
    b.transmittance = reflectance_of(m, material.transmittance, m.texels[SLOT_TRANSMITTANCE]);
    if (m.is_seam) b.transmittance = 1;
    float eta = relative_index(m, material.eta * m.texels[SLOT_ETA].x * disperse(b, m, material.bands));
    b.eta = HAS(b, BSDF_THIN) && eta > 0 ? eta : eta_seen(b, eta);
    // With matched indices the microfacets bend nothing.
    bool is_smooth = all(material.roughness.values * roughness_texels(m) == 0) || abs(b.eta - 1) < 1e-4;
    b.alpha = is_smooth ? 0 : alpha_of(m, material.roughness);
}
