// The real-time model that the G-buffer stores and deferred lighting shades. It is glTF's, with the path tracer's
// lobes.
#pragma once
#include "lib/bsdf/features.hlsl"
#include "lib/bsdf/fresnel.hlsl"
#include "lib/bsdf/ggx.hlsl"
#include "lib/bsdf/tables.hlsl"
#include "lib/packing.hlsl"
#include "lib/sampling.hlsl"

// The clearcoat's code is left out of scenes that have none.
#define HAS_CLEARCOAT(a) (SCENE_HAS(BSDF_CLEARCOAT | BSDF_BURIED) && a.clearcoat > 0)

struct Appearance {
    float3 base_color;
    // After relief, on the viewer's side.
    float3 normal;
    float metallic;
    // The square root of GGX's alpha, or of the `mean_alpha` of an anisotropic lobe.
    float roughness;
    // The lobe is 2 to this power times as wide along `tangent` as across it.
    float anisotropy;
    float3 tangent;
    // The dielectric's reflectance at normal incidence. At 0 the surface is Lambertian.
    float specular;
    float occlusion;
    // The share of the dielectric's body that the scene behind shows through, and the index that bends it.
    float transmission, ior;
    // What an unlit surface shows.
    float3 glow;
    float clearcoat, clearcoat_roughness;
    // The clearcoat's own normal, or 0 if it has the base's. A layer holds it, and the G-buffer does not.
    float3 coat_normal;
    // The share of the diffuse light that leaves on the other side.
    float translucency;
    // For a material that shades itself, one more than its row of `materials`. Otherwise 0.
    uint shading;
};

// The clearcoat in three bits and its roughness in five. With no clearcoat, those five hold the translucency.
uint appearance_layer_bits(Appearance a) {
    uint clearcoat = uint(round(7 * a.clearcoat));
    return clearcoat << 5 | uint(round(31 * (clearcoat > 0 ? sqrt(a.clearcoat_roughness) : a.translucency)));
}

void set_layer_bits(inout Appearance a, uint bits) {
    float low = (bits & 31) / 31.0;
    a.clearcoat = (bits >> 5 & 7) / 7.0;
    a.clearcoat_roughness = a.clearcoat > 0 ? square(low) : 0;
    a.translucency = a.clearcoat > 0 ? 0 : low;
}

static const float TANGENT_STEPS = 255;
static const float STEPS_PER_ANISOTROPY = 8;

// Nine bits for each of the tangent's octahedral coordinates, and six for the anisotropy. With no anisotropy, the
// tangent's bits hold `shading`.
uint anisotropy_bits(Appearance a) {
    uint steps = min(uint(round(a.anisotropy * STEPS_PER_ANISOTROPY)), 63);
    if (!SCENE_HAS(BSDF_ANISOTROPIC) || steps == 0) return a.shading << 6;
    uint2 tangent = uint2(round((to_octahedral(a.tangent) + 1) * TANGENT_STEPS));
    return tangent.x << 15 | tangent.y << 6 | steps;
}

void set_anisotropy_bits(inout Appearance a, uint bits) {
    a.tangent = from_octahedral(float2(bits >> 15, bits >> 6 & 511) / TANGENT_STEPS - 1);
    a.anisotropy = (bits & 63) / STEPS_PER_ANISOTROPY;
#ifdef SHADING_TYPES
    a.shading = a.anisotropy == 0 ? bits >> 6 : 0;
#endif
}

// Light, or an albedo, in two parts.
struct DiffuseSpecular {
    float3 diffuse, specular;
};

// An appearance as one viewer sees it. Make it once, and evaluate it for each light.
struct AppearanceLobes {
    Frame frame;
    // In that frame.
    float3 wo;
    // Albedos.
    float3 diffuse, diffuse_transmission, transmitted, specular;
    float3 f0, f90;
    float alpha;
    // GGX's alpha along the frame's two axes. `alpha` is their mean.
    float2 widths;
    // The factor on the clearcoat's GGX lobe, its albedo and its width.
    float coat, coat_albedo, coat_alpha;
    // The clearcoat's frame, within `frame`, and `wo` in it.
    Frame coat_frame;
    float3 coat_wo;
};

// From the lobes' frame to the clearcoat's.
float3 to_coat(AppearanceLobes lobes, float3 w) { return SCENE_HAS(BSDF_COAT_NORMAL) ? lobes.coat_frame.to_local(w) : w; }

// A reflectance below that of glass is taken to be glass's, faded out.
float dielectric_f90(float f0) { return saturate(f0 / CLEARCOAT_F0); }

