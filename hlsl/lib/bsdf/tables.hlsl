// Reads the tables of albedos and of layers, which the passes in `engine/tables` bake.
#pragma once
#include "gpu/TableLayout.hlsl"
#include "lib/bsdf/ggx.hlsl"

#ifdef BAKES_TABLES
RWStructuredBuffer<float4> material_tables;
#else
StructuredBuffer<float4> material_tables;
#endif

// Interpolates a row of `count` entries, at `x` in [0, 1].
float4 table_row(uint first, uint count, float x) {
    float position = saturate(x) * (count - 1);
    uint index = min(uint(position), count - 2);
    return lerp(material_tables[first + index], material_tables[first + index + 1], position - index);
}

// Columns are even in the cosine's square root, since albedos change fastest at grazing angles.
float4 table_at_cosine(uint first, uint count, float cosine) { return table_row(first, count, safe_sqrt(cosine)); }

// The cosine that a column is for.
float column_cosine(uint column, uint count) { return max(square(float(column) / (count - 1)), LEAST_TABLE_COSINE); }

// Where a GGX width lies among `rows` rows.
float table_position(float alpha, uint rows) { return sqrt(saturate(alpha / TABLE_MAX_ALPHA)) * (rows - 1); }

// The GGX width that a row is for.
float row_alpha(uint row, uint rows) { return TABLE_MAX_ALPHA * square(float(row) / (rows - 1)); }

// A table has one row if the roughness is constant.
uint nearest_row(float2 alpha, uint rows) {
    return rows > 1 ? uint(round(table_position(mean_alpha(alpha), rows))) : 0;
}

// Interpolates the square table that starts at `table`.
float4 albedo_table(uint table, float cosine, float alpha) {
    float position = table_position(alpha, ALBEDO_SIZE);
    uint row = min(uint(position), ALBEDO_SIZE - 2);
    uint first = table + row * ALBEDO_SIZE;
    float4 below = table_at_cosine(first, ALBEDO_SIZE, cosine);
    return lerp(below, table_at_cosine(first + ALBEDO_SIZE, ALBEDO_SIZE, cosine), position - row);
}

// The albedo of a GGX lobe with Schlick's Fresnel term is `f0 * x + f90 * y`.
float2 schlick_albedo_terms(float cosine, float alpha) { return albedo_table(TABLE_GGX, cosine, alpha).xy; }

// The factor on a metal's GGX lobe that gives back the light which scatters more than once (Turquin 2019, "Practical
// multiple scattering compensation for microfacet models"). `terms` are its `schlick_albedo_terms`.
float3 metal_gain(float3 color, float2 terms) { return 1 + color * (1 / (terms.x + terms.y) - 1); }

// The relative index of refraction that one of a rough boundary's tables is for.
float refraction_table_eta(uint table) {
    float place = 2.0 * table / (REFRACTION_TABLES - 1) - 1;
    return pow(TABLE_MAX_INDEX, place * abs(place));
}

// What a rough boundary reflects and transmits in one scattering event: with Schlick's Fresnel term, then with none.
float4 refraction_albedos(uint tables, float cosine, float alpha, float eta) {
    float place = sign(eta - 1) * sqrt(saturate(abs(log(eta)) / log(TABLE_MAX_INDEX)));
    float position = (place + 1) / 2 * (REFRACTION_TABLES - 1);
    uint below = min(uint(position), REFRACTION_TABLES - 2), size = ALBEDO_SIZE * ALBEDO_SIZE;
    return lerp(albedo_table(tables + below * size, cosine, alpha),
            albedo_table(tables + (below + 1) * size, cosine, alpha), position - below);
}

// As `schlick_albedo_terms`, for the glossy term of pbrt-v3's substrate.
float2 substrate_albedo_terms(float cosine, float alpha) { return albedo_table(TABLE_GGX, cosine, alpha).zw; }

// The albedo of a white sheen lobe.
float sheen_albedo(float cosine, float alpha) { return albedo_table(TABLE_OTHER_LOBES, cosine, alpha).x; }

// The albedo of the glossy term of pbrt-v3's plastic.
float plastic_albedo(float cosine, float alpha) { return albedo_table(TABLE_OTHER_LOBES, cosine, alpha).y; }

// The share of light that crosses a coat's surface and then its absorbing layer, in either direction.
float coat_transmittance(uint row, float cosine, float thickness) {
    float2 entry = table_at_cosine(row, COAT_COLUMNS, cosine).xy;
    return entry.x * exp(-thickness * entry.y);
}

// The share of a diffuse base's light that the coat's surface sends back to it.
float coat_return(uint row, float thickness) { return table_row(row, COAT_COLUMNS, safe_sqrt(1 - exp(-thickness))).z; }

// The share of the light from a coat and its base that was never scattered between them.
float layer_clarity(uint table) { return material_tables[table].x; }

// Where the entries start that are for one row's roughness and this many bounces off the base.
uint response_row(uint table, uint row, uint bounces) {
    return table + 1 + (row * (MAX_BASE_BOUNCES + 1) + bounces) * RESPONSE_COLUMNS;
}
