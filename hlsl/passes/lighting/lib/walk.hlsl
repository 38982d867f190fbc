// The part of a light path beyond the first surface, with the path tracer's own materials and lights.
// `passes/path/walk.hlsl` does not serve here: its state is made for queues, a guide and media that scatter.
#pragma once
#include "lib/light.hlsl"
#include "passes/lighting/lib/glass.hlsl"
#include "passes/lighting/lib/kernel.hlsl"

struct Walk {
    Ray ray;
    Interior interior;
    float3 throughput, radiance;
    // How lights were sampled at the ray's origin: the receiver's normal, and whether punctual lights took part.
    float3 normal;
    bool punctual;
    // The density of the ray's direction, or 0 if light sampling cannot find it.
    float pdf;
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

// Traces the walk's ray, and adds the light that is emitted along it. False if it leaves the scene.
bool advance(inout Walk walk, inout Random random, out Hit hit, out Surface s) {
    Ray ray = walk.ray;
    float3 origin = ray.origin, wo = -ray.direction;
    s = (Surface)0;
    [loop] for (uint crossing = 1; ; crossing++) {
        hit = trace_closest(ray);
        walk.throughput *= medium_passage(walk.interior, hit.t);
        if (hit.instance == NONE) break;
        s = surface_at(hit);
        float3 emitted = surface_emission(s, wo);
        if (any(emitted > 0)) {
            if (walk.pdf > 0) emitted *= mis_weight(walk.pdf, light_pdf(origin, walk.normal, s, walk.punctual));
            walk.radiance += walk.throughput * emitted;
        }
        bool goes_on = (HAS_INTERFACES && (s.flags & INSTANCE_INTERFACE)) || passes_pane(walk, s, random);
        if (!goes_on || crossing == MAX_CROSSINGS) return true;
        walk.interior.scatter(s, wo, true);
        ray = ray_from(s, ray.direction);
    }
    if (HAS_ENVIRONMENT) {
        float weight = 1;
        if (walk.pdf > 0) weight = mis_weight(walk.pdf, environment_light_pdf(origin, walk.normal, -wo, walk.punctual));
        walk.radiance += walk.throughput * weight * environment_radiance(-wo);
    }
    return false;
}

#if WALK_SCATTERS
#include "lib/material.hlsl"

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
    walk.normal = bsdf_horizon(bsdf);
    walk.punctual = true;
    float3 direct = 0;
    Ray to_light = walk.ray;
    Interior lit_side = walk.interior;
    if (bsdf_has_smooth_lobes(bsdf)) {
        float u_fine = random.next();
        LightSample light = sample_light(s.position, walk.normal, u_fine, random.next2());
        if (light.pdf > 0) {
            BsdfValue value = bsdf_evaluate(bsdf, wo, light.direction);
            float weight = light_mis_weight(light, value.pdf);
            direct = walk.throughput * value.f_cos * light.radiance * weight / light.pdf;
            to_light = shadow_ray(s.position, scattered_origin(s, bsdf, wo, light.direction), light);
            lit_side.scatter(s, wo, crosses(s, bsdf, wo, light.direction));
        }
    }
    float u_lobe = random.next();
    BsdfSample next = bsdf_sample(bsdf, wo, u_lobe, random.next2());
    walk.ray = make_ray(scattered_origin(s, bsdf, wo, next.wi), next.wi);
    walk.interior.scatter(s, wo, crosses(s, bsdf, wo, next.wi));
    walk.throughput *= next.weight;
    walk.pdf = next.is_delta ? 0 : next.pdf;
    alpha = next.is_delta ? 0 : next.alpha;
    // Last, so that the material's registers are free during the trace.
    if (any(direct > 0)) walk.radiance += direct * light_passage(to_light, lit_side).share;
    return next.pdf > 0 && any(walk.throughput > 0);
}
#endif
