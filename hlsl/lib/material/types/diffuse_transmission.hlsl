// A sheet that scatters diffusely to both sides.
#pragma once
#include "gpu/DiffuseTransmissionMaterial.hlsl"
#include "lib/material/pbrt.hlsl"

void material_lobes(DiffuseTransmissionMaterial material, inout Bsdf b, MaterialPoint m, float3 wo) {
    b.diffuse = reflectance_of(m, material.reflectance, m.texels[SLOT_COLOR]);
    b.diffuse_transmission = reflectance_of(m, material.transmittance, m.texels[SLOT_TRANSMITTANCE]);
}
