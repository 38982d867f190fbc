// The way of a light sample to its receiver: through media, invisible boundaries and panes.
// Include a tracer before this file.
#pragma once
#include "lib/medium.hlsl"
#include "lib/pane.hlsl"

// Whether shadow rays must look at what they meet. If not, `trace_shadow` decides.
#define LIGHT_CROSSES_SURFACES (MEETS_PANES || HAS_INTERFACES)

// Real-time passes take a rough pane up to this GGX width for a clear one.
#ifdef REAL_TIME
static const float CLEAR_PANE_ALPHA = 0.1;
#else
static const float CLEAR_PANE_ALPHA = 0;
#endif
// Invisible boundaries do in pbrt's integrators that know no media.
#ifndef INTERFACES_CAST_SHADOWS
#define INTERFACES_CAST_SHADOWS 0
#endif

#if HAS_CUTOUTS
#include "lib/cutout.hlsl"
#endif
#if MEETS_PANES
#include "lib/material.hlsl"
#endif

struct Passage {
    // How much of the light goes straight on.
    float3 share;
    // The GGX width of a rough pane that is in the way, or 0.
    float blur;
};

// What one pane does to a ray. `u` chooses between mixed materials.
Passage pane_passage(Surface s, float3 wo, Interior interior, float u) {
    Passage passage = { (float3)0, 0 };
#if MEETS_PANES
    interior.meet(s, wo);
    Bsdf bsdf = material_bsdf(s, wo, u);
    if (bsdf.alpha.x < CLEAR_PANE_ALPHA) bsdf.alpha = 0;
    passage.share = bsdf_straight_share(bsdf, wo);
    if (transmits_unbent(bsdf) && any(bsdf.transmittance > 0)) passage.blur = bsdf.alpha.x;
#endif
    return passage;
}

// Whether a shadow ray goes through a hit as if nothing were there.
bool casts_no_shadow(Surface s) {
#if HAS_CUTOUTS
    if (cutout_coverage(s, true) == 0) return true;
#endif
    return !INTERFACES_CAST_SHADOWS && (s.flags & INSTANCE_INTERFACE);
}

// Traces a shadow ray that starts in `interior`.
Passage light_passage(Ray ray, Interior interior) {
    Passage passage = { (float3)1, 0 };
#if LIGHT_CROSSES_SURFACES
    [loop] for (uint crossing = 0; crossing < MAX_CROSSINGS && any(passage.share > 0); crossing++) {
        Hit hit = trace_closest(ray);
        passage.share *= medium_passage(interior, ray, hit.t);
        if (hit.instance == NONE) return passage;
        uint flags = instances[hit.instance].flags;
        if (!(flags & (INSTANCE_INTERFACE | INSTANCE_CUTOUT)) && !is_pane(flags)) break;
        Surface s = surface_at(hit);
        if (!casts_no_shadow(s)) {
            if (!is_pane(flags)) break;
            // The alpha test has used the hit's own hash.
            float u = unit_float(hash(hash_of_hit(hit, ray.origin, ray.direction)));
            Passage pane = pane_passage(s, -ray.direction, interior, u);
            passage.share *= pane.share;
            passage.blur = pane.blur;
        }
        interior.scatter(s, -ray.direction, true);
        ray = moved_to(ray, ray_from(s, ray.direction).origin);
    }
    passage.share = 0;
#else
    passage.share = trace_shadow(ray) ? 0 : medium_passage(interior, ray, ray.t_max);
#endif
    return passage;
}
