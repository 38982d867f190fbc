// A mirror with the same colour at all angles.
#pragma once
#include "gpu/MirrorMaterial.hlsl"
#include "lib/material/pbrt.hlsl"

// Schlick's term is constant when it starts at 1, so the colour goes in the tint.
void material_lobes(MirrorMaterial material, inout Bsdf b, MaterialPoint m, float3 wo) {
    b.specular = b.grazing = 1;
    b.tint *= reflectance_of(m, material.reflectance, m.texels[SLOT_SPECULAR_COLOR]);
}
