// pbrt-v3's translucent.
#pragma once
#include "gpu/TranslucentMaterial.hlsl"
#include "lib/material/pbrt.hlsl"

void material_lobes(TranslucentMaterial material, inout Bsdf b, MaterialPoint m, float3 wo) {
    float3 kd = reflectance_of(m, material.kd, m.texels[SLOT_COLOR]);
    float3 ks = reflectance_of(m, material.ks, m.texels[SLOT_SPECULAR_COLOR]);
    float3 reflected = reflectance_of(m, material.reflected, m.texels[SLOT_REFLECTANCE]);
    float3 transmitted = reflectance_of(m, material.transmitted, m.texels[SLOT_TRANSMITTANCE]);
    b.diffuse = reflected * kd;
    b.diffuse_transmission = transmitted * kd;
    b.specular = reflected * ks;
    b.transmittance = transmitted * ks;
    b.alpha = alpha_of(m, material.roughness);
    b.eta = eta_seen(b, 1 / PLASTIC_ETA);
}
