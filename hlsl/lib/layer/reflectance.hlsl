// How a point of a layer reflects light. Rays are drawn from its `Appearance`, and signals are divided by that model's
// albedos. With EXACT_MATERIALS, each sample is then scaled by the path tracer's BSDF over the model, so the mean is exact.
#pragma once
#include "lib/layer.hlsl"
#if EXACT_MATERIALS
#include "lib/material.hlsl"
#endif

// A lobe with a narrower GGX width is left as the model has it, since two such peaks never quite meet.
static const float SHARPEST_CORRECTED = 0.003;
// The largest factor on a sample.
static const float MOST_CORRECTION = 32;

struct Reflectance {
    AppearanceLobes lobes;
#if EXACT_MATERIALS
    bool is_exact;
    Bsdf bsdf;
    float3 wo;
#endif

    // The factors on the model's two parts, for light from `wi`.
    DiffuseSpecular correction(float3 wi) {
        DiffuseSpecular factors = { (float3)1, (float3)1 };
#if EXACT_MATERIALS
        if (!is_exact) return factors;
        AppearanceLobes broad = lobes;
        if (lobes.alpha < SHARPEST_CORRECTED) broad.f0 = broad.f90 = 0;
        if (lobes.coat_alpha < SHARPEST_CORRECTED) broad.coat = 0;
        DiffuseSpecular model = appearance_evaluate(broad, wi);
        float3 total = model.diffuse + model.specular, all_specular = appearance_evaluate(lobes, wi).specular;
        factors.diffuse = select(total > 0, min(bsdf_evaluate(bsdf, wo, wi).f_cos / total, MOST_CORRECTION), 1);
        factors.specular = lerp(1, factors.diffuse, select(all_specular > 0, model.specular / all_specular, 0));
#endif
        return factors;
    }

    // The BSDF times the cosine.
    DiffuseSpecular evaluate(float3 wi) {
        DiffuseSpecular value = appearance_evaluate(lobes, wi), factors = correction(wi);
        value.diffuse *= factors.diffuse;
        value.specular *= factors.specular;
        return value;
    }
};

Reflectance reflectance_at(ShadingPoint p) {
    Reflectance reflectance = (Reflectance)0;
    reflectance.lobes = appearance_lobes(p.appearance, p.wo);
#if EXACT_MATERIALS
    reflectance.is_exact = p.hit.x != 0 && p.appearance.transmission == 0 && p.appearance.shading == 0;
    if (!reflectance.is_exact) return reflectance;
    Hit hit = { p.hit.x - 1, p.hit.y, asfloat(p.hit.zw), 0 };
    Surface s = surface_at(hit);
    set_footprint(s, p.wo, final_pixel_width_at(p.path_length));
    MaterialPoint m = filtered_material_point(s, p.wo, mix_choice_at(s));
    Bsdf b = build_bsdf(m, s, p.wo);
    // The light from under a surface is not in the layer.
    if (SCATTERING && HAS(materials[s.material], BSDF_SUBSURFACE)) b.diffuse = 0;
    // As mirrors, the lobes that stay the model's are not evaluated.
    bool has_sharp_coat = reflectance.lobes.coat > 0 && reflectance.lobes.coat_alpha < SHARPEST_CORRECTED;
    if (reflectance.lobes.alpha < SHARPEST_CORRECTED || has_sharp_coat) {
        if (all(b.alpha < 2 * SHARPEST_CORRECTED)) b.alpha = 0;
        if (all(b.coat_alpha < 2 * SHARPEST_CORRECTED)) b.coat_alpha = 0;
    }
    reflectance.bsdf = b;
    reflectance.wo = p.wo;
#endif
    return reflectance;
}
