// Maps pbrt's single-layer materials onto the lobes. Which lobes each has is already in `b.flags`.
#pragma once
#include "gpu/ConductorMaterial.hlsl"
#include "gpu/DielectricMaterial.hlsl"
#include "gpu/DiffuseMaterial.hlsl"
#include "gpu/DiffuseTransmissionMaterial.hlsl"
#include "gpu/FourierMaterial.hlsl"
#include "gpu/MirrorMaterial.hlsl"
#include "gpu/PlasticMaterial.hlsl"
#include "gpu/RoughnessRemaps.hlsl"
#include "gpu/TranslucentMaterial.hlsl"
#include "gpu/UberMaterial.hlsl"
#include "lib/bsdf.hlsl"
#include "lib/material/point.hlsl"

StructuredBuffer<DiffuseMaterial> diffuse_materials;
StructuredBuffer<DiffuseTransmissionMaterial> diffuse_transmission_materials;
StructuredBuffer<MirrorMaterial> mirror_materials;
StructuredBuffer<ConductorMaterial> conductor_materials;
StructuredBuffer<DielectricMaterial> dielectric_materials;
StructuredBuffer<PlasticMaterial> plastic_materials;
StructuredBuffer<UberMaterial> uber_materials;
StructuredBuffer<TranslucentMaterial> translucent_materials;
StructuredBuffer<FourierMaterial> fourier_materials;

// GGX widths. pbrt-v3 has no mirrors among its microfacet lobes.
float2 remapped_alpha(MaterialPoint m, GpuRoughness roughness, float2 texels) {
    float2 alpha = max(roughness.values * texels, 0);
    if (roughness.remap == REMAP_SQUARE_ROOT) alpha = sqrt(alpha);
    if (roughness.remap == REMAP_PBRT_V3) {
        float2 x = log(max(alpha, 1e-3));
        alpha = 1.62142 + x * (0.819955 + x * (0.1734 + x * (0.0171201 + x * 0.000640711)));
    }
    if (HAS(m.entry, BSDF_PBRT_V3 | BSDF_SUBSTRATE)) return max(alpha, MIN_ALPHA);
    return alpha_or_mirror(alpha);
}

float2 roughness_texels(MaterialPoint m) { return float2(m.texels[SLOT_ROUGHNESS_U].x, m.texels[SLOT_ROUGHNESS_V].x); }
float2 alpha_of(MaterialPoint m, GpuRoughness roughness) { return remapped_alpha(m, roughness, roughness_texels(m)); }

// From the index behind the surface over that in front, to the one that the viewer meets.
float eta_seen(Bsdf b, float eta) {
    if (!(eta > 0)) return 1;
    return b.flags & BSDF_FROM_BEHIND ? 1 / eta : eta;
}

void build_diffuse(inout Bsdf b, MaterialPoint m) {
    DiffuseMaterial material = diffuse_materials[m.entry.index];
    b.diffuse = reflectance_of(m, material.reflectance, m.texels[SLOT_COLOR]);
    if (HAS(b, BSDF_OREN_NAYAR)) {
        float variance = square(radians(clamp(material.sigma * m.texels[SLOT_ROUGHNESS_U].x, 0, 90)));
        float a = 1 - variance / (2 * (variance + 0.33));
        b.diffuse *= a;
        b.shape = 0.45 * variance / (variance + 0.09) / a;
    }
}

void build_diffuse_transmission(inout Bsdf b, MaterialPoint m) {
    DiffuseTransmissionMaterial material = diffuse_transmission_materials[m.entry.index];
    b.diffuse = reflectance_of(m, material.reflectance, m.texels[SLOT_COLOR]);
    b.diffuse_transmission = reflectance_of(m, material.transmittance, m.texels[SLOT_TRANSMITTANCE]);
}

// Schlick's term is constant when it starts at 1, so the colour goes in the tint.
void build_mirror(inout Bsdf b, MaterialPoint m) {
    b.specular = b.grazing = 1;
    b.tint *= reflectance_of(m, mirror_materials[m.entry.index].reflectance, m.texels[SLOT_SPECULAR_COLOR]);
}

void set_metal(inout Bsdf b, MaterialPoint m, ConductorMaterial metal) {
    b.specular = max(metal.eta * m.texels[SLOT_COLOR], 0);
    b.extinction = max(metal.k * m.texels[SLOT_SPECULAR_COLOR], 0);
    if (metal.k_is_reflectance) {
        float3 reflectance = min(b.extinction, 0.9999);
        b.extinction = 2 * sqrt(reflectance / (1 - reflectance));
    }
    b.alpha = alpha_of(m, metal.roughness);
}

