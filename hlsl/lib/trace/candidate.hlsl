// What every tracer does with a candidate hit: the alpha test, and the intersection of quadrics.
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

// Finds an object-space ray's first hit on a quadric that is nearer than `hit`, and replaces `hit` with it.
bool intersect_quadric(uint instance, MeshInfo mesh, float3 origin, float3 direction, bool shadow, inout Hit hit) {
    Quadric quadric = quadric_of(mesh);
    float2 roots = quadric_roots(quadric, origin, direction);
    [loop] for (uint root = 0; root < 2; root++) {
        Hit candidate = { instance, 0, float2(0, 0), root == 0 ? roots.x : roots.y };
        if (candidate.t <= 0 || candidate.t >= hit.t) continue;
        if (!quadric.locate(origin + candidate.t * direction, candidate.barycentrics)) continue;
        if (!passes_alpha_test(candidate, mesh, origin, direction, shadow)) continue;
        hit = candidate;
        return true;
    }
    return false;
}
