// A metal under a dielectric layer.
#pragma once
#include "gpu/CoatedConductorMaterial.hlsl"
#include "lib/material/coated.hlsl"

// The metal's lobe is seen through a flat boundary, widened by the coat's roughness and scaled to the walk's energy.
// Light that total internal reflection traps, or that the layer scatters, comes out in the diffuse lobe.
void material_lobes(CoatedConductorMaterial material, inout Bsdf b, MaterialPoint m, float3 wo) {
    set_metal(b, m, material.metal);
    b.coat = 1;
    b.coat_alpha = set_coating(b, m, material.coating);
    b.specular /= b.eta;
    b.extinction /= b.eta;

    float inside = bend(wo, b.eta).z;
    float2 row_alpha = material.rows_follow_coat ? b.coat_alpha : b.alpha;
    float3 base = fresnel_conductor(inside, b.specular, b.extinction);
    LayerResponse response = layer_response(material.coating, row_alpha, wo.z, base);
    b.coat_thickness *= layer_clarity(material.coating.response);
    b.diffuse = response.diffuse;
    b.transmittance = response.glossy * exp(-b.coat_thickness / inside);
    b.buried_albedo = response.glossy * response.glossy_albedo;
    float2 widened = sqrt(square(b.alpha) + square(b.coat_alpha * material.widening));
    b.alpha = alpha_or_mirror(widened);
}
