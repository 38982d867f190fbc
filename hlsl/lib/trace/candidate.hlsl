// What every tracer does with a candidate hit: the alpha test, and the intersection of procedural shapes.
#pragma once
#include "lib/surface.hlsl"
#if HAS_CUTOUTS
#include "lib/cutout.hlsl"
#endif

// Whether a hit on an instance with a cut-out counts. The same ray and primitive always give the same answer, as a
// tree may offer one triangle twice, and any two rays give independent ones. A pass that defines BLEND_THRESHOLD hits
// blended surfaces whose alpha is above it.
bool passes_alpha_test(Hit hit, MeshInfo mesh, float3 origin, float3 direction, bool shadow) {
#if HAS_CUTOUTS && defined(BLEND_THRESHOLD)
    return cutout_blocks(surface_at(hit, mesh), shadow, BLEND_THRESHOLD);
#elif HAS_CUTOUTS
    return cutout_blocks(surface_at(hit, mesh), shadow, unit_float(hash_of_hit(hit, origin, direction)));
#else
    return true;
#endif
}

// A ray gives up on a shape after passing this many of its points that are cut away.
static const uint MOST_SHAPE_HITS = 32;

// Finds an object-space ray's first hit on a procedural mesh that is nearer than `hit`, and replaces `hit` with it.
bool intersect_procedural(uint instance, MeshInfo mesh, float3 origin, float3 direction, bool shadow, inout Hit hit) {
    ShapeRay ray = shape_ray(mesh, origin, direction, hit.t);
    [loop] for (uint passed = 0; passed < MOST_SHAPE_HITS; passed++) {
        ShapeHit found;
        if (!intersect_shape(mesh, ray, found)) break;
        Hit candidate = procedural_hit(instance, found.coordinates, found.t);
        if (passes_alpha_test(candidate, mesh, origin, direction, shadow)) {
            hit = candidate;
            return true;
        }
        ray.t_min = past_hit(ray, found.t);
    }
    return false;
}
