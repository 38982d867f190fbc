// Calls the functions of whichever type a material has.
#pragma once
#include "lib/material/types.hlsl"

#ifndef HAS_ONE_MATERIAL_TYPE
#define HAS_ONE_MATERIAL_TYPE 0
#endif

bool is_of_type(MaterialEntry entry, uint id) { return HAS_ONE_MATERIAL_TYPE || entry.kind == id; }

// Expands a list of types to whether `entry` has one of them, after a `false`.
#define OR_IS_OF_TYPE(ID, Type, values) || is_of_type(entry, ID)
// The struct of the material at `m`.
#define PARAMETERS_IN(values) textured(values[m.entry.index], m.texels)

bool is_unlit(MaterialEntry entry) {
#ifdef GLOW_TYPES
#define GLOW_TYPE OR_IS_OF_TYPE
    return false GLOW_TYPES;
#undef GLOW_TYPE
#else
    return false;
#endif
}

// Whether the material shades itself in the hybrid pipeline.
bool is_shaded(MaterialEntry entry) {
#ifdef SHADING_TYPES
#define SHADING_TYPE OR_IS_OF_TYPE
    return false SHADING_TYPES;
#undef SHADING_TYPE
#else
    return false;
#endif
}

// If the material is a mix, moves `m.row` to the one that it picks.
bool follow_mix(inout MaterialPoint m, inout float u) {
#ifdef MIXER_TYPES
#define MIXER_TYPE(ID, Type, values) \
    if (m.entry.kind == ID) { \
        uint picked = material_choice(PARAMETERS_IN(values), m, u); \
        m.row = picked; \
        return true; \
    }
    MIXER_TYPES
#undef MIXER_TYPE
#endif
    return false;
}

// Finds the material at a point, and its textures' values. `u` chooses between mixed materials.
MaterialPoint material_point(Surface s, LookUp at, float u) {
    MaterialPoint m = (MaterialPoint)0;
    m.tint = 1;
    m.bump_step = 1;
    m.outer_index = s.outer_index;
    m.is_seam = s.is_seam;
    m.bitangent_sign = s.bitangent_sign;
    m.band = s.band;
    m.row = s.material;
    [loop] do {
        m.entry = materials[m.row];
        look_up_textures(m, s, at);
    } while (follow_mix(m, u));
    return m;
}

// If the material is a pattern, computes its standard parameters. The pattern may also tilt the shading normal of `s`.
void run_pattern(inout MaterialPoint m, inout Surface s, float3 wo) {
    StandardMaterial standard = default_standard();
#define RUN_PATTERN(ID, Type, values) \
    if (is_of_type(m.entry, ID)) { \
        material_pattern(PARAMETERS_IN(values), s, wo, standard); \
        m.is_pattern = true; \
    }
#ifdef PATTERN_TYPES
#define PATTERN_TYPE RUN_PATTERN
    PATTERN_TYPES
#undef PATTERN_TYPE
#endif
#ifdef SHADING_TYPES
#define SHADING_TYPE RUN_PATTERN
    SHADING_TYPES
#undef SHADING_TYPE
#endif
    // Only a type with a lobe for it can transmit.
    if (!HAS(m.entry, BSDF_THIN | BSDF_REFRACTS)) standard.transmission = 0;
    standard.refraction_table = NONE;
    m.pattern = settled(standard, m);
}

void set_lobes(inout Bsdf b, MaterialPoint m, float3 wo) {
#ifdef LOBE_TYPES
#define LOBE_TYPE(ID, Type, values) if (is_of_type(m.entry, ID)) material_lobes(PARAMETERS_IN(values), b, m, wo); else
    LOBE_TYPES {}
#undef LOBE_TYPE
#endif
}

// False if the material's type has no fit of its own.
bool fit_by_type(inout Appearance a, Bsdf b, MaterialPoint m, float3 wo) {
    bool is_fitted = false;
#ifdef LOBE_TYPES
#define LOBE_TYPE(ID, Type, values) \
    if (is_of_type(m.entry, ID)) is_fitted = material_fit(PARAMETERS_IN(values), a, b, m, wo); else
    LOBE_TYPES {}
#undef LOBE_TYPE
#endif
    return is_fitted;
}

// Zero unless the material is unlit.
float3 unlit_color(MaterialPoint m, Surface s) {
#ifdef GLOW_TYPES
#define GLOW_TYPE(ID, Type, values) \
    if (is_of_type(m.entry, ID)) return max(material_color(PARAMETERS_IN(values), s, m), 0);
    GLOW_TYPES
#undef GLOW_TYPE
#endif
    return 0;
}

// The radiance that one light gives a surface whose `shading` is not 0.
float3 shaded_radiance(LitPoint at) {
    float3 radiance = 0;
#ifdef SHADING_TYPES
    MaterialEntry entry = materials[at.surface.shading - 1];
#define SHADING_TYPE(ID, Type, values) if (entry.kind == ID) radiance = material_shade(values[entry.index], at);
    SHADING_TYPES
#undef SHADING_TYPE
#endif
    return is_finite(radiance) ? max(radiance, 0) : 0;
}
