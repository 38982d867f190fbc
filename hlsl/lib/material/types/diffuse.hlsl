// Lambert's or Oren and Nayar's reflection.
#pragma once
#include "gpu/DiffuseMaterial.hlsl"
#include "lib/material/pbrt.hlsl"

void material_lobes(DiffuseMaterial material, inout Bsdf b, MaterialPoint m, float3 wo) {
    b.diffuse = reflectance_of(m, material.reflectance, m.texels[SLOT_COLOR]);
    if (HAS(b, BSDF_OREN_NAYAR)) {
        float variance = square(radians(clamp(material.sigma * m.texels[SLOT_ROUGHNESS_U].x, 0, 90)));
        float a = 1 - variance / (2 * (variance + 0.33));
        b.diffuse *= a;
        b.oren_nayar_ratio = 0.45 * variance / (variance + 0.09) / a;
    }
}
