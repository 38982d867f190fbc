// From a point of a surface to how it scatters light: exactly, as a `Bsdf`, or for real time, as an `Appearance`.
// `wo` points to the viewer, in world space.
#pragma once
#include "gpu/UnlitMaterial.hlsl"
#include "lib/cutout.hlsl"
#include "lib/material/fit.hlsl"
#include "lib/random.hlsl"

StructuredBuffer<UnlitMaterial> unlit_materials;

float3 relief_normal(MaterialPoint m, Surface s) {
    if (HAS(m.entry, BSDF_NORMAL_MAP)) return mapped_normal(m.entry, s, m.texels[SLOT_RELIEF], m.entry.relief_scale);
    if (HAS(m.entry, BSDF_BUMP)) {
        float2 heights = float2(m.texels[SLOT_HEIGHT_U].x, m.texels[SLOT_HEIGHT_V].x);
        return bumped_normal(m.entry, s, (heights - m.texels[SLOT_RELIEF].x) / m.bump_step);
    }
    return s.shading_normal;
}

// Sets the frame and the sides. pbrt takes the viewer's side from the shading normal. For glTF the geometric normal
// decides, and a shading normal that faces away is bent back.
void set_frame(inout Bsdf b, MaterialPoint m, Surface s, float3 wo) {
    float3 normal = relief_normal(m, s);
    bool is_pbrt = HAS(b, BSDF_PBRT_V3 | BSDF_PBRT_V4);
    float side = sign_not_zero(dot(wo, is_pbrt ? normal : s.normal));
    if (side < 0) b.flags |= BSDF_FROM_BEHIND;
    normal *= side;
    b.side_normal = HAS(b, BSDF_PBRT_V4) ? normal : face_forward(s.normal, wo);
    if (HAS(b, BSDF_GLTF)) {
        normal = bend_towards(normal, wo);
        b.side_normal = smooth_horizon(s, wo);
    }

    b.frame = frame_around(normal);
    if (HAS(b, BSDF_ANISOTROPIC)) {
        b.frame.x = normalize_or(s.tangent - normal * dot(normal, s.tangent), b.frame.x);
        b.frame.y = cross(normal, b.frame.x);
    }
    if (HAS(b, BSDF_COAT_NORMAL)) {
        float3 coat = s.shading_normal;
        if (m.entry.coat_relief_scale != 0) {
            coat = mapped_normal(m.entry, s, m.texels[SLOT_COAT_RELIEF], m.entry.coat_relief_scale);
        }
        b.coat_normal = b.frame.to_local(bend_towards(side * coat, wo));
    }
}

Bsdf build_bsdf(MaterialPoint m, Surface s, float3 wo) {
    Bsdf b = (Bsdf)0;
    b.flags = m.entry.flags;
    b.eta = 1;
    b.tint = 1;
    if (SCENE_HAS(BSDF_TINTED) && any(m.tint != 1)) {
        b.tint = m.tint;
        b.flags |= BSDF_TINTED;
    }
    set_frame(b, m, s, wo);
    wo = local_viewer(b, wo);
    if (IS_TYPE(m.entry, MATERIAL_DIFFUSE)) build_diffuse(b, m);
    else if (IS_TYPE(m.entry, MATERIAL_STANDARD)) build_standard(b, m, wo);
    else if (IS_TYPE(m.entry, MATERIAL_COATED_DIFFUSE)) build_coated_diffuse(b, m, wo);
    else if (IS_TYPE(m.entry, MATERIAL_CONDUCTOR)) set_metal(b, m, conductor_materials[m.entry.index]);
    else if (IS_TYPE(m.entry, MATERIAL_DIELECTRIC)) build_dielectric(b, m);
    else if (IS_TYPE(m.entry, MATERIAL_PLASTIC)) build_plastic(b, m, wo);
    else if (IS_TYPE(m.entry, MATERIAL_UBER)) build_uber(b, m);
    else if (IS_TYPE(m.entry, MATERIAL_MIRROR)) build_mirror(b, m);
    else if (IS_TYPE(m.entry, MATERIAL_FOURIER)) build_fourier(b, m, wo);
    else if (IS_TYPE(m.entry, MATERIAL_DIFFUSE_TRANSMISSION)) build_diffuse_transmission(b, m);
    else if (IS_TYPE(m.entry, MATERIAL_TRANSLUCENT)) build_translucent(b, m);
    else if (IS_TYPE(m.entry, MATERIAL_COATED_CONDUCTOR)) build_coated_conductor(b, m, wo);
    else if (IS_TYPE(m.entry, MATERIAL_INTERFACE)) b.pass_through = 1;
    b.chances = lobe_chances(b, wo);
    return b;
}

