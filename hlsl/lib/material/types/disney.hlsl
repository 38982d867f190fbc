// Burley's (2012, 2015) principled material, with the choices that pbrt-v3 makes.
#pragma once
#include "gpu/DisneyMaterial.hlsl"
#include "lib/bsdf.hlsl"

// The clearcoat's width at no gloss and at full gloss, and the fixed one that it is masked by.
static const float DISNEY_SATIN_ALPHA = 0.1, DISNEY_GLOSS_ALPHA = 0.001, DISNEY_COAT_MASKING_ALPHA = 0.25;
// How much of the aspect ratio `anisotropic` can take.
static const float DISNEY_MOST_ANISOTROPY = 0.9;
// Brings the albedo of the flattened lobe near that of the diffuse one.
static const float DISNEY_FLAT_GAIN = 1.25;
// No highlight is sampled as if it were weaker than this.
static const float DISNEY_LEAST_HIGHLIGHT = 0.1;

// The index beyond the surface over that on the viewer's side.
float disney_eta(DisneyMaterial material) { return material.is_behind ? 1 / material.eta : material.eta; }

// Notes the side, and brings the parameters within their ranges.
template <> DisneyMaterial material_seen_from(DisneyMaterial material, bool is_behind) {
    material.is_behind = is_behind;
    material.color = max(material.color, 0);
    material.metallic = saturate(material.metallic);
    material.anisotropic = saturate(material.anisotropic);
    material.clearcoat = max(material.clearcoat, 0);
    material.transmission = saturate(material.transmission);
    material.diffuse_transmission = material.is_thin ? saturate(material.diffuse_transmission / 2) : 0;
    // Refraction between matched indices has no density.
    if (abs(material.eta - 1) < 1e-3 || material.eta <= 0) material.eta = 1.001;
    return material;
}

// A sheet has air on both sides.
template <> float material_eta(DisneyMaterial material) { return material.is_thin ? 1 : disney_eta(material); }

// GGX's widths for one of the material's roughnesses.
float2 disney_alpha(DisneyMaterial material, float roughness) {
    float aspect = sqrt(1 - DISNEY_MOST_ANISOTROPY * material.anisotropic);
    return max(square(roughness) * float2(1 / aspect, aspect), MIN_ALPHA);
}

// A sheet blurs what it transmits by Burley's fit to its two boundaries.
float2 disney_refraction_alpha(DisneyMaterial material) {
    return disney_alpha(material, material.roughness * (material.is_thin ? 0.65 * material.eta - 0.35 : 1));
}

// The clearcoat's width.
float disney_coat_alpha(DisneyMaterial material) {
    return lerp(DISNEY_SATIN_ALPHA, DISNEY_GLOSS_ALPHA, saturate(material.clearcoat_gloss));
}

// The base colour's hue at a luminance of 1, blended in by `tint`.
float3 disney_hue(DisneyMaterial material, float tint) {
    return luminance(material.color) > 0 ? lerp(1, material.color / luminance(material.color), tint) : 1;
}

// What a microfacet reflects. From behind, pbrt's metal reflects everything, and its dielectric may do so too.
float3 disney_fresnel(DisneyMaterial material, float cosine) {
    float3 dielectric_f0 = normal_reflectance(material.eta) * disney_hue(material, material.specular_tint);
    float3 metal = fresnel_schlick(cosine, lerp(dielectric_f0, material.color, material.metallic), 1.0);
    if (material.is_behind) metal = 1;
    return lerp(fresnel_dielectric(cosine, disney_eta(material)), metal, material.metallic);
}

// Berry's distribution of normals, whose tails are longer than GGX's.
float berry_distribution(float3 h, float alpha) {
    return (square(alpha) - 1) / (PI * log(square(alpha)) * (dot(h.xy, h.xy) + square(alpha * h.z)));
}

// The diffuse lobe, its retro-reflection and the sheen. `cosine` is between `wi` and the half vector.
float3 disney_diffuse(DisneyMaterial material, float3 wo, float3 wi, float cosine) {
    float2 grazing = fifth_power(saturate(1 - float2(wo.z, wi.z)));
    float shape = (1 - grazing.x / 2) * (1 - grazing.y / 2);
    float backscatter = material.roughness * square(cosine);
    if (material.is_thin) {
        float2 rims = lerp(1, backscatter, grazing);
        float flat = DISNEY_FLAT_GAIN * (rims.x * rims.y * (1 / (wo.z + wi.z) - 0.5) + 0.5);
        shape = lerp(shape, flat, material.flatness) * (1 - material.diffuse_transmission);
    }
    shape += 2 * backscatter * (grazing.x + grazing.y + grazing.x * grazing.y * (2 * backscatter - 1));
    float3 sheen = max(material.sheen, 0) * disney_hue(material, material.sheen_tint) * fifth_power(1 - cosine);
    return (1 - material.metallic) * (1 - material.transmission) * (material.color * INV_PI * shape + sheen);
}

