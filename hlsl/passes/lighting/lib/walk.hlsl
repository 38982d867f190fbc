// The part of a light path beyond the first surface. It takes the path tracer's own steps, with no queues and no guide.
#pragma once
#include "lib/arrival.hlsl"
#include "passes/lighting/lib/glass.hlsl"
#include "passes/lighting/lib/kernel.hlsl"

struct Walk {
    Ray ray;
    Interior interior;
    float3 throughput, radiance;
    LastVertex<PlainSampling> last;
    // Whether a medium has scattered it.
    bool has_turned;
};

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

// Whether a medium may turn the walk, or add light to it.
#define WALKS_IN_MEDIA (TRACING && (HAS_SCATTERING || FIELD_FEATURES))
// A walk that scatters in media more often than this between two surfaces is dropped. A faint one plays roulette.
static const uint MAX_SCATTERINGS = 32;
static const float FAINT_WALK = 0.25;

#if WALK_SCATTERS || WALKS_IN_MEDIA
#include "lib/vertex.hlsl"

// Adds the direct light that a vertex sends along the walk, and picks the next ray. False if the walk ends.
bool leave_vertex(inout Walk walk, PathVertex<PlainSampling> vertex, inout Random random, out float alpha) {
    float u_fine = random.next();
    Connection connection = vertex.connect(walk.interior, u_fine, random.next2());
    float3 direct = walk.throughput * connection.radiance;
    float u_lobe = random.next(), unused;
    BsdfSample next = vertex.sample(u_lobe, random.next2(), unused);
    walk.last = vertex.depart(next, walk.ray, walk.interior);
    walk.throughput *= next.weight;
    alpha = next.is_delta ? 0 : next.alpha;
    // Last, so that the material's registers are free during the trace.
    if (any(direct > 0)) walk.radiance += direct * light_passage(connection.ray, connection.interior).share;
    return next.pdf > 0 && any(walk.throughput > 0);
}
#endif

// Takes the walk along a stretch of `ray` that ends at a surface. True if a medium has given it another ray first.
bool turns_in_medium(inout Walk walk, Ray ray, float distance, inout Random random) {
#if WALKS_IN_MEDIA
    GpuMedium medium = walk.interior.medium();
    float u = random.next(), alpha;
    if (!fly(medium, ray, u, ~random.state, distance, walk.throughput, walk.radiance)) return false;
    PathVertex<PlainSampling> vertex = (PathVertex<PlainSampling>)0;
    vertex.surface.position = ray.origin + distance * ray.direction;
    vertex.wo = -ray.direction;
    vertex.in_medium = walk.has_turned = true;
    vertex.g = medium.g;
    leave_vertex(walk, vertex, random, alpha);
    float survival = saturate(max_component(walk.throughput) / FAINT_WALK);
    walk.throughput = random.next() < survival ? walk.throughput / survival : 0;
    return true;
#else
    walk.throughput *= medium_passage(walk.interior, ray, distance);
    return false;
#endif
}

// Traces the walk's ray, and adds the light that is emitted along it. False if it meets no surface.
bool advance(inout Walk walk, inout Random random, out Hit hit, out Surface s) {
    Ray ray = walk.ray;
    float3 wo = -ray.direction;
    s = (Surface)0;
    [loop] for (uint crossing = 1; ; crossing++) {
        hit = trace_closest(ray);
        if (turns_in_medium(walk, ray, hit.t, random)) {
            if (crossing >= MAX_SCATTERINGS || all(walk.throughput == 0)) return false;
            ray = walk.ray;
            wo = -ray.direction;
            continue;
        }
        if (hit.instance == NONE) break;
        s = surface_at(hit);
        walk.radiance += walk.throughput * walk.last.emission(s, wo);
        bool goes_on = (HAS_INTERFACES && (s.flags & INSTANCE_INTERFACE)) || passes_pane(walk, s, random);
        if (!goes_on || crossing == MAX_CROSSINGS) return true;
        walk.interior.scatter(s, wo, true);
        ray = ray_from(s, ray.direction);
    }
    walk.radiance += walk.throughput * walk.last.environment(-wo, walk.ray.origin);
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
    Bsdf bsdf = material_bsdf(s, wo, random.next());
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

    return leave_vertex(walk, vertex, random, alpha);
}
#endif
