// The G-buffer: 24 bytes a pixel besides depth. World positions come from `position_from_depth`.
#pragma once
#include "lib/material/appearance.hlsl"
#include "lib/math.hlsl"
#include "lib/packing.hlsl"

// 1 nearest, 0 where there is no surface.
Texture2D<float> depth;
// The colour's square root. Alpha holds seven bits of occlusion, and the stand-in bit below them.
Texture2D<float4> base_color;
// The shading normal on the camera's side, in octahedral coordinates.
Texture2D<float2> packed_normal;
// Metallic, roughness, the square root of the specular reflectance, and the layer bits.
Texture2D<float4> material;
// As `pack_magnitudes` makes them: the radiance that the surface sends to the camera by itself, and its clearance.
Texture2D<uint2> packed_emissive;
// `anisotropy_bits`. Only a scene with an anisotropic material has this image.
Texture2D<uint> anisotropy;
// In pixels, from where the point is to where it was in the last frame, without jitter. The sky has it too.
Texture2D<float2> motion;

static const uint OCCLUSION_STEPS = 127;

uint stored_byte(float share) { return uint(share * 255 + 0.5); }

float4 encode_base_color(Appearance a, bool is_stand_in) {
    uint bits = uint(saturate(a.occlusion) * OCCLUSION_STEPS + 0.5) << 1 | uint(is_stand_in);
    return float4(sqrt(saturate(a.base_color)), bits / 255.0);
}

float4 encode_material(Appearance a) {
    return float4(a.metallic, a.roughness, sqrt(a.specular), appearance_layer_bits(a) / 255.0);
}

float gbuffer_depth(uint2 pixel) { return depth[pixel]; }
float3 gbuffer_normal(uint2 pixel) { return from_octahedral(packed_normal[pixel]); }
float3 gbuffer_emission(uint2 pixel) { return unpack_magnitudes(packed_emissive[pixel]).rgb; }
// How far along `gbuffer_normal` a ray must start to be clear of rounding errors.
float gbuffer_clearance(uint2 pixel) { return unpack_magnitudes(packed_emissive[pixel]).a; }
float2 gbuffer_motion(uint2 pixel) { return motion[pixel]; }

// Whether the pixel shows triangles that stand in for a curved surface, which rays meet exactly.
bool gbuffer_is_stand_in(uint2 pixel) { return stored_byte(base_color[pixel].a) & 1; }

// Its glow is zero: that is part of `gbuffer_emission`.
Appearance gbuffer_appearance(uint2 pixel) {
    float4 color = base_color[pixel], finish = material[pixel];
    Appearance a = (Appearance)0;
    a.base_color = square(color.rgb);
    a.occlusion = float(stored_byte(color.a) >> 1) / OCCLUSION_STEPS;
    a.normal = gbuffer_normal(pixel);
    a.metallic = finish.x;
    a.roughness = finish.y;
    a.specular = square(finish.z);
    a.ior = 1;
    set_layer_bits(a, stored_byte(finish.w));
    if (SCENE_HAS(BSDF_ANISOTROPIC)) set_anisotropy_bits(a, anisotropy[pixel]);
    return a;
}
