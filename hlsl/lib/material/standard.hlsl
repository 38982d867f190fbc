// glTF's metallic-roughness model, with the ior, specular, transmission, clearcoat and sheen extensions.
// Each layer dims those under it by its own albedo towards the viewer, so the stack never gains energy, and rough
// lobes get back the light that scatters more than once, so it loses none.
#pragma once
#include "gpu/StandardMaterial.hlsl"
#include "lib/material/fit.hlsl"
#include "lib/material/pbrt.hlsl"

// Schlick's term reflects all grazing light however near the two indices are. Within this of a match it is faded out.
static const float NEARLY_MATCHED_INDICES = 0.2;

// White, rough and not metallic, as in glTF.
StandardMaterial default_standard() {
    StandardMaterial material = (StandardMaterial)0;
    material.base_color = material.specular_color = 1;
    material.roughness = material.occlusion = material.specular = 1;
    material.ior = 1.5;
    return material;
}

// Takes a volume's index against that of the one around it.
void immerse(inout StandardMaterial material, MaterialPoint m) {
    material.ior = relative_index(m, material.ior);
    float strength = saturate((max(material.ior, 1 / material.ior) - 1) / NEARLY_MATCHED_INDICES);
    material.specular *= strength;
    material.specular_color /= max(strength, MATCHED_INDICES);
    if (m.is_seam) material.base_color = lerp(material.base_color, 1, material.transmission * (1 - material.metallic));
}

// Brings the parameters at a point within their ranges, and makes the index a relative one.
StandardMaterial settled(StandardMaterial material, MaterialPoint m) {
    material.base_color = saturate(material.base_color);
    material.metallic = saturate(material.metallic);
    material.roughness = saturate(material.roughness);
    material.occlusion = saturate(material.occlusion);
    material.specular = saturate(material.specular);
    material.specular_color = max(material.specular_color, 0);
    material.transmission = saturate(material.transmission);
    material.clearcoat = saturate(material.clearcoat);
    material.clearcoat_roughness = saturate(material.clearcoat_roughness);
    material.sheen_color = saturate(material.sheen_color);
    material.sheen_roughness = saturate(material.sheen_roughness);
    if (HAS(m.entry, BSDF_REFRACTS)) immerse(material, m);
    return material;
}

float3 dielectric_f0(StandardMaterial material) {
    return min(normal_reflectance(material.ior) * material.specular_color, 1) * material.specular;
}

// Adds the layers over the base, and returns what they let through.
float build_standard_layers(inout Bsdf b, StandardMaterial material, float3 wo) {
    float through = 1;
    if (HAS(b, BSDF_CLEARCOAT)) {
        float cosine = coat_frame(b).to_local(wo).z;
        float albedo = material.clearcoat * fresnel_schlick(cosine, CLEARCOAT_F0, 1.0);
        b.coat_alpha = opaque_alpha(material.clearcoat_roughness);
        b.coat = albedo / dot(schlick_albedo_terms(cosine, b.coat_alpha.x), 1);
        through -= albedo;
    }
    if (HAS(b, BSDF_SHEEN)) {
        b.sheen_alpha = max(square(material.sheen_roughness), MIN_SHEEN_ALPHA);
        // The fit to the fibres' shadowing lets the albedo pass 1 at grazing angles.
        float albedo = sheen_albedo(wo.z, b.sheen_alpha);
        b.sheen = through * material.sheen_color / max(albedo, 1);
        through *= 1 - max_component(material.sheen_color) * min(albedo, 1);
    }
    return through;
}

// How the dielectric's surface divides the light, and the factors on its two GGX lobes that make the parts add up to 1.
struct DielectricSplit {
    float reflected;
    float reflection_gain, transmission_gain;
};

// An opaque or thin wall. Whatever its reflection loses goes to the body.
DielectricSplit split_at_wall(Bsdf b, float2 terms) {
    float reflected = dot(b.dielectric_schlick, terms);
    DielectricSplit split = { reflected, 1, (1 - reflected) / max(terms.x + terms.y - reflected, 1e-4) };
    return split;
}

// The boundary of a solid, which may reflect totally.
DielectricSplit split_at_boundary(Bsdf b, StandardMaterial material, float3 wo) {
    float cosine = b.eta < 1 ? refracted_cosine(wo.z, b.eta) : wo.z;
    DielectricSplit split = { 1, 1, 1 };
    if (cosine > 0) split.reflected = fresnel_schlick(cosine, b.dielectric_schlick.x, b.dielectric_schlick.y);
    if (!is_mirror(b.alpha) && material.refraction_table != NONE) {
        float4 albedos = refraction_albedos(material.refraction_table, wo.z, b.alpha.x, b.eta);
        float2 once = lerp(albedos.zw, albedos.xy, material.specular);
        split.reflection_gain = split.transmission_gain = 1 / (once.x + once.y);
        split.reflected = once.x * split.reflection_gain;
    }
    return split;
}