// A cut-out's textures are not filtered, which would mix in the colour of texels that are cut away.
TexturePoint material_texture_point(Surface s) {
#if HAS_CUTOUTS
    if (s.flags & INSTANCE_CUTOUT) s.footprint = 0;
#endif
    return texture_point(s);
}

// `u` chooses between mixed materials. `pixel_width` is a pixel's at the point's distance from the camera. It limits
// the detail of pbrt's bump maps, in the same way for every ray.
Bsdf material_bsdf(Surface s, float3 wo, float u, float pixel_width = 0) {
    LookUp at = { material_texture_point(s), false, pixel_width };
    return build_bsdf(material_point(s, at, u), s, wo);
}

// Whether a surface follows physics where its normals disagree, and not one of pbrt's rules.
bool is_physical(Surface s) { return HAS(materials[s.material], BSDF_GLTF); }

// Whether a ray that scatters towards `wi` ends up on the other side of the surface.
bool crosses(Surface s, Bsdf b, float3 wo, float3 wi) {
    return dot(wi, HAS(b, BSDF_GLTF) ? b.side_normal : face_forward(s.normal, wo)) < 0;
}

// Where that ray starts.
float3 scattered_origin(Surface s, Bsdf b, float3 wo, float3 wi) {
    if (HAS(b, BSDF_GLTF)) return smooth_origin(s, crosses(s, b, wo, wi) ? -wo : wo, wi);
    return ray_from(s, wi).origin;
}

float3 glow_of(MaterialPoint m) {
    if (IS_TYPE(m.entry, MATERIAL_UNLIT)) return max(unlit_materials[m.entry.index].color * m.texels[SLOT_COLOR], 0);
    return 0;
}

// The colour of an unlit surface, which only the camera sees.
float3 material_glow(Surface s) {
    LookUp at = { material_texture_point(s), false, 0 };
    if ((MATERIAL_TYPES & MATERIAL_UNLIT) == 0 || materials[s.material].kind != MATERIAL_UNLIT) return 0;
    else return glow_of(material_point(s, at, 0));
}

// `u` chooses between mixed materials.
Appearance material_appearance(Surface s, float3 wo, float u) {
    float pixel_width = s.footprint;
#if HAS_CUTOUTS
    // With one sample a frame, it pays to filter a cut-out wherever that is safe.
    if (!cutout_is_even(s, wo)) s.footprint = 0;
#endif
    LookUp at = { elliptical_texture_point(s, wo), true, pixel_width };
    MaterialPoint m = material_point(s, at, u);
    Bsdf b = build_bsdf(m, s, wo);
    Appearance a = (Appearance)0;
    // Where pbrt turns a shading normal into the surface, turn it back.
    a.normal = bend_towards(face_forward(b.frame.z, face_forward(s.normal, wo)), wo);
    a.roughness = a.occlusion = a.ior = 1;
    a.glow = glow_of(m);
    wo = local_viewer(b, wo);
    if (IS_TYPE(m.entry, MATERIAL_STANDARD)) fit_standard(a, b, m, wo);
    else if (IS_TYPE(m.entry, MATERIAL_FOURIER)) fit_fourier(a, b, m, wo);
    else fit_lobes(a, b, wo);
    return a;
}

// The choice between mixed materials follows the point's bits, so it averages out as the camera jitters.
Appearance material_appearance(Surface s, float3 wo) {
    return material_appearance(s, wo, unit_float(hash(uint3(hash(asuint(s.position)), asuint(s.uv)))));
}
