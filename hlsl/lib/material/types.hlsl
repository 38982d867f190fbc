// Includes the file of each type of material that the scene has, and declares its array. The engine lists the types
// of each role in a macro, such as `PATTERN_TYPES`, which is not defined if there are none.
//
// A type's functions are overloads that take its struct. Textures that name its fields are multiplied in already.
//
// Pattern  void material_pattern(T, Surface s, float3 wo, inout StandardMaterial standard)
// Shaded   the same, and float3 material_shade(T, LitPoint at)
// Bsdf     float3 material_evaluate(T, float3 wo, float3 wi)
//          float3 material_sample(T, float3 wo, float3 u)
//          float material_density(T, float3 wo, float3 wi)
//          and, if it likes, template <> T material_seen_from(T, bool is_behind) and float material_eta(T)
// Unlit    float3 material_color(T, Surface s, MaterialPoint m)
// Lobes    void material_lobes(T, inout Bsdf b, MaterialPoint m, float3 wo)
//          and, if it likes, template <> bool material_fit(T, inout Appearance a, Bsdf b, MaterialPoint m, float3 wo)
// Mix      uint material_choice(T, inout MaterialPoint m, inout float u)
#pragma once
#include "lib/material/standard.hlsl"

// One light at one point of a material that shades itself. Directions are in world space, and leave the point.
struct LitPoint {
    // What the material's pattern gave, as the G-buffer holds it.
    Appearance surface;
    float3 position;
    // To the viewer, and to the light.
    float3 wo, wi;
    // What the light gives to a surface that faces it, with no shadow.
    float3 irradiance;
};

// A type with no fit of its own gets the one that suits any lobes.
template <typename T> bool material_fit(T material, inout Appearance a, Bsdf b, MaterialPoint m, float3 wo) {
    return false;
}

// A type with a BSDF of its own may adapt its struct to the side that it is seen from.
template <typename T> T material_seen_from(T material, bool is_behind) { return material; }

// The relative index of refraction by whose square such a type has divided the light that it transmits.
template <typename T> float material_eta(T material) { return 1; }

#define DECLARE_ARRAY(ID, Type, values) StructuredBuffer<Type> values;
#define LOBE_TYPE DECLARE_ARRAY
#define MIXER_TYPE DECLARE_ARRAY
#define GLOW_TYPE DECLARE_ARRAY
#define PATTERN_TYPE DECLARE_ARRAY
#define SHADING_TYPE DECLARE_ARRAY
#define BSDF_TYPE DECLARE_ARRAY
#ifdef LOBE_TYPES
#include "generated/lobes.hlsl"
LOBE_TYPES
#endif
#ifdef MIXER_TYPES
#include "generated/mixers.hlsl"
MIXER_TYPES
#endif
#ifdef GLOW_TYPES
#include "generated/glows.hlsl"
GLOW_TYPES
#endif
#ifdef PATTERN_TYPES
#include "generated/patterns.hlsl"
PATTERN_TYPES
#endif
#ifdef SHADING_TYPES
#include "generated/shadings.hlsl"
SHADING_TYPES
#endif
#ifdef BSDF_TYPES
#include "generated/bsdfs.hlsl"
BSDF_TYPES
#endif
#undef LOBE_TYPE
#undef MIXER_TYPE
#undef GLOW_TYPE
#undef PATTERN_TYPE
#undef SHADING_TYPE
#undef BSDF_TYPE

// A material's struct, with the textures that name its fields multiplied in.
template <typename T> T textured(T material, float3 texels[SLOT_COUNT]) { return material; }

#ifdef TEXTURED_TYPES
#define TEXTURED_COLOR(field, slot) material.field *= texels[slot];
#define TEXTURED_NUMBER(field, slot) material.field *= texels[slot].x;
#define TEXTURED_TYPE(Type, fields) \
    template <> Type textured(Type material, float3 texels[SLOT_COUNT]) { fields return material; }
TEXTURED_TYPES
#endif
