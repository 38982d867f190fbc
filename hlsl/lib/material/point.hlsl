// Looks up the textures of a material at a point, in one loop that holds the only copy of the texture code.
#pragma once
#include "gpu/IndexLimits.hlsl"
#include "gpu/MaterialEntry.hlsl"
#include "gpu/MaterialSlots.hlsl"
#include "gpu/StandardMaterial.hlsl"
#include "lib/material/relief.hlsl"
#include "lib/sampling.hlsl"
#include "lib/texture.hlsl"

// A bit for each `SLOT_` that any material of the scene has a texture in.
#ifndef TEXTURED_SLOTS
#define TEXTURED_SLOTS 0u
#endif

StructuredBuffer<MaterialEntry> materials;

// A material that is no mix, and its textures' values at one point.
struct MaterialPoint {
    // Its row of `materials`, and what is there.
    uint row;
    MaterialEntry entry;
    // Each multiplies a field of the material's struct, and is 1 where that has no texture. Index it by constants only.
    float3 texels[SLOT_COUNT];
    // The distance between the three look-ups of a bump map, in the units of `uv`.
    float bump_step;
    float3 tint;
    // As in `Surface`.
    float outer_index;
    bool is_seam;
    float bitangent_sign;
    uint band;
    // Whether the material is a pattern, and what that has computed.
    bool is_pattern;
    StandardMaterial pattern;
};

// Where a material's textures are looked up.
struct LookUp {
    TexturePoint center;
    // Only real-time shading filters normal maps and reads occlusion.
    bool is_real_time;
    // A pixel's width at the point's distance from the camera. Bump maps are filtered over a small part of it.
    float pixel_width;
};

TexturePoint relief_point(MaterialEntry entry, Surface s, LookUp at) {
    if (at.is_real_time && !HAS(entry, BSDF_BUMP)) return at.center;
    s.footprint = HAS(entry, BSDF_BUMP) ? at.pixel_width * bump_blur(entry) : 0;
    return texture_point(s);
}

void look_up_textures(inout MaterialPoint m, Surface s, LookUp at) {
    [unroll] for (uint i = 0; i < SLOT_COUNT; i++) m.texels[i] = 1;
    if (TEXTURED_SLOTS == 0) return;
    TexturePoint relief = relief_point(m.entry, s, at);
    m.bump_step = max(m.entry.relief_scale, relief.uv_width / 2);
    uint end = at.is_real_time ? m.entry.end_op : m.entry.first_occlusion_op;
    TextureStack stack = (TextureStack)0;
    [loop] for (uint index = m.entry.first_op; index < end; index++) {
        TextureOp op = texture_ops[index];
        TexturePoint p = at.center;
        if ((MATERIAL_TEXTURE_FEATURES & TEXTURE_RELIEF) != 0 && (op.flags & TEXTURE_RELIEF) != 0) {
            p.width = relief.width;
            p.uv_width = relief.uv_width;
            p.uv_axes = relief.uv_axes;
            if (SCENE_HAS(BSDF_BUMP)) {
                float2 step = select((op.flags & uint2(TEXTURE_STEP_U, TEXTURE_STEP_V)) != 0, m.bump_step, 0.0);
                p.uv += step;
                p.position += mul(step, bump_axes(m.entry, s));
            }
        }
        float3 value = run_texture_op<MATERIAL_TEXTURE_FEATURES>(op, p, stack);
        [unroll] for (uint slot = 0; slot < SLOT_COUNT; slot++) {
            if ((TEXTURED_SLOTS >> slot & 1) != 0 && (op.slots >> slot & 1) != 0) m.texels[slot] = value;
        }
    }
}

// A reflectance. pbrt-v3 alone lets one exceed 1.
float3 reflectance_of(MaterialPoint m, float3 factor, float3 texel) {
    return HAS(m.entry, BSDF_PBRT_V3) ? max(factor * texel, 0) : saturate(factor * texel);
}

// From a material's own index of refraction to that over the index in front of its surface.
float relative_index(MaterialPoint m, float index) {
    if (m.outer_index > 0) index = abs(index / m.outer_index - 1) < MATCHED_INDICES ? 1 : index / m.outer_index;
    return index;
}
