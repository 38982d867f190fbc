// pbrt-v4's layered materials with no random walk: closed forms, and tables of what the walk gives on average.
#pragma once
#include "gpu/CoatedConductorMaterial.hlsl"
#include "gpu/CoatedDiffuseMaterial.hlsl"
#include "lib/material/pbrt.hlsl"

StructuredBuffer<CoatedDiffuseMaterial> coated_diffuse_materials;
StructuredBuffer<CoatedConductorMaterial> coated_conductor_materials;

// A table has one row if the roughness is constant.
uint nearest_row(float2 alpha, uint rows) {
    return rows > 1 ? uint(round(table_position(mean_alpha(alpha), rows))) : 0;
}

// Sets what both materials need of the coat, and returns its GGX widths.
float2 set_coating(inout Bsdf b, MaterialPoint m, GpuCoating coating) {
    float2 texels = float2(m.texels[SLOT_COAT_ROUGHNESS_U].x, m.texels[SLOT_COAT_ROUGHNESS_V].x);
    float2 alpha = remapped_alpha(m, coating.roughness, texels);
    b.eta = coating.eta;
    b.shape = max(coating.thickness * m.texels[SLOT_THICKNESS].x, 0);
    b.table = coating.table + COAT_COLUMNS * nearest_row(alpha, coating.rows);
    return alpha;
}

// The light that leaves the layers, as polynomials in the base's reflectance.
struct LayerResponse {
    // The diffuse lobe's colour.
    float3 diffuse;
    // The factor on the buried specular lobe.
    float3 glossy;
    // The albedo of that lobe without the factor, for a white metal.
    float glossy_albedo;
};

LayerResponse layer_response(GpuCoating coating, float2 alpha, float cosine, float3 base) {
    uint row = nearest_row(alpha, coating.response_rows);
    uint first = coating.response + row * (MAX_BASE_BOUNCES + 1) * RESPONSE_COLUMNS;
    LayerResponse response = (LayerResponse)0;
    [loop] for (int bounces = MAX_BASE_BOUNCES; bounces >= 0; bounces--) {
        float4 terms = table_at_cosine(first + bounces * RESPONSE_COLUMNS, RESPONSE_COLUMNS, cosine);
        response.diffuse = response.diffuse * base + terms.rgb;
        if (bounces > 0) response.glossy = response.glossy * base + terms.a;
        else response.glossy_albedo = terms.a;
    }
    return response;
}

// Under a clear coat this is exact: a Lambertian base forgets where light came from, so the bounces form a geometric
// series.
void build_coated_diffuse(inout Bsdf b, MaterialPoint m, float3 wo) {
    CoatedDiffuseMaterial material = coated_diffuse_materials[m.entry.index];
    float3 base = saturate(material.reflectance * m.texels[SLOT_COLOR]);
    b.specular = 1;
    b.alpha = set_coating(b, m, material.coating);
    if (HAS(b, BSDF_HAZY)) {
        b.diffuse = layer_response(material.coating, b.alpha, wo.z, base).diffuse;
        b.shape *= material.coating.clarity;
        return;
    }
    float3 round_trip = clamp(base * coat_return(b.table, b.shape), 1e-6, 0.9999);
    float3 series = (1 - pow(round_trip, material.coating.bounces)) / (1 - round_trip);
    b.diffuse = base * series * (coat_transmittance(b.table, wo.z, b.shape) / square(b.eta));
}

// The metal's lobe is seen through a flat boundary, widened by the coat's roughness and scaled to the walk's energy.
// Light that total internal reflection traps, or that the layer scatters, comes out in the diffuse lobe.
void build_coated_conductor(inout Bsdf b, MaterialPoint m, float3 wo) {
    CoatedConductorMaterial material = coated_conductor_materials[m.entry.index];
    set_metal(b, m, material.metal);
    b.coat = 1;
    b.coat_alpha = set_coating(b, m, material.coating);
    b.specular /= b.eta;
    b.extinction /= b.eta;

    float inside = bend(wo, b.eta).z;
    float2 row_alpha = material.rows_follow_coat ? b.coat_alpha : b.alpha;
    float3 base = fresnel_conductor(inside, b.specular, b.extinction);
    LayerResponse response = layer_response(material.coating, row_alpha, wo.z, base);
    b.shape *= material.coating.clarity;
    b.diffuse = response.diffuse;
    b.transmittance = response.glossy * exp(-b.shape / inside);
    b.buried_albedo = response.glossy * response.glossy_albedo;
    float2 widened = sqrt(square(b.alpha) + square(b.coat_alpha * material.widening));
    b.alpha = alpha_or_mirror(widened);
}
