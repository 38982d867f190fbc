// glTF's material, whose parameters come from constants and textures.
#pragma once
#include "lib/material/standard.hlsl"

StandardMaterial standard_at(StandardMaterial material, MaterialPoint m) {
    material.base_color *= m.texels[SLOT_COLOR];
    material.metallic *= m.texels[SLOT_METALLIC].x;
    material.roughness *= m.texels[SLOT_ROUGHNESS_U].x;
    material.occlusion *= m.texels[SLOT_OCCLUSION].x;
    material.specular *= m.texels[SLOT_SPECULAR].x;
    material.specular_color *= m.texels[SLOT_SPECULAR_COLOR];
    material.transmission *= m.texels[SLOT_TRANSMITTANCE].x;
    material.clearcoat *= m.texels[SLOT_THICKNESS].x;
    material.clearcoat_roughness *= m.texels[SLOT_COAT_ROUGHNESS_U].x;
    material.sheen_color *= m.texels[SLOT_LAYER_COLOR];
    material.sheen_roughness *= m.texels[SLOT_SHEEN_ROUGHNESS].x;
    return settled(material, m);
}

void material_lobes(StandardMaterial material, inout Bsdf b, MaterialPoint m, float3 wo) {
    build_standard(b, standard_at(material, m), wo);
}

template <>
bool material_fit(StandardMaterial material, inout Appearance a, Bsdf b, MaterialPoint m, float3 wo) {
    fit_standard(a, b, standard_at(material, m), wo);
    return true;
}
