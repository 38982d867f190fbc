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

TRACE_KERNEL(uint2 pixel) {
    if (any(pixel >= view.size)) return;
    depth_target[pixel] = 0;
    ids_target[pixel] = 0;
    Ray ray = camera_ray(jittered_center(pixel));
    [loop] for (uint skip = 0; skip < MOST_SKIPS; skip++) {
        Hit hit = trace_closest(ray);
        if (hit.instance == NONE) return;
        Surface s = surface_at(hit);
        float depth = depth_of(s.position);
        if (is_wanted(pixel, s.flags, depth)) {
            depth_target[pixel] = depth;
            ids_target[pixel] = ids_of_hit(hit);
            return;
        }
        ray.origin = ray_from(s, ray.direction).origin;
        ray.t_max -= hit.t;
    }
}
