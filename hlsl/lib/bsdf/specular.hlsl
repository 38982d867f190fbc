// The GGX lobes: the specular one, which may transmit or lie under a coat, and the coat's.
#pragma once
#include "lib/bsdf/fresnel.hlsl"
#include "lib/bsdf/ggx.hlsl"
#include "lib/bsdf/lobes.hlsl"

// What one microfacet reflects and transmits.
struct Facet {
    float3 reflected, transmitted;
    // How likely reflection is to be sampled.
    float reflect_chance;
};

float3 schlick_transmitted(Bsdf b, float cosine) {
    return b.transmittance * (1 - fresnel_schlick(cosine, b.dielectric_schlick.x, b.dielectric_schlick.y));
}

Facet facet_at(Bsdf b, float cosine) {
    Facet facet = { (float3)0, (float3)0, 1 };
    if (HAS(b, BSDF_CONDUCTOR)) {
        facet.reflected = fresnel_conductor(cosine, b.specular, b.extinction);
    } else if (HAS(b, BSDF_SCHLICK)) {
        // Schlick's approximation holds for the angle in the thinner medium.
        if (HAS(b, BSDF_REFRACTS) && b.eta < 1) cosine = refracted_cosine(cosine, b.eta);
        facet.reflected = fresnel_schlick(cosine, b.specular, b.grazing);
        if (HAS(b, BSDF_REFRACTS | BSDF_THIN)) facet.transmitted = schlick_transmitted(b, cosine);
        if (HAS(b, BSDF_REFRACTS) && cosine == 0) {
            facet.reflected = b.total_reflection;
            facet.transmitted = 0;
        }
    } else if (SCENE_HAS(BSDF_DIELECTRIC)) {
        float fresnel = fresnel_dielectric(cosine, b.eta);
        // Light bounces between the two faces of a thin sheet.
        if (HAS(b, BSDF_THIN)) fresnel = 2 * fresnel / (1 + fresnel);
        facet.reflected = b.specular * fresnel;
        if (HAS(b, BSDF_REFRACTS | BSDF_THIN)) facet.transmitted = b.transmittance * saturate(1 - fresnel);
    }
    if (HAS(b, BSDF_REFRACTS | BSDF_THIN)) {
        float transmitted = average(facet.transmitted);
        facet.reflect_chance = 1 - transmitted / max(average(facet.reflected) + transmitted, 1e-20);
    }
    return facet;
}

// The direction that `w` has on the other side of a flat boundary, pointing the same way through it.
float3 bend(float3 w, float eta) { return float3(w.xy / eta, max(refracted_cosine(w.z, eta), 1e-6)); }

// What a buried lobe's light loses on the way out, between `inside` and `outside` the coat.
float3 leave_coat(Bsdf b, float3 inside, float3 outside) {
    return b.transmittance * saturate(1 - fresnel_dielectric(outside.z, b.eta)) * exp(-b.coat_thickness / inside.z);
}

// What Ashikhmin and Shirley (2000) put in place of `ggx_masking_shadowing`. `cosine` is at the microfacet.
float substrate_visibility(float3 wo, float3 wi, float cosine) { return wi.z / max(cosine * max(wo.z, wi.z), 1e-20); }

// Walter et al.'s (2007) reflection and refraction. A thin wall transmits the mirror image of its reflection.
BsdfValue evaluate_microfacets(Bsdf b, float3 wo, float3 wi) {
    bool transmits = HAS(b, BSDF_REFRACTS | BSDF_THIN) && wi.z < 0;
    bool refracts = HAS(b, BSDF_REFRACTS) && transmits;
    if (wi.z <= 0 && !transmits) return bsdf_value(0, 0);
    float3 h = normalize(refracts ? wo + b.eta * wi : wo + float3(wi.xy, abs(wi.z)));
    // The cosine at `wo` times the change of measure from normals to directions.
    float jacobian = 0.25;
    if (SCENE_HAS(BSDF_REFRACTS) && refracts) {
        h *= sign_not_zero(h.z);
        float cos_o = dot(wo, h), cos_i = dot(wi, h);
        if (cos_o <= 0 || cos_i >= 0) return bsdf_value(0, 0);
        jacobian = cos_o * -cos_i * square(b.eta / (cos_o + b.eta * cos_i));
    }
    float cosine = saturate(dot(wo, h));
    Facet facet = facet_at(b, cosine);
    float density = ggx_distribution(h, b.alpha) * jacobian;
    float visibility = ggx_masking_shadowing(wo, wi, b.alpha);
    if (HAS(b, BSDF_SUBSTRATE)) visibility = substrate_visibility(wo, wi, cosine);
    float3 color = transmits ? facet.transmitted / (refracts ? square(b.eta) : 1) : facet.reflected;
    float chance = transmits ? 1 - facet.reflect_chance : facet.reflect_chance;
    return bsdf_value(color * density * visibility, chance * density * ggx_masking(wo, b.alpha));
}