// The microfacet that refracts `wo` into `wi`, and in w the change of measure, which is 0 if there is none.
float4 disney_refracting_facet(DisneyMaterial material, float3 wo, float3 wi) {
    float eta = disney_eta(material);
    float3 h = normalize(wo + eta * wi);
    h *= sign_not_zero(h.z);
    float cos_o = dot(wo, h), cos_i = dot(wi, h);
    return float4(h, cos_o > 0 && cos_i < 0 ? cos_o * -cos_i * square(eta / (cos_o + eta * cos_i)) : 0);
}

// The sum of the lobes.
float3 material_evaluate(DisneyMaterial material, float3 wo, float3 wi) {
    if (wi.z < 0) {
        float4 facet = disney_refracting_facet(material, wo, wi);
        float2 alpha = disney_refraction_alpha(material);
        float masking = ggx_masking(wo, alpha) * ggx_masking(-wi, alpha);
        if (material.is_thin) masking = ggx_masking_shadowing(wo, wi, alpha) / -wi.z;
        float eta = disney_eta(material), passed = 1 - fresnel_dielectric(dot(wo, facet.xyz), eta);
        float refracted = passed * ggx_distribution(facet.xyz, alpha) * masking * facet.w / square(eta);
        return material.transmission * sqrt(material.color) * refracted
                + material.diffuse_transmission * material.color * INV_PI;
    }
    float3 h = normalize(wo + wi);
    float cosine = saturate(dot(wi, h));
    float2 alpha = disney_alpha(material, material.roughness);
    float specular = ggx_distribution(h, alpha) * ggx_masking(wo, alpha) * ggx_masking(wi, alpha) / 4;
    float coat_masking = ggx_masking(wo, DISNEY_COAT_MASKING_ALPHA) * ggx_masking(wi, DISNEY_COAT_MASKING_ALPHA) / 4;
    float coat = material.clearcoat / 4 * berry_distribution(h, disney_coat_alpha(material)) * coat_masking;
    return disney_diffuse(material, wo, wi, cosine) + disney_fresnel(material, cosine) * specular
            + coat * fresnel_schlick(cosine, CLEARCOAT_F0, 1.0);
}

// How often each lobe is sampled.
struct DisneyChances {
    float diffuse, behind, specular, coat, refracted;
};

// They follow rough estimates of the albedos.
DisneyChances disney_chances(DisneyMaterial material, float3 wo) {
    float brightness = average(material.color), dielectric = (1 - material.metallic) * (1 - material.transmission);
    float diffuse = dielectric * (brightness + DISNEY_LEAST_HIGHLIGHT * max(material.sheen, 0));
    float behind = material.diffuse_transmission * brightness;
    float specular = max(average(disney_fresnel(material, wo.z)), DISNEY_LEAST_HIGHLIGHT);
    float coat = material.clearcoat / 4 * max(fresnel_schlick(wo.z, CLEARCOAT_F0, 1.0), DISNEY_LEAST_HIGHLIGHT);
    float passed = max(1 - fresnel_dielectric(wo.z, disney_eta(material)), DISNEY_LEAST_HIGHLIGHT);
    float refracted = material.transmission * sqrt(brightness) * passed;
    float total = diffuse + behind + specular + coat + refracted;
    DisneyChances chances = { diffuse / total, behind / total, specular / total, coat / total, refracted / total };
    return chances;
}

// A direction from one lobe.
float3 material_sample(DisneyMaterial material, float3 wo, float3 u) {
    DisneyChances chances = disney_chances(material, wo);
    float choice = u.z;
    if (takes(choice, chances.diffuse)) return sample_cosine_hemisphere(u.xy);
    if (takes(choice, chances.behind)) return -sample_cosine_hemisphere(u.xy);
    if (takes(choice, chances.refracted)) {
        float3 wi = refract(-wo, sample_ggx(wo, disney_refraction_alpha(material), u.xy), 1 / disney_eta(material));
        return wi.z < 0 ? wi : 0;
    }
    float3 h = sample_ggx(wo, disney_alpha(material, material.roughness), u.xy);
    if (takes(choice, chances.coat)) {
        float narrow = square(disney_coat_alpha(material));
        float sine_squared = saturate((pow(narrow, 1 - u.x) - narrow) / (1 - narrow));
        h = float3(sqrt(sine_squared) * unit_circle(TWO_PI * u.y), sqrt(1 - sine_squared));
    }
    float3 wi = reflect(-wo, h);
    return wi.z > 0 ? wi : 0;
}

// The density of those directions.
float material_density(DisneyMaterial material, float3 wo, float3 wi) {
    DisneyChances chances = disney_chances(material, wo);
    if (wi.z < 0) {
        float4 facet = disney_refracting_facet(material, wo, wi);
        float2 alpha = disney_refraction_alpha(material);
        return chances.behind * -wi.z * INV_PI
                + chances.refracted * ggx_distribution(facet.xyz, alpha) * ggx_masking(wo, alpha) * facet.w;
    }
    float3 h = normalize(wo + wi);
    float2 alpha = disney_alpha(material, material.roughness);
    return chances.diffuse * wi.z * INV_PI + chances.specular * ggx_distribution(h, alpha) * ggx_masking(wo, alpha) / 4
            + chances.coat * berry_distribution(h, disney_coat_alpha(material)) * h.z / (4 * dot(wo, h));
}
