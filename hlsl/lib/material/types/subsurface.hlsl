// A dielectric boundary under which light diffuses. The diffuse lobe is that light, as if it left where it enters.
// `lib/subsurface.hlsl` finds where it really leaves.
#pragma once
#include "gpu/SubsurfaceMaterial.hlsl"
#include "lib/bsdf/diffusion.hlsl"
#include "lib/material/pbrt.hlsl"

// Bounds on a mean free path, which keep its square finite and above 0.
static const float LEAST_FREE_PATH = 1e-9, MOST_FREE_PATH = 1e9;

// Sets the boundary's reflection, and the light from under it.
void material_lobes(SubsurfaceMaterial material, inout Bsdf b, MaterialPoint m, float3 wo) {
    b.eta = material.eta;
    b.specular = reflectance_of(m, material.reflectance, m.texels[SLOT_SPECULAR_COLOR]);
    bool is_smooth = all(material.roughness.values * roughness_texels(m) == 0) || abs(b.eta - 1) < 1e-4;
    b.alpha = is_smooth ? 0 : alpha_of(m, material.roughness);

    float3 first = max(material.first * m.texels[SLOT_COLOR], 0), second = max(material.second * m.texels[SLOT_LAYER_COLOR], 0);
    b.table = material.table;
    b.mean_transmittance = material.mean_transmittance;
    b.free_path = clamp(material.is_by_look ? second : 1 / max(first + second, 1 / MOST_FREE_PATH), LEAST_FREE_PATH, MOST_FREE_PATH);
    b.transmittance = reflectance_of(m, material.transmittance, m.texels[SLOT_TRANSMITTANCE]);
    [unroll] for (uint channel = 0; channel < 3; channel++) {
        DiffusionProfile profile = { b.table, diffusion_row(second[channel] * b.free_path[channel]) };
        if (material.is_spectral) profile.row = channel;
        else if (material.is_by_look) profile.row = diffusion_row_with(b.table, first[channel]);
        b.diffusion_rows[channel] = profile.row;
        b.transmittance[channel] *= profile.albedo();
    }
    b.diffuse = b.transmittance * (1 - fresnel_dielectric(facet_cosine(wo.z, b.alpha), b.eta));
}
