// The set of lobes that every material is mapped onto, so that threads with different materials run the same code.
#pragma once
#include "gpu/MaterialSlots.hlsl"
#include "lib/bsdf/features.hlsl"
#include "lib/math.hlsl"

// How likely each lobe is to be sampled.
struct LobeChances {
    float diffuse, diffuse_transmission, specular, coat, sheen, pass_through;
};

// Scattering at one point, as seen from one direction. Factors that depend on that direction alone are in the colours.
struct Bsdf {
    // `BSDF_` bits.
    uint flags;
    // The shading frame. Its z is on the viewer's side, and the lobes' functions work in it.
    Frame frame;
    // Tells reflection from transmission. It is on the viewer's side too.
    float3 side_normal;
    LobeChances chances;

    float3 diffuse;
    // Oren and Nayar's B over A.
    float oren_nayar_ratio;
    // The optical thickness of a coat over the diffuse lobe or a buried one.
    float coat_thickness;
    // The viewer's fractional row of a Fourier table.
    float fourier_row;
    // Where the coat's row, or the Fourier table, starts in `material_tables`.
    uint table;
    float3 diffuse_transmission;

    // The specular lobe's tint if it is a dielectric, its real index if a conductor, or Schlick's F0.
    float3 specular;
    // A conductor's imaginary index.
    float3 extinction;
    // Schlick's F90.
    float3 grazing;
    // The tint of what the specular lobe transmits, or of what passes the coat to a buried one.
    float3 transmittance;
    // What a microfacet reflects when Schlick's term gives way to total internal reflection.
    float total_reflection;
    // The albedo that a buried lobe would have if its metal were white.
    float3 buried_albedo;
    // Schlick's F0 and F90 for the dielectric part alone, which decide how much it transmits.
    float2 dielectric_schlick;
    // GGX widths, or 0 for a mirror.
    float2 alpha;
    // The index of refraction beyond the surface, over that on the viewer's side.
    float eta;

    // A second, reflecting, GGX lobe.
    float3 coat;
    float2 coat_alpha;
    // In the shading frame.
    float3 coat_normal;

    float3 sheen;
    float sheen_alpha;

    // What goes straight on, as if there were no surface.
    float3 pass_through;
    // Scales everything, to make up for the choice between mixed materials.
    float3 tint;

    // Under a surface, for each channel: the mean free path, and the row of the profile in `table`. There
    // `transmittance` is the albedo of what lies under the boundary.
    float3 free_path, diffusion_rows;
    // That boundary's transmittance, over all directions.
    float mean_transmittance;
    // If it disperses, the colour of the band that it was made for.
    float3 band_color;

#ifdef BSDF_TYPES
    // For a material with a BSDF of its own: its type, which is otherwise 0, its index, and its textures' values.
    uint own_type, own_index;
    float3 own_texels[SLOT_COUNT];
#endif
};

// Whether the material evaluates and samples a BSDF of its own, in place of the lobes.
bool is_own_bsdf(Bsdf b) {
#ifdef BSDF_TYPES
    return b.own_type != 0;
#else
    return false;
#endif
}

// The BSDF times the cosine at `wi`, and the density with which `wi` is sampled.
struct BsdfValue {
    float3 f_cos;
    float pdf;
};

BsdfValue bsdf_value(float3 f_cos, float pdf) {
    BsdfValue value = { f_cos, pdf };
    return value;
}

void add_lobe(inout BsdfValue sum, BsdfValue lobe, float chance) {
    sum.f_cos += lobe.f_cos;
    sum.pdf += chance * lobe.pdf;
}

struct BsdfSample {
    float3 wi;
    // The BSDF times the cosine, over the density.
    float3 weight;
    // 0 if there is no sample. For a delta lobe it is the chance of the choice.
    float pdf;
    bool is_delta;
    // Whether it comes from a lobe that goes through the surface.
    bool transmits;
    // The relative index of refraction, which is 1 unless the ray was refracted.
    float eta;
    // The GGX width of the sampled lobe, or 1 for a diffuse one.
    float alpha;
};

// A direction that is still to be evaluated.
BsdfSample rough_sample(float3 wi, float alpha, bool is_valid = true) {
    BsdfSample sample = { wi, (float3)0, is_valid ? 1.0 : 0.0, false, false, 1, alpha };
    return sample;
}

BsdfSample delta_sample(float3 wi, float3 f_cos, float chance) {
    BsdfSample sample = { wi, f_cos / max(chance, 1e-20), chance, true, false, 1, 0 };
    return sample;
}

bool is_mirror(float2 alpha) { return alpha.x == 0; }
