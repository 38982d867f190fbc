// Makes a layer from one rasterised layer of blended and transmissive surfaces.
#define WRITES_LAYER 1
#include "lib/cutout.hlsl"
#include "lib/emission.hlsl"
#include "lib/material.hlsl"
#include "lib/packing.hlsl"
#include "lib/print.hlsl"
#include "lib/visible.hlsl"
#include "passes/lighting/lib/glass.hlsl"
#include "passes/lighting/lib/kernel.hlsl"
#include "passes/lighting/lib/march.hlsl"
#include "passes/lighting/lib/mosaic.hlsl"
#include "lib/layer.hlsl"

// For the whole image, of which `view` is a window.
Texture2D<uint2> ids;
// The share of the light from behind that gets through. Alpha says whether the way on is bent or dispersed.
// `pack_magnitudes` holds both.
RWTexture2D<uint2> passed;
// With REFRACTION, the origin and packed direction of the ray that goes on.
RWTexture2D<uint4> onward;

// The share that media let through along a whole ray. With TRACING, it finds their invisible boundaries.
float3 passage_to_surface(Ray ray, inout Interior interior) {
    float3 share = 1;
    [loop] for (uint crossing = 0; crossing < MAX_CROSSINGS; crossing++) {
        Hit hit = trace_closest(ray);
        bool is_boundary = hit.instance != NONE && (instances[hit.instance].flags & INSTANCE_INTERFACE);
        share *= sight_passage(interior, ray, is_boundary ? hit.t : ray.t_max);
        if (!is_boundary) break;
        Surface boundary = surface_at(hit);
        interior.scatter(boundary, -ray.direction, true);
        ray = moved_to(ray, ray_from(boundary, ray.direction).origin);
    }
    return share;
}

KERNEL(uint2 pixel) {
    if (any(pixel >= view.size)) return;
    ShadingPoint p = (ShadingPoint)0;
    print_for_pixel(view.first_pixel + pixel);
    uint2 own_ids = ids[view.first_pixel + pixel];
    if (!ids_hit(own_ids)) {
        guides[pixel] = 0;
        return;
    }
    float2 motion;
    Surface s = visible_surface(pixel, own_ids, p.wo, motion);
    Ray ray = camera_ray(jittered_center(pixel));
    snap_to_shape(s, ray.direction);
    float coverage = cutout_coverage(s, false);
    Interior interior = camera_interior();
    float3 seen = passage_to_surface(make_ray(ray.origin, ray.direction, distance(ray.origin, s.position)), interior);
    interior.meet(s, p.wo);
    if (REFRACTION && disperses(s)) s.band = mosaic_band(view.first_pixel + pixel);
    Appearance a = material_appearance(s, p.wo);
    float eta = crossed_index(s, a, p.wo);
    // Rough glass shows no image, so the specular rays take over.
    bool shows_behind = !(REFRACTION && REFLECTIONS) || a.roughness < SHARP_ROUGHNESS || is_matched(s, a);
    p.exists = true;
    p.place(s);
    p.note_hit(visible_hit(pixel, own_ids));
    p.appearance = a;
    p.eta = shows_behind ? 0 : eta;
    p.path_length = camera_distance(p.offset);
    p.weight = coverage * seen;
    p.immerse(s, interior);
    if (is_physical(s)) p.footing = pack_footing(s, p.wo);

    float3 transmitted = shows_behind ? coverage * appearance_lobes(a, p.wo).transmitted : 0;
    bool bends = REFRACTION && eta != 1 && average(transmitted) > 1 - coverage;
#if REFRACTION
    float3 direction = bends ? pass_glass(p.wo, a.normal, eta, transmitted) : ray.direction;
    onward[pixel] = uint4(asuint(ray_from(s, direction).origin), pack_direction(direction));
    // Where the ray is reflected totally, the way on lies in front.
    if (bends && dot(direction, a.normal) > 0) p.media_behind = p.media_before;
#endif
    store_point(pixel, p, face_forward(s.normal, p.wo), motion, p.weight * (surface_emission(s, p.wo) + a.glow));
    float course = !bends ? GOES_STRAIGHT : disperses(s) ? IS_DISPERSED : IS_BENT;
    // A layer that is not found by the way on has the whole medium in its own weight.
    passed[pixel] = pack_magnitudes(float4((1 - coverage + transmitted) * (REFRACTION ? seen : 1), course));
}
