// Which surfaces the camera's path goes on from, since they show a sharp image. REFLECTIONS and REFRACTION allow each kind.
#pragma once
#include "lib/material.hlsl"
#include "passes/lighting/lib/glass.hlsl"

// Rougher metal has highlights from point lights, so it must be lit itself.
static const float MIRROR_ROUGHNESS = 0.04;

bool is_mirror(Appearance a) {
    return REFLECTIONS && a.metallic > 0.99 && a.roughness < MIRROR_ROUGHNESS && a.clearcoat == 0;
}

bool is_clear_glass(Surface s, Appearance a) {
    return REFRACTION && a.transmission > 0.9 && a.metallic < 0.1 && (a.roughness < SHARP_ROUGHNESS || is_matched(s, a));
}

// Whether the path goes on under a surface, so that the layer keeps only what the boundary reflects.
bool is_lit_from_below(uint material) { return HAS(materials[material], BSDF_SUBSURFACE); }
