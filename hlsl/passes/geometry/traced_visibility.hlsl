// Finds depth and which surface each pixel shows with rays, for cameras that see all round.
#include "drawn.hlsl"
#define BLEND_THRESHOLD LEAST_COVERAGE
#include "lib/trace.hlsl"
#include "lib/visible.hlsl"

// For a transparent layer: what hides it, and the layer in front of it.
Texture2D<float> opaque_depth, front_depth;
RWTexture2D<float> depth_target;
RWTexture2D<uint2> ids_target;

// A ray gives up after passing this many surfaces that belong to other layers.
static const uint MOST_SKIPS = 64;
// The share of its length by which a ray starts before a hit that it is to find again.
static const float CUTOUT_LEAD = 1e-3;

bool is_wanted(uint2 pixel, uint flags, float depth) {
    if (!is_drawn(flags) || is_transparent(flags) != bool(TRANSPARENT)) return false;
#if TRANSPARENT
    if (depth < opaque_depth[pixel]) return false;
#if PEELED
    if (depth >= front_depth[pixel]) return false;
#endif
#endif
    return true;
}

// The texel for a hit that a ray found from `start` along the pixel's own ray.
uint2 ids_of_hit(Hit hit, uint flags, float start) {
    if (!is_procedural(meshes[instances[hit.instance].mesh])) return make_ids(hit.instance, hit.primitive);
    // The shape is intersected again with no alpha test, so that must start behind whatever was cut away.
    return make_shape_ids(hit.instance, flags & INSTANCE_CUTOUT ? start + (1 - CUTOUT_LEAD) * hit.t : start);
}

TRACE_KERNEL(uint2 pixel) {
    if (any(pixel >= view.size)) return;
    depth_target[pixel] = 0;
    ids_target[pixel] = 0;
    Ray ray = camera_ray(jittered_center(pixel));
    float3 camera = ray.origin;
    [loop] for (uint skip = 0; skip < MOST_SKIPS; skip++) {
        Hit hit = trace_closest(ray);
        if (hit.instance == NONE) return;
        Surface s = surface_at(hit);
        float depth = depth_of(s.position);
        if (is_wanted(pixel, s.flags, depth)) {
            depth_target[pixel] = depth;
            ids_target[pixel] = ids_of_hit(hit, s.flags, distance(camera, ray.origin));
            return;
        }
        ray.origin = ray_from(s, ray.direction).origin;
        ray.t_max -= hit.t;
    }
}
