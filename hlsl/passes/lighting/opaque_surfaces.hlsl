// Makes the opaque layer from the G-buffer. Where a pixel shows a mirror or clear glass, rays find the surface that is
// seen in it, which is then lit and denoised like any other ("primary surface replacement").
#define WRITES_LAYER 1
#include "gpu/OpaqueSurfaces.hlsl"
#include "lib/gbuffer.hlsl"
#include "lib/light/environment.hlsl"
#include "lib/packing.hlsl"
#include "lib/print.hlsl"
#include "passes/lighting/lib/kernel.hlsl"
#include "passes/lighting/lib/march.hlsl"
#include "lib/layer.hlsl"
#include "lib/visible.hlsl"

Texture2D<uint2> visibility;

#if TRACING
#include "lib/emission.hlsl"
#include "lib/material.hlsl"
#include "passes/lighting/lib/mosaic.hlsl"
#include "passes/lighting/lib/sight.hlsl"

ConstantBuffer<OpaqueSurfaces> constants;
// With REFRACTION, the nearest transparent layer.
Texture2D<uint4> front_guides;
Texture2D<float4> front_tracks;
Texture2D<uint2> front_passed;
Texture2D<uint4> front_onward, front_interiors;
// With DISPERSION, for `join_colors.hlsl`.
RWTexture2D<float> dispersed;

// Follows the path to the first surface that shows no sharp image.
ShadingPoint follow(inout Sight sight, uint band, out float3 normal) {
    ShadingPoint p = (ShadingPoint)0;
    normal = 0;
    [loop] for (uint step = 1; ; step++) {
        Hit hit = trace_closest(sight.ray);
        p.wo = -sight.ray.direction;
        sight.weight *= sight_passage(sight.interior, sight.ray, hit.t);
        if (hit.instance == NONE) {
            sight.emission += sight.weight * environment_radiance(-p.wo, sight.ray.origin);
            sight.length += view.scene_size;
            break;
        }
        Surface s = surface_at(hit);
        sight.length += hit.t;
        set_footprint(s, p.wo, final_pixel_width_at(sight.apparent_length()));
        sight.interior.meet(s, p.wo);
        if (DISPERSION) s.band = band;
        Appearance a = material_appearance(s, p.wo);
        sight.emission += sight.weight * (surface_emission(s, p.wo) + a.glow);
        if (sight.bounces >= constants.max_bounces) break;
        if (step < constants.max_steps && sight.passes(s, a)) continue;
        p.exists = true;
        p.place(s);
        p.note_hit(hit);
        p.appearance = a;
        if (is_lit_from_below(s.material)) p.appearance.base_color = 0;
        p.eta = crossed_index(s, a, p.wo);
        p.immerse(s, sight.interior);
        if (is_physical(s)) p.footing = pack_footing(s, p.wo);
        normal = face_forward(s.normal, p.wo);
        break;
    }
    p.weight = sight.weight;
    p.path_length = sight.apparent_length();
    return p;
}

float gbuffer_curvature(int2 pixel, float pixel_width) {
    float3 around[4];
    [unroll] for (uint i = 0; i < 4; i++) around[i] = gbuffer_normal(clamp_to_image(pixel + FOUR_NEIGHBORS[i]));
    return normal_turn(gbuffer_normal(pixel), around) / pixel_width;
}

