// pbrt-v3's uber.
#pragma once
#include "gpu/UberMaterial.hlsl"
#include "lib/material/pbrt.hlsl"

// Its rough reflection moves to the coat's lobe when the specular one is needed for smooth reflection and refraction.
void material_lobes(UberMaterial material, inout Bsdf b, MaterialPoint m, float3 wo) {
    float3 opacity = reflectance_of(m, material.opacity, m.texels[SLOT_LAYER_COLOR]);
    b.pass_through = max(1 - opacity, 0);
    b.diffuse = opacity * reflectance_of(m, material.kd, m.texels[SLOT_COLOR]);
    b.specular = opacity * reflectance_of(m, material.ks, m.texels[SLOT_SPECULAR_COLOR]);
    b.alpha = alpha_of(m, material.roughness);
    b.eta = eta_seen(b, relative_index(m, material.eta * m.texels[SLOT_ETA].x));
    if (HAS(b, BSDF_COAT)) {
        b.coat = b.specular;
        b.coat_alpha = b.alpha;
        b.specular = opacity * reflectance_of(m, material.kr, m.texels[SLOT_REFLECTANCE]);
        b.transmittance = opacity * reflectance_of(m, material.kt, m.texels[SLOT_TRANSMITTANCE]);
        b.alpha = 0;
    }
}
