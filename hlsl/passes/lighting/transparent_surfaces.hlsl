// Makes a layer from one rasterised layer of blended and transmissive surfaces.
#define WRITES_LAYER 1
#include "lib/cutout.hlsl"
#include "lib/emission.hlsl"
#include "lib/material.hlsl"
#include "lib/packing.hlsl"
#include "lib/print.hlsl"
#include "lib/visible.hlsl"
#include "passes/lighting/lib/glass.hlsl"
#include "lib/layer.hlsl"

// For the whole image, of which `view` is a window.
Texture2D<uint2> ids;
// The share of the light from behind that gets through. Alpha is 1 where the way on is bent. `pack_magnitudes`
// holds both.
RWTexture2D<uint2> passed;
// With REFRACTION, the origin and packed direction of the ray that goes on.
RWTexture2D<uint4> onward;

[numthreads(16, 8, 1)]
void main(uint2 pixel : SV_DispatchThreadID) {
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
    interior.meet(s, p.wo);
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
    float3 seen = medium_passage(interior, distance(ray.origin, s.position));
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
    // A layer that is not found by the way on has the whole medium in its own weight.
    passed[pixel] = pack_magnitudes(float4((1 - coverage + transmitted) * (REFRACTION ? seen : 1), bends));
}