// The specular lobe of the base: Schlick's two colours for each of its parts, and its `schlick_albedo_terms`.
struct BaseSpecular {
    float3 dielectric_f0, dielectric_f90, metal_f0, metal_f90;
    float2 terms;
};

// That of the plain model.
BaseSpecular base_specular(StandardMaterial material, float3 wo) {
    float2 terms = schlick_albedo_terms(wo.z, opaque_alpha(material.roughness));
    BaseSpecular base = { dielectric_f0(material), material.specular.xxx, material.base_color, float3(1, 1, 1), terms };
    return base;
}

// Sets the lobes from `settled` parameters. Returns the diffuse albedo that a white base colour would give.
float build_standard(inout Bsdf b, StandardMaterial material, BaseSpecular base, float3 wo) {
    float through = build_standard_layers(b, material, wo);
    b.dielectric_schlick = float2(max_component(base.dielectric_f0), max_component(base.dielectric_f90));
    b.alpha = opaque_alpha(material.roughness);
    float2 terms = base.terms;
    DielectricSplit split = split_at_wall(b, terms);

    bool transmits = HAS(b, BSDF_REFRACTS | BSDF_THIN) && material.transmission > 0 && material.metallic < 1;
    // Between matched indices the microfacets bend nothing.
    bool is_matched = HAS(b, BSDF_REFRACTS) && material.ior == 1;
    if (transmits && (square(material.roughness) < MIN_ALPHA || is_matched)) {
        b.alpha = 0;
        split.transmission_gain = 1;
    }
    if (HAS(b, BSDF_REFRACTS)) {
        // The back of an opaque part of a solid reflects as its front does.
        b.eta = transmits ? eta_seen(b, material.ior) : max(material.ior, 1 / material.ior);
        if (transmits) split = split_at_boundary(b, material, wo);
    }

    float3 metal = through * material.metallic * metal_gain(base.metal_f0, terms);
    float dielectric = through * (1 - material.metallic);
    b.specular = dielectric * split.reflection_gain * base.dielectric_f0 + metal * base.metal_f0;
    b.grazing = dielectric * split.reflection_gain * base.dielectric_f90 + metal * base.metal_f90;
    b.total_reflection = dielectric * split.reflection_gain + average(metal * base.metal_f0);
    float diffuse = dielectric * saturate(1 - split.reflected);
    if (HAS(b, BSDF_REFRACTS | BSDF_THIN)) {
        diffuse *= 1 - material.transmission;
        b.transmittance = dielectric * material.base_color * material.transmission * split.transmission_gain;
    }
    b.diffuse = diffuse * material.base_color;
    return diffuse;
}

// The same, for the plain model.
void build_standard(inout Bsdf b, StandardMaterial material, float3 wo) {
    build_standard(b, material, base_specular(material, wo), wo);
}

// Sets the appearance from the same parameters.
void fit_standard(inout Appearance a, Bsdf b, StandardMaterial material, float3 wo) {
    a.base_color = material.base_color;
    a.metallic = material.metallic;
    a.roughness = material.roughness;
    a.specular = min_component(dielectric_f0(material));
    a.occlusion = material.occlusion;
    a.transmission = material.transmission;
    a.ior = HAS(b, BSDF_REFRACTS) ? material.ior : 1;
    a.clearcoat = material.clearcoat;
    a.clearcoat_roughness = material.clearcoat_roughness;
    if (HAS(b, BSDF_SHEEN | BSDF_UNUSUAL_SPECULAR | BSDF_TINTED)) {
        float2 terms = schlick_albedo_terms(wo.z, opaque_alpha(a.roughness));
        float3 body = a.base_color * (1 - a.metallic) * saturate(1 - dot(b.dielectric_schlick, terms));
        float3 metal = metal_gain(a.base_color, terms) * (a.base_color * terms.x + terms.y);
        float3 base = body + lerp(dielectric_f0(material) * terms.x + material.specular * terms.y, metal, a.metallic);
        float fibres = HAS(b, BSDF_SHEEN) ? min(sheen_albedo(wo.z, b.sheen_alpha), 1) : 0;
        float through = 1 - max_component(material.sheen_color) * fibres;
        float dielectric = average(dielectric_f0(material)) * terms.x + material.specular * terms.y;
        fit_albedos(a, wo.z, through * dielectric, b.tint * (through * base + fibres * material.sheen_color));
    }
}
