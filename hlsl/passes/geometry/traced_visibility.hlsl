// Finds depth and which surface each pixel shows with rays. One ray gives the nearest opaque surface, with OPAQUE, and
// the nearest transparent one in front of it, with TRANSPARENT.
#include "drawn.hlsl"
#define BLEND_THRESHOLD LEAST_COVERAGE
#include "lib/trace.hlsl"
#include "lib/visible.hlsl"

// Without OPAQUE: what hides the transparent layer, and with PEELED the layer in front of it.
Texture2D<float> opaque_depth, front_depth;
// Depths go to buffers, since a compute pass cannot write a depth image.
RWStructuredBuffer<float> opaque_depths, transparent_depths;
RWTexture2D<float> traced_depth;
RWTexture2D<uint2> opaque_ids, transparent_ids;

// A ray gives up after passing this many surfaces that belong to other layers.
static const uint MOST_SKIPS = 64;
// The share of its length by which a ray starts before a hit that it is to find again.
static const float CUTOUT_LEAD = 1e-3;
// A surface whose depth is within this share of the layer in front is that layer's, found again.
static const float SAME_DEPTH = 8 * EPSILON;

// What a layer holds at a pixel.
struct Found {
    float depth;
    uint2 ids;
};

// For a hit that a ray found from `start` along the pixel's own ray.
Found found_at(uint2 pixel, Hit hit, Instance instance, float start) {
    Ray ray = relative_ray(jittered_center(pixel), 0.5, view.near);
    Found found = {
        saturate(depth_of_offset(ray.origin + (start + hit.t) * ray.direction)), make_ids(hit.instance, hit.primitive)
    };
    if (HAS_PROCEDURALS && is_procedural(meshes[instance.mesh])) {
        // The shape is intersected again with no alpha test, so that must start behind whatever was cut away.
        if (instance.flags & INSTANCE_CUTOUT) start += (1 - CUTOUT_LEAD) * hit.t;
        found.ids = make_shape_ids(hit.instance, start);
    }
    return found;
}

bool is_in_layer(uint2 pixel, float depth) {
#if !OPAQUE
    if (depth < opaque_depth[pixel]) return false;
#if PEELED
    if (depth >= (1 - SAME_DEPTH) * front_depth[pixel]) return false;
#endif
#endif
    return true;
}

TRACE_KERNEL(uint2 pixel) {
    if (any(pixel >= view.size)) return;
    Found opaque = (Found)0, transparent = (Found)0;
    Ray ray = camera_ray(jittered_center(pixel));
    float start = 0;
    [loop] for (uint skip = 0; skip < MOST_SKIPS; skip++) {
        Hit hit = trace_closest(ray);
        if (hit.instance == NONE) break;
        Instance instance = instances[hit.instance];
        Found found = found_at(pixel, hit, instance, start);
        if (is_drawn(instance.flags) && !is_transparent(instance.flags)) {
            opaque = found;
            break;
        }
        if (is_drawn(instance.flags) && !ids_hit(transparent.ids) && is_in_layer(pixel, found.depth)) {
            transparent = found;
            if (!OPAQUE) break;
        }
        // Along the ray, so that what lies behind is found at the same pixel.
        Surface s = surface_at(hit);
        float step = hit.t + 2 * s.offset / max(abs(dot(s.normal, ray.direction)), 1 / MAX_FOOTPRINT_STRETCH);
        start += step + 2 * EPSILON * (start + step);
        ray = camera_ray(jittered_center(pixel));
        ray.origin += start * ray.direction;
        ray.t_max -= start;
    }
    uint index = pixel.y * view.size.x + pixel.x;
#if OPAQUE
    opaque_depths[index] = opaque.depth;
    traced_depth[pixel] = opaque.depth;
    opaque_ids[pixel] = opaque.ids;
#endif
#if TRANSPARENT
    transparent_depths[index] = transparent.depth;
    transparent_ids[pixel] = transparent.ids;
#endif
}
