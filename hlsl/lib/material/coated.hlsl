// pbrt-v4's layered materials with no random walk: closed forms, and tables of what the walk gives on average.
#pragma once
#include "gpu/GpuCoating.hlsl"
#include "lib/material/pbrt.hlsl"

// Sets what both materials need of the coat, and returns its GGX widths.
float2 set_coating(inout Bsdf b, MaterialPoint m, GpuCoating coating) {
    float2 texels = float2(m.texels[SLOT_COAT_ROUGHNESS_U].x, m.texels[SLOT_COAT_ROUGHNESS_V].x);
    float2 alpha = remapped_alpha(m, coating.roughness, texels);
    b.eta = coating.eta;
    b.coat_thickness = max(coating.thickness * m.texels[SLOT_THICKNESS].x, 0);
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
    LayerResponse response = (LayerResponse)0;
    [loop] for (int bounces = MAX_BASE_BOUNCES; bounces >= 0; bounces--) {
        float4 terms = table_at_cosine(response_row(coating.response, row, bounces), RESPONSE_COLUMNS, cosine);
        response.diffuse = response.diffuse * base + terms.rgb;
        if (bounces > 0) response.glossy = response.glossy * base + terms.a;
        else response.glossy_albedo = terms.a;
    }
    return response;
}
