// glTF's metallic-roughness model, with the ior, specular, transmission, clearcoat and sheen extensions.
// Each layer dims those under it by its own albedo towards the viewer, so the stack never gains energy.
#pragma once
#include "gpu/StandardMaterial.hlsl"
#include "lib/material/pbrt.hlsl"

StructuredBuffer<StandardMaterial> standard_materials;

// The material with its textures multiplied in.
StandardMaterial standard_at(MaterialPoint m) {
    StandardMaterial material = standard_materials[m.entry.index];
    material.base_color = saturate(material.base_color * m.texels[SLOT_COLOR]);
    material.metallic = saturate(material.metallic * m.texels[SLOT_METALLIC].x);
    material.roughness = saturate(material.roughness * m.texels[SLOT_ROUGHNESS_U].x);
    material.occlusion = saturate(material.occlusion * m.texels[SLOT_OCCLUSION].x);
    material.specular = saturate(material.specular * m.texels[SLOT_SPECULAR].x);
    material.specular_color = max(material.specular_color * m.texels[SLOT_SPECULAR_COLOR], 0);
    material.transmission = saturate(material.transmission * m.texels[SLOT_TRANSMITTANCE].x);
    material.clearcoat = saturate(material.clearcoat * m.texels[SLOT_THICKNESS].x);
    material.clearcoat_roughness = saturate(material.clearcoat_roughness * m.texels[SLOT_COAT_ROUGHNESS_U].x);
    material.sheen_color = saturate(material.sheen_color * m.texels[SLOT_LAYER_COLOR]);
    material.sheen_roughness = saturate(material.sheen_roughness * m.texels[SLOT_SHEEN_ROUGHNESS].x);
    return material;
}

float3 dielectric_f0(StandardMaterial material) {
    return min(normal_reflectance(material.ior) * material.specular_color, 1) * material.specular;
}

// Adds the layers over the base, and returns what they let through.
float build_standard_layers(inout Bsdf b, StandardMaterial material, float3 wo) {
    float through = 1;
    if (HAS(b, BSDF_CLEARCOAT)) {
        b.coat = material.clearcoat * fresnel_schlick(coat_frame(b).to_local(wo).z, CLEARCOAT_F0, 1.0);
        b.coat_alpha = opaque_alpha(material.clearcoat_roughness);
        through -= b.coat.x;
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

void build_standard(inout Bsdf b, MaterialPoint m, float3 wo) {
    StandardMaterial material = standard_at(m);
    float through = build_standard_layers(b, material, wo);
    float3 f0 = dielectric_f0(material);
    b.specular = through * lerp(f0, material.base_color, material.metallic);
    b.grazing = through * lerp(material.specular, 1, material.metallic);
    b.alpha = opaque_alpha(material.roughness);
    b.dielectric_schlick = float2(max_component(f0), material.specular);

    float3 body = through * (1 - material.metallic) * material.base_color;
    b.diffuse = body * saturate(1 - dot(b.dielectric_schlick, schlick_albedo_terms(wo.z, b.alpha.x)));
    if (HAS(b, BSDF_REFRACTS | BSDF_THIN)) {
        b.diffuse *= 1 - material.transmission;
        b.transmittance = body * material.transmission;
        b.eta = eta_seen(b, material.ior);
        if (material.transmission > 0 && square(material.roughness) < MIN_ALPHA) b.alpha = 0;
        // The back of an opaque part of a solid reflects as its front does.
        if (material.transmission == 0) b.eta = max(b.eta, 1 / b.eta);
    }
}
