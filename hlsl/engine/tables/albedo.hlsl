// Bakes the albedos of the glossy lobes and of sheen, by cosine and GGX width. One thread takes each entry.
#include "engine/tables/baking.hlsl"
#include "lib/bsdf/diffuse.hlsl"
#include "lib/bsdf/specular.hlsl"

static const uint GGX_SAMPLES = 800;
// The side of the grid that sheen is integrated over.
static const uint SHEEN_STEPS = 20;

// `schlick` gets the factors of F0 and F90, for Smith's visibility and for the substrate's.
void integrate_ggx(float3 wo, float alpha, out float4 schlick, out float plastic) {
    schlick = plastic = 0;
    [loop] for (uint index = 0; index < GGX_SAMPLES; index++) {
        float3 h = sample_ggx(wo, alpha, even_point(index).xy);
        float cosine = dot(wo, h);
        FacetExit exit = leave_facet(wo, reflect(-wo, h), alpha, 1);
        if (exit.weight == 0) continue;
        float substrate = substrate_visibility(wo, exit.direction, cosine) / ggx_masking(wo, alpha);
        float2 terms = fresnel_schlick(cosine, float2(1, 0), float2(0, 1));
        schlick += float4(exit.weight * terms, substrate * terms) / GGX_SAMPLES;
        plastic += exit.weight * fresnel_dielectric(cosine, PLASTIC_ETA) / GGX_SAMPLES;
    }
}

// By the midpoint rule over one half of the lobe, with more steps near the horizon, where it lies.
float integrate_sheen(float3 wo, float alpha) {
    Bsdf b = (Bsdf)0;
    b.sheen = 1;
    b.sheen_alpha = clamp(alpha, MIN_SHEEN_ALPHA, 1);
    float sum = 0;
    [loop] for (uint ring = 0; ring < SHEEN_STEPS; ring++) {
        float root = (ring + 0.5) / SHEEN_STEPS;
        [loop] for (uint step = 0; step < SHEEN_STEPS; step++) {
            float3 wi = direction_at(square(root), (step + 0.5) / (2 * SHEEN_STEPS));
            sum += 2 * root * evaluate_sheen(b, wo, wi).f_cos.x;
        }
    }
    return sum * TWO_PI / square(SHEEN_STEPS);
}

[numthreads(ALBEDO_SIZE, 1, 1)]
void main(uint2 cell : SV_DispatchThreadID) {
    float3 wo = direction_at(column_cosine(cell.x, ALBEDO_SIZE), 0);
    float alpha = row_alpha(cell.y, ALBEDO_SIZE);
    float4 schlick;
    float plastic;
    integrate_ggx(wo, alpha, schlick, plastic);
    uint entry = cell.y * ALBEDO_SIZE + cell.x;
    material_tables[TABLE_GGX + entry] = schlick;
    material_tables[TABLE_OTHER_LOBES + entry] = float4(integrate_sheen(wo, alpha), plastic, 0, 0);
}
