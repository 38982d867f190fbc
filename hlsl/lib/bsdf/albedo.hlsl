// How much light each lobe scatters towards the viewer, and from that how often each is sampled.
#pragma once
#include "lib/bsdf/diffuse.hlsl"
#include "lib/bsdf/specular.hlsl"

// The cosine at which a smooth separable lobe, such as a coat's transmittance, takes about its mean value.
static const float TYPICAL_COSINE = 0.57;
// No lobe that may scatter light is left out, however poor the estimate of its albedo.
static const float LEAST_SPECULAR_ALBEDO = 1e-3;

struct LobeAlbedos {
    float3 diffuse, diffuse_transmission, reflected, transmitted, coat, sheen, pass_through;

    float3 total() { return diffuse + diffuse_transmission + reflected + transmitted + coat + sheen + pass_through; }
};

// Rough figures, which only steer sampling. Under a coat: the share of diffuse light that is left, and its decay with
// the coat's thickness.
static const float COAT_TRANSMISSION = 0.9, COAT_EXTINCTION = 1.2;
static const float FACING_PER_ALPHA = 0.6;

// The microfacets that a grazing viewer sees on a rough surface face the viewer more than the surface does.
float facet_cosine(float cosine, float2 alpha) {
    return lerp(cosine, 1, saturate(FACING_PER_ALPHA * mean_alpha(alpha)) * (1 - cosine));
}

// Estimates that need no table.
LobeAlbedos estimate_albedos(Bsdf b, float3 wo) {
    LobeAlbedos albedos = (LobeAlbedos)0;
    albedos.diffuse = b.diffuse;
    if (HAS(b, BSDF_COATED)) albedos.diffuse *= COAT_TRANSMISSION * exp(-COAT_EXTINCTION * b.coat_thickness);
    if (HAS(b, BSDF_SUBSTRATE)) albedos.diffuse *= substrate_transmittance(TYPICAL_COSINE);
    if (HAS(b, BSDF_DIFFUSE_TRANSMISSION)) albedos.diffuse_transmission = b.diffuse_transmission;
    if (HAS(b, BSDF_SPECULAR)) {
        Facet facet = facet_at(b, facet_cosine(wo.z, b.alpha));
        albedos.reflected = facet.reflected;
        albedos.transmitted = facet.transmitted;
        if (HAS(b, BSDF_BURIED)) albedos.reflected *= b.buried_albedo;
    }
    if (HAS(b, BSDF_COAT)) albedos.coat = coat_reflectance(b, facet_cosine(wo.z, b.coat_alpha));
    if (HAS(b, BSDF_SHEEN)) albedos.sheen = b.sheen * sheen_albedo(wo.z, b.sheen_alpha);
    if (HAS(b, BSDF_PASS_THROUGH)) albedos.pass_through = b.pass_through;
    return albedos;
}

float glossy_importance(float3 albedo, float2 alpha) {
    return max(average(albedo), is_mirror(alpha) ? 0 : LEAST_SPECULAR_ALBEDO);
}

LobeChances lobe_chances(Bsdf b, float3 wo) {
    LobeAlbedos albedos = estimate_albedos(b, wo);
    LobeChances c = (LobeChances)0;
    c.diffuse = average(albedos.diffuse);
    c.diffuse_transmission = average(albedos.diffuse_transmission);
    if (HAS(b, BSDF_SPECULAR)) c.specular = glossy_importance(albedos.reflected + albedos.transmitted, b.alpha);
    if (HAS(b, BSDF_COAT)) c.coat = glossy_importance(albedos.coat, b.coat_alpha);
    c.sheen = average(albedos.sheen);
    c.pass_through = average(albedos.pass_through);

    float scale = 1 / max(c.diffuse + c.diffuse_transmission + c.specular + c.coat + c.sheen + c.pass_through, 1e-20);
    c.diffuse *= scale;
    if (SCENE_HAS(BSDF_DIFFUSE_TRANSMISSION)) c.diffuse_transmission *= scale;
    if (SCENE_HAS(BSDF_SPECULAR)) c.specular *= scale;
    if (SCENE_HAS(BSDF_COAT)) c.coat *= scale;
    if (SCENE_HAS(BSDF_SHEEN)) c.sheen *= scale;
    if (SCENE_HAS(BSDF_PASS_THROUGH)) c.pass_through *= scale;
    return c;
}
