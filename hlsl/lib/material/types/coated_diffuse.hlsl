// A Lambertian base under a dielectric layer.
#pragma once
#include "gpu/CoatedDiffuseMaterial.hlsl"
#include "lib/material/coated.hlsl"

// Under a clear coat this is exact: a Lambertian base forgets where light came from, so the bounces form a geometric
// series.
void material_lobes(CoatedDiffuseMaterial material, inout Bsdf b, MaterialPoint m, float3 wo) {
    float3 base = saturate(material.reflectance * m.texels[SLOT_COLOR]);
    b.specular = 1;
    b.alpha = set_coating(b, m, material.coating);
    if (HAS(b, BSDF_HAZY)) {
        b.diffuse = layer_response(material.coating, b.alpha, wo.z, base).diffuse;
        b.coat_thickness *= layer_clarity(material.coating.response);
        return;
    }
    float3 round_trip = clamp(base * coat_return(b.table, b.coat_thickness), 1e-6, 0.9999);
    float3 series = (1 - pow(round_trip, material.coating.bounces)) / (1 - round_trip);
    b.diffuse = base * series * (coat_transmittance(b.table, wo.z, b.coat_thickness) / square(b.eta));
}
