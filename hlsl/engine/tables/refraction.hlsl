// Bakes the albedos of one scattering event at a rough boundary, by cosine, GGX width and relative index of refraction.
// One thread takes each entry.
#include "engine/tables/baking.hlsl"
#include "gpu/RefractionBake.hlsl"

ConstantBuffer<RefractionBake> bake;

static const uint SAMPLES = 384;
// glTF's widths end at 1, so rows beyond this width are never read.
static const float WIDEST_ROW = 1.1;

// What one microfacet reflects and transmits: first with Schlick's Fresnel term, then with none.
float4 facet_shares(float3 wo, float3 h, float alpha, float eta) {
    float reflected = leave_facet(wo, reflect(-wo, h), alpha, 1).weight;
    float3 through = refract(-wo, h, 1 / eta);
    if (all(through == 0)) return float4(reflected, 0, reflected, 0);
    float transmitted = leave_facet(wo, other_side(through), alpha, 1).weight;
    float3 thinner_side = eta < 1 ? -through : wo;
    float fresnel = fresnel_schlick(dot(thinner_side, h), normal_reflectance(eta), 1.0);
    return float4(fresnel * reflected, (1 - fresnel) * transmitted, 0, transmitted);
}

[numthreads(ALBEDO_SIZE, 1, 1)]
void main(uint3 cell : SV_DispatchThreadID) {
    float3 wo = direction_at(column_cosine(cell.x, ALBEDO_SIZE), 0);
    float alpha = row_alpha(cell.y, ALBEDO_SIZE), eta = refraction_table_eta(cell.z);
    float4 sum = 0;
    [loop] for (uint index = 0; index < SAMPLES && alpha <= WIDEST_ROW; index++) {
        sum += facet_shares(wo, sample_ggx(wo, alpha, even_point(index).xy), alpha, eta);
    }
    material_tables[bake.first + (cell.z * ALBEDO_SIZE + cell.y) * ALBEDO_SIZE + cell.x] = sum / SAMPLES;
}
