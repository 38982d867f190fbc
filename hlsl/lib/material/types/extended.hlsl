// glTF's material with anisotropy, iridescence, diffuse transmission or dispersion.
#pragma once
#include "gpu/ExtendedMaterial.hlsl"
#include "lib/bsdf/film.hlsl"
#include "lib/material/dispersion.hlsl"
#include "lib/material/types/standard.hlsl"

// No table holds a stretched lobe's albedo, so it is summed over a lattice of this many points and this step.
// That comes within 1.3% for any widths and viewer.
static const uint STRETCHED_SAMPLES = 127, STRETCHED_STEP = 35;

// `schlick_albedo_terms` for a lobe with two widths.
float2 stretched_albedo_terms(float3 wo, float2 alpha) {
    float2 sum = 0;
    [loop] for (uint i = 0; i < STRETCHED_SAMPLES; i++) {
        float3 h = sample_ggx(wo, alpha, (float2(i, i * STRETCHED_STEP % STRETCHED_SAMPLES) + 0.5) / STRETCHED_SAMPLES);
        float3 wi = reflect(-wo, h);
        float grazing = fresnel_schlick(dot(wo, h), 0.0, 1.0);
        if (wi.z > 0) sum += float2(1 - grazing, grazing) * ggx_masking_shadowing(wo, wi, alpha);
    }
    return max(sum / (STRETCHED_SAMPLES * ggx_masking(wo, alpha)), 1e-6);
}

// Turns the shading frame so that its x lies along the anisotropy, and returns the strength of that.
float align_with_anisotropy(ExtendedMaterial material, inout Bsdf b, MaterialPoint m, inout float3 wo) {
    float3 texel = material.anisotropy_texel * m.texels[SLOT_DIRECTION];
    float2 stored = normalize_or(float3(2 * texel.xy - 1, 0), float3(1, 0, 0)).xy, turn = material.anisotropy_turn;
    float2 along = stored.x * turn + stored.y * float2(-turn.y, turn.x);
    // The frame's y is the bitangent or its opposite.
    along.y *= b.flags & BSDF_FROM_BEHIND ? -m.bitangent_sign : m.bitangent_sign;
    Frame turned = { float3(along, 0), float3(-along.y, along.x, 0), float3(0, 0, 1) };
    Frame in_world = { b.frame.to_world(turned.x), b.frame.to_world(turned.y), b.frame.z };
    b.frame = in_world;
    b.coat_normal = turned.to_local(b.coat_normal);
    wo = turned.to_local(wo);
    return saturate(material.anisotropy * texel.z);
}

// The film's colour is taken at the microfacet that the viewer typically sees, and holds for the whole lobe.
void add_film(ExtendedMaterial material, inout BaseSpecular base, MaterialPoint m, float cosine) {
    float amount = saturate(material.film_amount * m.texels[SLOT_ETA].x);
    float nanometres = material.film_nanometres * m.texels[SLOT_COAT_ROUGHNESS_V].x;
    if (amount == 0 || nanometres <= 0) return;
    float3 on_dielectric = film_reflectance(cosine, material.film_index, nanometres, base.dielectric_f0);
    float3 on_metal = film_reflectance(cosine, material.film_index, nanometres, base.metal_f0);
    base.dielectric_f0 = lerp(base.dielectric_f0, on_dielectric, amount);
    base.dielectric_f90 = lerp(base.dielectric_f90, on_dielectric, amount);
    base.metal_f0 = lerp(base.metal_f0, on_metal, amount);
    base.metal_f90 = lerp(base.metal_f90, on_metal, amount);
}

// Sets the standard lobes, with these changes to them.
void material_lobes(ExtendedMaterial material, inout Bsdf b, MaterialPoint m, float3 wo) {
    material.standard.ior *= disperse(b, m, material.bands);
    StandardMaterial standard = standard_at(material.standard, m);
    float2 alpha = opaque_alpha(standard.roughness);
    if (HAS(b, BSDF_ANISOTROPIC)) {
        float strength = align_with_anisotropy(material, b, m, wo);
        alpha.x = lerp(alpha.x, 1, square(strength));
        if (strength > 0) standard.roughness = sqrt(mean_alpha(alpha));
    }
    BaseSpecular base = base_specular(standard, wo);
    if (SCENE_HAS(BSDF_ANISOTROPIC) && alpha.x != alpha.y) base.terms = stretched_albedo_terms(wo, alpha);
    float cosine = facet_cosine(wo.z, alpha);
    // The film lies on the outside of a solid.
    if (HAS(b, BSDF_REFRACTS) && (b.flags & BSDF_FROM_BEHIND)) cosine = refracted_cosine(cosine, 1 / standard.ior);
    add_film(material, base, m, cosine);

    float diffuse = build_standard(b, standard, base, wo);
    if (!is_mirror(b.alpha)) b.alpha = alpha;
    if (HAS(b, BSDF_DIFFUSE_TRANSMISSION)) {
        float share = saturate(material.behind_share * m.texels[SLOT_ROUGHNESS_V].x);
        b.diffuse *= 1 - share;
        b.diffuse_transmission = diffuse * share * saturate(material.behind_color * m.texels[SLOT_REFLECTANCE]);
    }
}

// The standard fit, with the lobe's widths and the albedos that a film or translucency gives.
template <>
bool material_fit(ExtendedMaterial material, inout Appearance a, Bsdf b, MaterialPoint m, float3 wo) {
    material.standard.ior *= disperse(b, m, material.bands);
    fit_standard(a, b, standard_at(material.standard, m), wo);
    if (!is_mirror(b.alpha)) fit_widths(a, b.frame, b.alpha);
    if (material.film_amount > 0 || HAS(b, BSDF_DIFFUSE_TRANSMISSION)) {
        LobeAlbedos albedos = accurate_albedos(b, wo);
        float behind = average(albedos.diffuse_transmission);
        a.translucency = behind / max(behind + average(albedos.diffuse), 1e-6);
        float under_coat = max(1 - a.clearcoat * fresnel_schlick(wo.z, CLEARCOAT_F0, 1.0), 1e-6);
        float3 total = b.tint * (albedos.total() - albedos.coat) / under_coat;
        float dielectric = dot(b.dielectric_schlick, schlick_albedo_terms(wo.z, opaque_alpha(a.roughness)));
        fit_albedos(a, wo.z, min(dielectric, min_component(total)), total);
    }
    return true;
}
