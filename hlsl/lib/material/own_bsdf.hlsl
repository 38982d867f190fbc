// Materials that evaluate and sample a BSDF of their own, and the `Appearance` that is fitted to one. Directions are in
// the shading frame.
#pragma once
#include "lib/material/dispatch.hlsl"

#ifdef BSDF_TYPES
// The albedo is the mean of this many evenly spread samples.
static const uint ALBEDO_SAMPLES = 32;
static const float GOLDEN_RATIO_FRACTION = 0.618034;
// The diffuse part is measured at this cosine, a quarter turn round from the mirror direction.
static const float ASIDE_COSINE = 0.5;
// A material whose highlight holds more than this share of its albedo is shown as a metal.
static const float METAL_SHARE = 0.7;

void note_own_bsdf(inout Bsdf b, MaterialPoint m) {
    MaterialEntry entry = m.entry;
#define BSDF_TYPE OR_IS_OF_TYPE
    if (false BSDF_TYPES) b.own_type = entry.kind;
#undef BSDF_TYPE
    b.own_index = entry.index;
    b.own_texels = m.texels;
}

// The struct of the material that `b` is of.
#define OWN_PARAMETERS_IN(values) \
    material_seen_from(textured(values[b.own_index], b.own_texels), (b.flags & BSDF_FROM_BEHIND) != 0)

// Light gets behind the surface only if the type has a lobe for that.
bool is_open(Bsdf b, float3 wi) { return wi.z > 0 || (wi.z < 0 && HAS(b, BSDF_DIFFUSE_TRANSMISSION)); }

BsdfValue evaluate_own_bsdf(Bsdf b, float3 wo, float3 wi) {
    BsdfValue value = bsdf_value(0, 0);
    if (!is_open(b, wi)) return value;
#define BSDF_TYPE(ID, Type, values) \
    if (b.own_type == ID) { \
        Type material = OWN_PARAMETERS_IN(values); \
        value = bsdf_value(material_evaluate(material, wo, wi) * abs(wi.z), material_density(material, wo, wi)); \
    }
    BSDF_TYPES
#undef BSDF_TYPE
    return value;
}

BsdfSample sample_own_bsdf(Bsdf b, float3 wo, float3 u) {
    float3 wi = 0;
    float eta = 1;
#define BSDF_TYPE(ID, Type, values) \
    if (b.own_type == ID) { \
        Type material = OWN_PARAMETERS_IN(values); \
        eta = material_eta(material); \
        wi = material_sample(material, wo, u); \
    }
    BSDF_TYPES
#undef BSDF_TYPE
    bool is_valid = is_finite(wi) && is_open(b, wi);
    BsdfSample sample = rough_sample(is_valid ? normalize(wi) : float3(0, 0, 1), 1, is_valid);
    sample.transmits = sample.wi.z < 0;
    if (sample.transmits) sample.eta = eta;
    return sample;
}

// The light that is scattered, and in w the mean of the part that is transmitted.
float4 integrate_own_bsdf(Bsdf b, float3 wo) {
    float4 sum = 0;
    [loop] for (uint i = 0; i < ALBEDO_SAMPLES; i++) {
        float2 strata = (float2(reversebits(i) >> (32 - firstbitlow(ALBEDO_SAMPLES)), i) + 0.5) / ALBEDO_SAMPLES;
        float3 u = float3(strata.y, frac((i + 0.5) * GOLDEN_RATIO_FRACTION), strata.x);
        BsdfSample sample = sample_own_bsdf(b, wo, u);
        BsdfValue value = evaluate_own_bsdf(b, wo, sample.wi);
        float3 weight = value.f_cos / value.pdf * square(sample.eta);
        if (sample.pdf > 0 && is_finite(weight)) sum += float4(weight, sample.transmits ? average(weight) : 0);
    }
    return max(sum / ALBEDO_SAMPLES, 0);
}

float3 own_bsdf_albedo(Bsdf b, float3 wo) { return integrate_own_bsdf(b, wo).rgb; }

// Splits the albedo into a diffuse part and a highlight, and finds the GGX lobe whose peak is as high.
void fit_own_bsdf(inout Appearance a, Bsdf b, float3 wo) {
    float4 albedo = integrate_own_bsdf(b, wo);
    float behind = albedo.w / max(average(albedo.rgb), 1e-6);
    float3 reflected = albedo.rgb * (1 - behind);

    float2 sideways = normalize_or(float3(-wo.y, wo.x, 0), float3(1, 0, 0)).xy;
    float3 aside = float3(sideways * sqrt(1 - square(ASIDE_COSINE)), ASIDE_COSINE);
    float3 diffuse = clamp(PI * evaluate_own_bsdf(b, wo, aside).f_cos / ASIDE_COSINE, 0, reflected);
    float3 glossy = reflected - diffuse;
    float peak = average(evaluate_own_bsdf(b, wo, float3(-wo.xy, wo.z)).f_cos - diffuse * INV_PI * wo.z);
    // GGX's peak is albedo / (4 pi alpha^2 cosine). A rise that is wider than any such lobe counts as diffuse.
    float alpha_squared = average(glossy) / (4 * PI * peak * wo.z);
    if (peak > 0 && alpha_squared > 0 && alpha_squared < 1) a.roughness = sqrt(sqrt(alpha_squared));
    else glossy = 0;

    a.metallic = average(glossy) > METAL_SHARE * average(albedo.rgb) ? 1 : 0;
    a.translucency = saturate(albedo.w / max(average(albedo.rgb - glossy), 1e-6));
    fit_albedos(a, wo.z, min_component(b.tint * glossy), b.tint * albedo.rgb);
}
#else
void note_own_bsdf(inout Bsdf b, MaterialPoint m) {}
void fit_own_bsdf(inout Appearance a, Bsdf b, float3 wo) {}
#endif