// Starts a path if the G-buffer's point `p` is not the one to light.
bool start_sight(uint2 pixel, ShadingPoint p, Ray from_camera, out Sight sight) {
    sight = sight_along(from_camera);
#if REFRACTION
    uint2 front = pixel - constants.front_first_pixel;
    bool is_in_window = all(front < size_of(front_guides));
    if (is_in_window && unpack_guide(front_guides[is_in_window ? front : 0]).exists) {
        float4 passed = unpack_magnitudes(front_passed[front]);
        if (all(passed.rgb == 0)) return false;
        sight.ray.origin = asfloat(front_onward[front].xyz);
        sight.ray.direction = unpack_direction(front_onward[front].w);
        if (HAS_MEDIA) sight.interior = interior_in(front_interiors[front].zw);
        sight.first_length = sight.length = track_length(front_tracks[front]);
        sight.is_bent = passed.a > GOES_STRAIGHT;
        sight.is_dispersed = passed.a > (IS_BENT + IS_DISPERSED) / 2;
        sight.front_share = average(passed.rgb);
        sight.bounces = sight.is_bent;
        sight.ray.cull_back = !sight.is_bent;
        if (sight.is_bent) sight.curvature = guide_curvature(front_guides, front, pixel_width_at(sight.length));
        return true;
    }
#endif
    bool reflects = p.exists && is_mirror(p.appearance);
    if (reflects) {
        sight.first_length = p.path_length;
        sight.curvature = gbuffer_curvature(pixel, pixel_width_at(p.path_length));
    }
    // Mirrors are traced from the camera too, because the G-buffer's normals are too coarse for a steady image.
    bool must_be_exact = p.exists && (gbuffer_is_stand_in(pixel) || p.appearance.translucency > 0);
#if EXACT_MATERIALS
    must_be_exact = must_be_exact || ids_show_shape(visibility[pixel]);
#endif
    if (SCENE_HAS(BSDF_SUBSURFACE | BSDF_COAT_NORMAL) && ids_hit(visibility[pixel])) {
        uint material = instances[ids_instance(visibility[pixel])].material;
        must_be_exact = must_be_exact || is_lit_from_below(material) || HAS(materials[material], BSDF_COAT_NORMAL);
    }
    // Invisible boundaries are not rasterised, so only a ray finds the media behind them.
    return reflects || must_be_exact || (HAS_INTERFACES && HAS_MEDIA) || view_is_spherical();
}
#endif

KERNEL(uint2 pixel) {
    if (any(pixel >= view.size)) return;
#if TRACING && REFRACTION
    // Paths through glass are the longest, so their rows start first, and the rest run in the meantime.
    pixel.y = (pixel.y + constants.front_first_pixel.y) % view.size.y;
    print_for_pixel(pixel);
#endif
    Ray ray = camera_ray(jittered_center(pixel));
    ShadingPoint p = (ShadingPoint)0;
    p.exists = gbuffer_depth(pixel) > 0;
    p.wo = -ray.direction;
    p.path_length = FAR_AWAY;
    float3 emission;
    if (p.exists) {
        p.offset = offset_from_depth(pixel, gbuffer_depth(pixel));
        p.path_length = camera_distance(p.offset);
        p.rounding = gbuffer_clearance(pixel);
        // Such depths are as coarse close by as at the far end of the scene.
        if (view.projection == PROJECTION_ORTHOGRAPHIC) p.rounding += 2 * EPSILON * view.depth_scale;
        p.appearance = gbuffer_appearance(pixel);
        emission = gbuffer_emission(pixel);
#if EXACT_MATERIALS
        p.note_hit(visible_hit(pixel, visibility[pixel]));
#endif
    } else {
        emission = environment_radiance(ray.direction, ray.origin);
    }
    p.media_before = p.media_behind = innermost(camera_interior());
    p.weight = sight_passage(camera_interior(), ray, p.path_length);
    emission *= p.weight;
    float3 normal = p.appearance.normal;
    float2 motion = gbuffer_motion(pixel);
#if TRACING
    Sight sight;
    if (start_sight(pixel, p, ray, sight)) {
        p = follow(sight, mosaic_band(pixel), normal);
        emission = sight.emission;
        float behind = image_distance(max(sight.length - sight.first_length, 0), sight.curvature);
        if (sight.is_bent) motion = camera_motion(pixel, sight.first_length + behind);
    } else if (SCENE_HAS(BSDF_GLTF) && ids_hit(visibility[pixel])) {
        Surface s = visible_surface(pixel, visibility[pixel]);
        if (is_physical(s)) p.footing = pack_footing(s, p.wo);
    }
#if DISPERSION
    dispersed[pixel] = sight.is_dispersed ? sight.front_share : 0;
#endif
#endif
    store_point(pixel, p, normal, motion, emission);
}
