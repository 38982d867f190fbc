// Finds the `Appearance` that has a material's diffuse and specular albedos, as one viewer sees them.
#pragma once
#include "lib/bsdf.hlsl"
#include "lib/material/appearance.hlsl"

// The cosine at which Schlick's term takes its mean over a lobe. Other Fresnel terms are near their mean there too.
float effective_cosine(float2 terms) { return 1 - pow(max(terms.y / (terms.x + terms.y), 1e-10), 0.2); }

// The mean of `diffuse_shape`, weighted by the cosine.
float mean_diffuse_shape(Bsdf b, float3 wo) {
    if (HAS(b, BSDF_OREN_NAYAR)) {
        float angle = acos(min(wo.z, 1)), sine = sin(angle);
        float projected = sine * (angle - sine * wo.z) + 2 * sine / (3 * wo.z) * (1 - sine * sine * sine);
        return 1 + b.oren_nayar_ratio * projected / PI;
    }
    // Two-point Gauss quadrature for the weight `2 cos`.
    return 0.3639 * diffuse_shape(b, wo, float3(0, 0, 0.3551)) + 0.6361 * diffuse_shape(b, wo, float3(0, 0, 0.8449));
}

// As `estimate_albedos`, with the tables.
LobeAlbedos accurate_albedos(Bsdf b, float3 wo) {
    LobeAlbedos albedos = estimate_albedos(b, wo);
    albedos.diffuse = b.diffuse * mean_diffuse_shape(b, wo);
    if (HAS(b, BSDF_SPECULAR)) {
        float alpha = mean_alpha(b.alpha);
        float3 viewer = HAS(b, BSDF_BURIED) ? bend(wo, b.eta) : wo;
        float2 terms = schlick_albedo_terms(viewer.z, alpha);
        if (HAS(b, BSDF_SUBSTRATE)) terms = substrate_albedo_terms(wo.z, alpha);
        Facet facet = facet_at(b, effective_cosine(terms));
        albedos.reflected = facet.reflected * (terms.x + terms.y);
        albedos.transmitted = facet.transmitted;
        if (HAS(b, BSDF_DIELECTRIC) && abs(b.eta - PLASTIC_ETA) < 1e-3) {
            albedos.reflected = b.specular * plastic_albedo(wo.z, alpha);
        }
        if (HAS(b, BSDF_BURIED)) albedos.reflected = facet.reflected * b.buried_albedo;
    }
    if (HAS(b, BSDF_COAT)) {
        float2 terms = schlick_albedo_terms(wo.z, mean_alpha(b.coat_alpha));
        albedos.coat = coat_reflectance(b, effective_cosine(terms)) * (terms.x + terms.y);
    }
    return albedos;
}

// Sets the specular strength and the base colour, given the rest. `dielectric` is the albedo of the uncoloured
// reflection, and `total` that of everything under the clearcoat.
void fit_albedos(inout Appearance a, float cosine, float dielectric, float3 total) {
    float2 terms = schlick_albedo_terms(cosine, opaque_alpha(a.roughness));
    float of_glass = CLEARCOAT_F0 * terms.x + terms.y;
    if (dielectric < of_glass) a.specular = CLEARCOAT_F0 * dielectric / of_glass;
    else a.specular = saturate((dielectric - terms.y) / max(terms.x, 1e-6));
    dielectric = a.specular * terms.x + dielectric_f90(a.specular) * terms.y;
    // The albedo is quadratic in the base colour, since a metal's gain grows with it.
    float gain = metal_gain(1, terms).x - 1;
    float3 rest = max(total - lerp(dielectric, terms.y, a.metallic), 0);
    float slope = lerp(1 - dielectric, terms.x + gain * terms.y, a.metallic), curve = a.metallic * gain * terms.x;
    a.base_color = saturate(2 * rest / max(slope + sqrt(square(slope) + 4 * curve * rest), 1e-6));
}

// Gives the appearance the shape of a lobe with these widths along the axes of `frame`.
void fit_widths(inout Appearance a, Frame frame, float2 alpha) {
    a.roughness = sqrt(saturate(mean_alpha(alpha)));
    if (SCENE_HAS(BSDF_ANISOTROPIC) && alpha.x != alpha.y) {
        a.anisotropy = abs(log2(max(alpha.x, MIN_ALPHA) / max(alpha.y, MIN_ALPHA)));
        a.tangent = alpha.x > alpha.y ? frame.x : frame.y;
    }
}

// Any material that sets the shared lobes.
void fit_lobes(inout Appearance a, Bsdf b, float3 wo) {
    if (!HAS(b, BSDF_SPECULAR | BSDF_DIFFUSE_TRANSMISSION | BSDF_PASS_THROUGH)) {
        a.base_color = saturate(b.tint * b.diffuse * mean_diffuse_shape(b, wo));
        return;
    }
    LobeAlbedos albedos = accurate_albedos(b, wo);
    float3 total = albedos.total(), reflected = albedos.reflected + albedos.coat;
    float3 seen_through = albedos.transmitted + albedos.pass_through;
    float2 alpha = b.alpha;
    if (HAS(b, BSDF_BURIED)) {
        // Refraction widens the lobe, and the coat becomes the clearcoat.
        alpha *= b.eta;
        a.metallic = saturate(average(albedos.reflected) / max(average(albedos.reflected + albedos.diffuse), 1e-6));
        a.clearcoat_roughness = sqrt(saturate(mean_alpha(b.coat_alpha)));
        float fresnel = fresnel_schlick(wo.z, CLEARCOAT_F0, 1.0);
        a.clearcoat = saturate(albedos.coat.x / fresnel);
        // Fit the base under the clearcoat that the G-buffer can hold.
        set_layer_bits(a, appearance_layer_bits(a));
        total = (total - a.clearcoat * fresnel) / max(1 - a.clearcoat * fresnel, 1e-6);
        reflected = 0;
    } else if (HAS(b, BSDF_SPECULAR) && all(total == reflected) && !HAS(b, BSDF_DIELECTRIC)) {
        a.metallic = 1;
    } else if (HAS(b, BSDF_COAT) && average(albedos.coat) > average(albedos.reflected + albedos.transmitted)) {
        alpha = b.coat_alpha;
    }
    if (HAS(b, BSDF_SPECULAR)) fit_widths(a, b.frame, alpha);
    // Rough refraction through a sheet that also scatters diffusely shows no image.
    float diffuse = average(albedos.diffuse), behind = average(albedos.diffuse_transmission);
    float clear = average(seen_through);
    if (HAS(b, BSDF_DIFFUSE_TRANSMISSION)) {
        a.translucency = (behind + clear) / max(diffuse + behind + clear, 1e-6);
    } else if (HAS(b, BSDF_REFRACTS | BSDF_THIN | BSDF_PASS_THROUGH)) {
        a.transmission = diffuse > 0 ? clear / (diffuse + clear) : 1;
        if (HAS(b, BSDF_REFRACTS)) a.ior = b.flags & BSDF_FROM_BEHIND ? 1 / b.eta : b.eta;
    }
    fit_albedos(a, wo.z, min_component(b.tint * reflected), b.tint * total);
}