BsdfValue evaluate_specular(Bsdf b, float3 wo, float3 wi) {
    float3 outside = wi;
    bool is_buried = HAS(b, BSDF_BURIED) && wi.z > 0;
    if (SCENE_HAS(BSDF_BURIED) && is_buried) {
        if (length_squared(float3(wi.xy, 0)) >= square(b.eta)) return bsdf_value(0, 0);
        wo = bend(wo, b.eta);
        wi = bend(wi, b.eta);
    }
    BsdfValue value = evaluate_microfacets(b, wo, wi);
    if (SCENE_HAS(BSDF_BURIED) && is_buried) {
        // Refraction spreads solid angle by this factor.
        float spread = outside.z / (square(b.eta) * wi.z);
        value = bsdf_value(value.f_cos * spread * leave_coat(b, wi, outside), value.pdf * spread);
    }
    return value;
}

// Scatters off the microfacet `h`, which is +z for a mirror.
BsdfSample scatter_specular(Bsdf b, float3 wo, float3 h, float u) {
    float cosine = saturate(dot(wo, h));
    float3 wi = 2 * cosine * h - wo;
    BsdfSample sample = rough_sample(wi, mean_alpha(b.alpha), wi.z > 0);
    if (!is_mirror(b.alpha) && !HAS(b, BSDF_REFRACTS | BSDF_THIN)) return sample;

    Facet facet = facet_at(b, cosine);
    float3 color = facet.reflected;
    float chance = facet.reflect_chance;
    if (HAS(b, BSDF_REFRACTS | BSDF_THIN) && u >= chance) {
        color = facet.transmitted;
        chance = 1 - chance;
        sample.transmits = true;
        sample.wi.z = -wi.z;
        if (HAS(b, BSDF_REFRACTS)) {
            color /= square(b.eta);
            sample.wi = (cosine / b.eta - refracted_cosine(cosine, b.eta)) * h - wo / b.eta;
            sample.pdf = sample.wi.z < 0 ? 1 : 0;
            sample.eta = b.eta;
        }
    }
    if (is_mirror(b.alpha)) {
        sample.is_delta = true;
        sample.weight = color / max(chance, 1e-20);
        sample.pdf *= chance;
    }
    return sample;
}

// Takes a sample of a buried lobe out through the coat. Light that the coat traps is in the diffuse lobe.
BsdfSample surface_from_coat(Bsdf b, BsdfSample sample) {
    float3 inside = sample.wi;
    sample.wi = bend(inside, 1 / b.eta);
    if (refracted_cosine(inside.z, 1 / b.eta) == 0 || inside.z <= 0) sample.pdf = 0;
    else sample.weight *= leave_coat(b, inside, sample.wi);
    return sample;
}

float3 coat_reflectance(Bsdf b, float cosine) {
    return HAS(b, BSDF_CLEARCOAT) ? b.coat : b.coat * fresnel_dielectric(cosine, b.eta);
}

// From the shading frame to the coat's own.
Frame coat_frame(Bsdf b) {
    if (HAS(b, BSDF_COAT_NORMAL)) return frame_around(b.coat_normal);
    Frame same = { float3(1, 0, 0), float3(0, 1, 0), float3(0, 0, 1) };
    return same;
}

BsdfValue evaluate_coat(Bsdf b, float3 wo, float3 wi) {
    wo = coat_frame(b).to_local(wo);
    wi = coat_frame(b).to_local(wi);
    if (wi.z <= 0) return bsdf_value(0, 0);
    float3 h = normalize(wo + wi);
    float density = ggx_distribution(h, b.coat_alpha) / 4;
    float3 f_cos = coat_reflectance(b, dot(wo, h)) * density * ggx_masking_shadowing(wo, wi, b.coat_alpha);
    return bsdf_value(f_cos, density * ggx_masking(wo, b.coat_alpha));
}

// `wo` and `h` are in the coat's frame, and the result is in the shading frame.
BsdfSample scatter_coat(Bsdf b, float3 wo, float3 h) {
    float3 wi = reflect(-wo, h);
    if (is_mirror(b.coat_alpha)) return delta_sample(coat_frame(b).to_world(wi), coat_reflectance(b, wo.z), 1);
    return rough_sample(coat_frame(b).to_world(wi), mean_alpha(b.coat_alpha), wi.z > 0);
}

// Samples the coat or the specular lobe, with one copy of the code that they share.
BsdfSample sample_glossy(Bsdf b, float3 wo, bool is_coat, float u_side, float2 u) {
    float2 alpha = is_coat ? b.coat_alpha : b.alpha;
    if (SCENE_HAS(BSDF_COAT) && is_coat) wo = coat_frame(b).to_local(wo);
    else if (HAS(b, BSDF_BURIED)) wo = bend(wo, b.eta);
    float3 h = is_mirror(alpha) ? float3(0, 0, 1) : sample_ggx(wo, alpha, u);
    if (SCENE_HAS(BSDF_COAT) && is_coat) return scatter_coat(b, wo, h);
    BsdfSample sample = scatter_specular(b, wo, h, u_side);
    if (HAS(b, BSDF_BURIED)) sample = surface_from_coat(b, sample);
    return sample;
}