void build_dielectric(inout Bsdf b, MaterialPoint m) {
    DielectricMaterial material = dielectric_materials[m.entry.index];
    b.specular = reflectance_of(m, material.reflectance, m.texels[SLOT_SPECULAR_COLOR]);
    b.transmittance = reflectance_of(m, material.transmittance, m.texels[SLOT_TRANSMITTANCE]);
    if (m.is_seam) b.transmittance = 1;
    float eta = relative_index(m, material.eta * m.texels[SLOT_ETA].x);
    b.eta = HAS(b, BSDF_THIN) && eta > 0 ? eta : eta_seen(b, eta);
    // With matched indices the microfacets bend nothing.
    bool is_smooth = all(material.roughness.values * roughness_texels(m) == 0) || abs(b.eta - 1) < 1e-4;
    b.alpha = is_smooth ? 0 : alpha_of(m, material.roughness);
}

// pbrt-v3's plastic and substrate.
void build_plastic(inout Bsdf b, MaterialPoint m, float3 wo) {
    PlasticMaterial material = plastic_materials[m.entry.index];
    b.diffuse = reflectance_of(m, material.kd, m.texels[SLOT_COLOR]);
    b.specular = reflectance_of(m, material.ks, m.texels[SLOT_SPECULAR_COLOR]);
    b.alpha = alpha_of(m, material.roughness);
    b.eta = eta_seen(b, PLASTIC_ETA);
    if (HAS(b, BSDF_SUBSTRATE)) {
        b.diffuse *= 28.0 / 23 * max(1 - b.specular, 0) * substrate_transmittance(wo.z);
        b.grazing = any(b.diffuse + b.specular > 0) ? 1 : 0;
    }
}

// Its rough reflection moves to the coat's lobe when the specular one is needed for smooth reflection and refraction.
void build_uber(inout Bsdf b, MaterialPoint m) {
    UberMaterial material = uber_materials[m.entry.index];
    float3 opacity = reflectance_of(m, material.opacity, m.texels[SLOT_LAYER_COLOR]);
    b.pass_through = max(1 - opacity, 0);
    b.diffuse = opacity * reflectance_of(m, material.kd, m.texels[SLOT_COLOR]);
    b.specular = opacity * reflectance_of(m, material.ks, m.texels[SLOT_SPECULAR_COLOR]);
    b.alpha = alpha_of(m, material.roughness);
    b.eta = eta_seen(b, relative_index(m, material.eta * m.texels[SLOT_ETA].x));
    if (HAS(b, BSDF_COAT)) {
        b.coat = b.specular;
        b.coat_alpha = b.alpha;
        b.specular = opacity * reflectance_of(m, material.kr, m.texels[SLOT_REFLECTANCE]);
        b.transmittance = opacity * reflectance_of(m, material.kt, m.texels[SLOT_TRANSMITTANCE]);
        b.alpha = 0;
    }
}

void build_translucent(inout Bsdf b, MaterialPoint m) {
    TranslucentMaterial material = translucent_materials[m.entry.index];
    float3 kd = reflectance_of(m, material.kd, m.texels[SLOT_COLOR]);
    float3 ks = reflectance_of(m, material.ks, m.texels[SLOT_SPECULAR_COLOR]);
    float3 reflected = reflectance_of(m, material.reflected, m.texels[SLOT_REFLECTANCE]);
    float3 transmitted = reflectance_of(m, material.transmitted, m.texels[SLOT_TRANSMITTANCE]);
    b.diffuse = reflected * kd;
    b.diffuse_transmission = transmitted * kd;
    b.specular = reflected * ks;
    b.transmittance = transmitted * ks;
    b.alpha = alpha_of(m, material.roughness);
    b.eta = eta_seen(b, 1 / PLASTIC_ETA);
}

// The diffuse colour and the width only describe the table, for those who ask for its albedo or its roughness.
void build_fourier(inout Bsdf b, MaterialPoint m, float3 wo) {
    FourierMaterial material = fourier_materials[m.entry.index];
    FourierTable table = fourier_table(material.table);
    b.table = material.table;
    b.shape = fourier_position(table, -fourier_sign(b) * wo.z);
    b.diffuse = table_row(table.first_node() + uint(b.shape), 2, frac(b.shape)).rgb;
    b.alpha = lerp(1, material.alpha, material.specular_share);
    b.eta = eta_seen(b, material.eta);
}
