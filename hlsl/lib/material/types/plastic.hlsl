// pbrt-v3's plastic and substrate.
#pragma once
#include "gpu/PlasticMaterial.hlsl"
#include "lib/material/pbrt.hlsl"

void material_lobes(PlasticMaterial material, inout Bsdf b, MaterialPoint m, float3 wo) {
    b.diffuse = reflectance_of(m, material.kd, m.texels[SLOT_COLOR]);
    b.specular = reflectance_of(m, material.ks, m.texels[SLOT_SPECULAR_COLOR]);
    b.alpha = alpha_of(m, material.roughness);
    b.eta = eta_seen(b, PLASTIC_ETA);
    if (HAS(b, BSDF_SUBSTRATE)) {
        b.diffuse *= 28.0 / 23 * max(1 - b.specular, 0) * substrate_transmittance(wo.z);
        b.grazing = any(b.diffuse + b.specular > 0) ? 1 : 0;
    }
}
