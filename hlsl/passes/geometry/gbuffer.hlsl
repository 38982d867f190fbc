// Evaluates the material of the surface that each pixel shows, and fills the G-buffer.
#include "lib/emission.hlsl"
#include "lib/gbuffer.hlsl"
#include "lib/material.hlsl"
#include "lib/packing.hlsl"
#include "lib/visible.hlsl"

Texture2D<uint2> visibility;
RWTexture2D<float4> base_color_target, material_target;
RWTexture2D<float2> normal_target, motion_target;
RWTexture2D<uint2> emissive_target;
RWTexture2D<uint> anisotropy_target;

// A shading normal that leans further than this cosine from the geometric one gets no more clearance for it.
static const float LEAST_COSINE = 0.25;

[numthreads(8, 8, 1)]
void main(uint2 pixel : SV_DispatchThreadID) {
    if (any(pixel >= view.size)) return;
    uint2 ids = visibility[pixel];
    Appearance appearance = (Appearance)0;
    float3 emission = 0;
    float clearance = 0;
    float2 moved;
    bool is_stand_in = false;
    if (ids_hit(ids)) {
        float3 wo;
        Surface s = visible_surface(pixel, ids, wo, moved);
        appearance = material_appearance(s, wo);
        emission = surface_emission(s, wo) + appearance.glow;
        clearance = s.offset / max(abs(dot(s.normal, appearance.normal)), LEAST_COSINE);
        is_stand_in = is_procedural(meshes[instances[s.instance].mesh]) && !ids_show_shape(ids);
    } else {
        float4 direction = float4(camera_ray(jittered_center(pixel)).direction, 0);
        appearance.normal = -direction.xyz;
        moved = view.projection == PROJECTION_PERSPECTIVE ? motion_between(direction, direction) : 0;
    }
    base_color_target[pixel] = encode_base_color(appearance, is_stand_in);
    normal_target[pixel] = to_octahedral(appearance.normal);
    material_target[pixel] = encode_material(appearance);
    emissive_target[pixel] = pack_magnitudes(float4(emission, clearance));
    motion_target[pixel] = moved;
    if (SCENE_HAS(BSDF_ANISOTROPIC)) anisotropy_target[pixel] = anisotropy_bits(appearance);
}
