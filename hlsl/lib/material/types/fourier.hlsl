// A measured or simulated BSDF, in a table.
#pragma once
#include "gpu/FourierMaterial.hlsl"
#include "lib/material/fit.hlsl"
#include "lib/material/pbrt.hlsl"

// The diffuse colour and the width only describe the table, for those who ask for its albedo or its roughness.
void material_lobes(FourierMaterial material, inout Bsdf b, MaterialPoint m, float3 wo) {
    FourierTable table = fourier_table(material.table);
    b.table = material.table;
    b.fourier_row = fourier_position(table, -fourier_sign(b) * wo.z);
    b.diffuse = table_row(table.first_node() + uint(b.fourier_row), 2, frac(b.fourier_row)).rgb;
    b.alpha = lerp(1, material.alpha, material.specular_share);
    b.eta = eta_seen(b, material.eta);
}

template <>
bool material_fit(FourierMaterial material, inout Appearance a, Bsdf b, MaterialPoint m, float3 wo) {
    a.roughness = sqrt(material.alpha);
    a.metallic = material.specular_share > 0.7 ? 1 : 0;
    a.translucency = material.transmitted_share;
    float2 terms = schlick_albedo_terms(wo.z, material.alpha);
    float dielectric = material.reflectance * terms.x + dielectric_f90(material.reflectance) * terms.y;
    fit_albedos(a, wo.z, min(dielectric, min_component(b.diffuse)), b.tint * b.diffuse);
    return true;
}
