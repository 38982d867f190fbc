// From a point of a surface to how it scatters light: exactly, as a `Bsdf`, or for real time, as an `Appearance`.
// `wo` points to the viewer, in world space.
#pragma once
#include "lib/cutout.hlsl"
#include "lib/material/dispatch.hlsl"
#include "lib/material/dispersion.hlsl"
#include "lib/material/own_bsdf.hlsl"
#include "lib/random.hlsl"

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
    if (HAS(b, BSDF_ANISOTROPIC) || is_own_bsdf(b)) {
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
    note_own_bsdf(b, m);
    set_frame(b, m, s, wo);
    wo = local_viewer(b, wo);
    if (m.is_pattern) build_standard(b, m.pattern, wo);
    // It counts as one diffuse lobe, which takes all the samples.
    else if (is_own_bsdf(b)) b.diffuse = 1;
    else set_lobes(b, m, wo);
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

// The first half of `material_bsdf`, which is the same for every viewer.
MaterialPoint material_at(Surface s, float u, float pixel_width) {
    LookUp at = { material_texture_point(s), false, pixel_width };
    return material_point(s, at, u);
}

// The second half.
Bsdf bsdf_of(MaterialPoint m, Surface s, float3 wo) {
    run_pattern(m, s, wo);
    return build_bsdf(m, s, wo);
}

// `u` chooses between mixed materials. `pixel_width` is a pixel's at the point's distance from the camera. It limits
// the detail of pbrt's bump maps, in the same way for every ray.
Bsdf material_bsdf(Surface s, float3 wo, float u, float pixel_width = 0) {
    return bsdf_of(material_at(s, u, pixel_width), s, wo);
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

// The colour of an unlit surface, which only the camera sees.
float3 material_glow(Surface s) {
    LookUp at = { material_texture_point(s), false, 0 };
    if (!is_unlit(materials[s.material])) return 0;
    else return unlit_color(material_point(s, at, 0), s);
}

// The material as a pixel sees it, with its textures filtered over the footprint's ellipse.
MaterialPoint filtered_material_point(inout Surface s, float3 wo, float u) {
    float pixel_width = s.footprint;
#if HAS_CUTOUTS
    // With one sample a frame, it pays to filter a cut-out wherever that is safe.
    if (!cutout_is_even(s, wo)) s.footprint = 0;
#endif
    LookUp at = { elliptical_texture_point(s, wo), true, pixel_width };
    MaterialPoint m = material_point(s, at, u);
    run_pattern(m, s, wo);
    return m;
}

// A choice between mixed materials that follows the point's bits, so it averages out as the camera jitters.
float mix_choice_at(Surface s) { return unit_float(hash(uint3(hash(asuint(s.position)), asuint(s.uv)))); }

// `u` chooses between mixed materials.
Appearance material_appearance(Surface s, float3 wo, float u) {
    MaterialPoint m = filtered_material_point(s, wo, u);
    Bsdf b = build_bsdf(m, s, wo);
    Appearance a = (Appearance)0;
    // Where pbrt turns a shading normal into the surface, turn it back.
    a.normal = bend_towards(face_forward(b.frame.z, face_forward(s.normal, wo)), wo);
    a.roughness = a.occlusion = a.ior = 1;
    if (HAS(b, BSDF_COAT_NORMAL)) a.coat_normal = b.frame.to_world(b.coat_normal);
    a.glow = unlit_color(m, s);
    if (is_shaded(m.entry)) a.shading = m.row + 1;
    wo = local_viewer(b, wo);
    if (m.is_pattern) fit_standard(a, b, m.pattern, wo);
    else if (is_own_bsdf(b)) fit_own_bsdf(a, b, wo);
    else if (!fit_by_type(a, b, m, wo)) fit_lobes(a, b, wo);
    return a;
}

// The same with the point's own choice.
Appearance material_appearance(Surface s, float3 wo) { return material_appearance(s, wo, mix_choice_at(s)); }