AppearanceLobes appearance_lobes(Appearance a, float3 wo) {
    AppearanceLobes lobes;
    lobes.frame = frame_around(a.normal);
    lobes.widths = lobes.alpha = opaque_alpha(a.roughness);
    if (SCENE_HAS(BSDF_ANISOTROPIC) && a.anisotropy > 0) {
        lobes.frame.y = normalize_or(cross(a.normal, a.tangent), lobes.frame.y);
        lobes.frame.x = cross(lobes.frame.y, a.normal);
        float2 shape = float2(1, exp2(-a.anisotropy));
        lobes.widths = max(lobes.alpha * shape / mean_alpha(shape), MIN_ALPHA);
    }
    lobes.wo = lobes.frame.to_local(wo);
    lobes.wo.z = max(lobes.wo.z, 1e-4);
    lobes.coat_alpha = opaque_alpha(a.clearcoat_roughness);
    lobes.coat = lobes.coat_albedo = 0;
    Frame unturned = { float3(1, 0, 0), float3(0, 1, 0), float3(0, 0, 1) };
    lobes.coat_frame = unturned;
    if (SCENE_HAS(BSDF_COAT_NORMAL) && any(a.coat_normal != 0)) {
        lobes.coat_frame = frame_around(lobes.frame.to_local(a.coat_normal));
    }
    lobes.coat_wo = to_coat(lobes, lobes.wo);
    lobes.coat_wo.z = max(lobes.coat_wo.z, 1e-4);
    if (HAS_CLEARCOAT(a)) {
        lobes.coat_albedo = a.clearcoat * fresnel_schlick(lobes.coat_wo.z, CLEARCOAT_F0, 1.0);
        lobes.coat = lobes.coat_albedo / dot(schlick_albedo_terms(lobes.coat_wo.z, lobes.coat_alpha), 1);
    }

    float through = 1 - lobes.coat_albedo;
    float2 dielectric = float2(a.specular, dielectric_f90(a.specular));
    float2 terms = schlick_albedo_terms(lobes.wo.z, lobes.alpha);
    float3 gain = metal_gain(a.base_color, terms);
    lobes.f0 = through * lerp(dielectric.x, gain * a.base_color, a.metallic);
    lobes.f90 = through * lerp(dielectric.y, gain, a.metallic);
    lobes.specular = lobes.f0 * terms.x + lobes.f90 * terms.y + lobes.coat_albedo;

    float3 body = through * (1 - a.metallic) * saturate(1 - dot(dielectric, terms)) * a.base_color;
    lobes.transmitted = body * a.transmission;
    lobes.diffuse_transmission = (body - lobes.transmitted) * a.translucency;
    lobes.diffuse = body - lobes.transmitted - lobes.diffuse_transmission;
    return lobes;
}

// The chance that `appearance_sample_specular` samples the clearcoat.
float coat_chance(AppearanceLobes lobes) { return saturate(lobes.coat_albedo / max(average(lobes.specular), 1e-6)); }

// The specular lobes times the cosine, and in w their density. `wi` is in the lobes' frame, above the surface.
float4 specular_and_density(AppearanceLobes lobes, float3 wi) {
    float3 h = normalize(lobes.wo + wi);
    float3 fresnel = fresnel_schlick(dot(lobes.wo, h), lobes.f0, lobes.f90);
    float visibility = ggx_masking_shadowing(lobes.wo, wi, lobes.widths);
    float4 value = float4(fresnel * visibility, ggx_masking(lobes.wo, lobes.widths));
    value *= ggx_distribution(h, lobes.widths) / 4;
    if (lobes.coat > 0) {
        wi = to_coat(lobes, wi);
        float density = wi.z > 0 ? ggx_distribution(to_coat(lobes, h), lobes.coat_alpha) / 4 : 0;
        if (density > 0) value.rgb += lobes.coat * density * ggx_masking_shadowing(lobes.coat_wo, wi, lobes.coat_alpha);
        value.w = lerp(value.w, density * ggx_masking(lobes.coat_wo, lobes.coat_alpha), coat_chance(lobes));
    }
    return value;
}

// The BSDF times the cosine. Behind the surface only a translucent one is other than zero.
DiffuseSpecular appearance_evaluate(AppearanceLobes lobes, float3 wi) {
    wi = lobes.frame.to_local(wi);
    DiffuseSpecular value = { (wi.z > 0 ? lobes.diffuse : lobes.diffuse_transmission) * abs(wi.z) * INV_PI, (float3)0 };
    if (wi.z > 0 && lobes.f90.x + lobes.coat > 0) value.specular = specular_and_density(lobes, wi).rgb;
    return value;
}

// The density of `appearance_sample_specular`.
float appearance_specular_pdf(AppearanceLobes lobes, float3 wi) {
    wi = lobes.frame.to_local(wi);
    return wi.z > 0 ? specular_and_density(lobes, wi).w : 0;
}

struct SpecularSample {
    float3 wi;
    // The specular lobes times the cosine, over the density.
    float3 weight;
    // 0 if there is no sample.
    float pdf;
};

SpecularSample appearance_sample_specular(AppearanceLobes lobes, float2 u) {
    bool is_coat = choose(u.x, coat_chance(lobes));
    float3 facet = sample_ggx(is_coat ? lobes.coat_wo : lobes.wo, is_coat ? lobes.coat_alpha.xx : lobes.widths, u);
    if (SCENE_HAS(BSDF_COAT_NORMAL) && is_coat) facet = lobes.coat_frame.to_world(facet);
    float3 wi = reflect(-lobes.wo, facet);
    float4 value = wi.z > 0 ? specular_and_density(lobes, wi) : 0;
    SpecularSample sample = { lobes.frame.to_world(wi), value.rgb / max(value.w, 1e-20), value.w };
    return sample;
}
