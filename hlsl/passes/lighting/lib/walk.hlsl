// The part of a light path beyond the first surface. It takes the path tracer's own steps, with no queues and no guide.
#pragma once
#include "lib/arrival.hlsl"
#include "passes/apart.hlsl"
#include "passes/lighting/lib/glass.hlsl"
#include "passes/lighting/lib/kernel.hlsl"

struct Walk {
    Ray ray;
    Interior interior;
    float3 throughput, radiance;
    LastVertex<PlainSampling> last;
    // How often it has scattered in media.
    uint scatterings;
};

// Ends a faint walk, or makes it brighter. False if it ends.
bool survives(inout Walk walk, inout Random random) {
    float survival = saturate(2 * max_component(walk.throughput));
    if (random.next() >= survival) return false;
    walk.throughput /= survival;
    return true;
}

#if WALK_SCATTERS || SCATTERING
#include "lib/vertex.hlsl"

// Adds the direct light that a vertex sends along the walk, and picks the next ray.
BsdfSample turn_at(inout Walk walk, PathVertex<PlainSampling> vertex, inout Random random) {
    float u_fine = random.next();
    Connection connection = vertex.connect(walk.interior, u_fine, random.next2());
    float3 direct = walk.throughput * connection.radiance;
    float u_lobe = random.next(), unused;
    BsdfSample next = vertex.sample(u_lobe, random.next2(), unused);
    walk.last = vertex.depart(next, walk.ray, walk.interior);
    walk.throughput *= next.weight;
    // Last, so that the material's registers are free during the trace.
    if (any(direct > 0)) walk.radiance += direct * light_passage(connection.ray, connection.interior).share;
    return next;
}

// The point at `distance` along a ray in a medium.
PathVertex<PlainSampling> medium_vertex(Interior interior, Ray ray, float distance) {
    PathVertex<PlainSampling> vertex = (PathVertex<PlainSampling>)0;
    vertex.surface.position = ray.origin + distance * ray.direction;
    vertex.wo = -ray.direction;
    vertex.in_medium = true;
    vertex.g = interior.medium().g;
    return vertex;
}
#endif

// Takes the walk through its medium for `distance` along `ray`. True if it scatters first, onto a new ray or to its end.
bool scatters_in_medium(inout Walk walk, Ray ray, float distance, inout Random random) {
#if !SCATTERING
    walk.throughput *= medium_passage(walk.interior, ray, distance);
    return false;
#else
    float u = random.next();
    uint seed = asuint(random.next());
    if (!HAS_MEDIA || !fly(walk.interior.medium(), ray, u, seed, distance, walk.throughput, walk.radiance)) return false;
    bool goes_on = walk.scatterings++ < MOST_SCATTERINGS && survives(walk, random);
    if (goes_on) turn_at(walk, medium_vertex(walk.interior, ray, distance), random);
    else walk.throughput = 0;
    return true;
#endif
}

// Lets the walk go straight through a pane, or stop there for the rest of what the pane does. Light samples take the
// straight light too, so the walk is still weighed against those of its last vertex.
bool passes_pane(inout Walk walk, Surface s, inout Random random) {
    if (!is_pane(s.flags)) return false;
    float3 share = pane_passage(s, -walk.ray.direction, walk.interior, random.next()).share;
    float chance = saturate(max_component(share));
    bool passes = random.next() < chance;
    walk.throughput *= passes ? share / chance : 1 / (1 - chance);
    return passes;
}

// Takes the walk to its next surface, and adds the light that it finds on the way. False if it reaches none.
bool advance(inout Walk walk, inout Random random, out Hit hit, out Surface s) {
    Ray ray = walk.ray;
    s = (Surface)0;
    [loop] for (uint crossing = 1; ; crossing++) {
        hit = trace_closest(ray);
        if (scatters_in_medium(walk, ray, hit.t, random)) {
            if (all(walk.throughput == 0)) return false;
            ray = walk.ray;
            continue;
        }
        if (hit.instance == NONE) break;
        float3 wo = -ray.direction;
        s = surface_at(hit);
        walk.radiance += walk.throughput * walk.last.emission(s, wo);
        bool goes_on = (HAS_INTERFACES && (s.flags & INSTANCE_INTERFACE)) || passes_pane(walk, s, random);
        if (!goes_on || crossing >= MAX_CROSSINGS) return true;
        walk.interior.scatter(s, wo, true);
        ray = ray_from(s, ray.direction);
    }
    walk.radiance += walk.throughput * walk.last.environment(ray.direction, walk.ray.origin);
    return false;
}

#if WALK_SCATTERS
// Adds the direct light that `s` reflects along the walk, and picks the next ray. `alpha` is the width of the lobe
// that was sampled. False if the walk ends.
//
// Glossy lobes are widened to `least_alpha`, which spreads the light of rare glints over many samples and keeps its
// sum (Kaplanyan and Dachsbacher 2013).
bool scatter(inout Walk walk, Surface s, float least_alpha, inout Random random, out float alpha) {
    float3 wo = -walk.ray.direction;
    walk.interior.meet(s, wo);
    Bsdf bsdf = (Bsdf)0;
    APART bsdf = material_bsdf(s, wo, random.next());
    // The walk has stopped here for all but the light that goes straight through.
    if (is_pane(s.flags)) {
        bsdf.pass_through = 0;
        if (transmits_unbent(bsdf) && bsdf.alpha.x < CLEAR_PANE_ALPHA) bsdf.transmittance = 0;
    }
    if (any(bsdf.alpha > 0)) bsdf.alpha = max(bsdf.alpha, least_alpha);
    if (any(bsdf.coat_alpha > 0)) bsdf.coat_alpha = max(bsdf.coat_alpha, least_alpha);
    PathVertex<PlainSampling> vertex = (PathVertex<PlainSampling>)0;
    vertex.surface = s;
    vertex.bsdf = bsdf;
    vertex.wo = wo;
    BsdfSample next = turn_at(walk, vertex, random);
    alpha = next.is_delta ? 0 : next.alpha;
    return next.pdf > 0 && any(walk.throughput > 0);
}
#endif
