// Moves a path under a surface, to where its light entered. Include a tracer before this file.
//
// As in pbrt, the light depends only on the distance between the two points. The far one is found by a probe ray
// through a disc around the near one (King et al. 2013, "BSSRDF importance sampling").
#pragma once
#include "lib/bsdf/diffusion.hlsl"
#include "lib/material.hlsl"

// How often the probe runs along the two tangents and along the normal.
static const float3 PROBE_AXIS_CHANCES = float3(0.25, 0.25, 0.5);
// A probe stays within the sphere that holds this share of the light.
static const float PROBED_SHARE = 0.999;
// The most surfaces that a probe looks at.
static const uint MAX_PROBE_HITS = 64;
// A probe starts at least this many rounding errors from the surface.
static const float PROBE_CLEARANCE = 8;

// One channel's profile.
DiffusionProfile profile_of(Bsdf b, uint channel) {
    DiffusionProfile profile = { b.table, b.diffusion_rows[channel] };
    return profile;
}

// For each channel, the density per area of the light that leaves this far away.
float3 diffusion_densities(Bsdf b, float distance) {
    float3 densities;
    [unroll] for (uint channel = 0; channel < 3; channel++) {
        densities[channel] = profile_of(b, channel).density(distance / b.free_path[channel]);
    }
    return densities / square(b.free_path);
}

// One sample of the share of the light that the boundary refracts towards `wo`, which is in the shading frame.
float boundary_transmittance(Bsdf b, float3 wo, float2 u) {
    if (is_mirror(b.alpha)) return 1 - fresnel_dielectric(wo.z, b.eta);
    float3 h = sample_ggx(wo, b.alpha, u), wi = refract(-wo, h, 1 / b.eta);
    if (wi.z >= 0) return 0;
    return (1 - fresnel_dielectric(dot(wo, h), b.eta)) * ggx_masking_shadowing(wo, wi, b.alpha) / ggx_masking(wo, b.alpha);
}

// Picks one of the ray's hits on a material, and returns how many there are.
uint probe(Ray ray, uint material, float u, out Hit picked) {
    picked = no_hit(ray);
    uint count = 0;
    [loop] for (uint step = 0; step < MAX_PROBE_HITS && ray.t_max > 0; step++) {
        Hit hit = trace_closest(ray);
        if (hit.instance == NONE) break;
        if (instances[hit.instance].material == material && choose(u, 1.0 / ++count)) picked = hit;
        ray = ray_from(surface_at(hit), ray.direction, ray.t_max - hit.t);
    }
    return count;
}

// Moves `s` to a point around it, and returns that point's weight, which is 0 if none is found. `shares` are the
// chances with which each channel picks the distance.
float3 move_under_surface(inout Surface s, Bsdf b, float3 shares, float u_choice, float2 u) {
    uint axis = choose(u_choice, PROBE_AXIS_CHANCES.z) ? 2 : choose(u_choice, 0.5) ? 1 : 0;
    uint channel = choose(u_choice, shares.r) ? 0 : choose(u_choice, shares.g / (shares.g + shares.b)) ? 1 : 2;
    DiffusionProfile profile = profile_of(b, channel);
    float radius = b.free_path[channel] * profile.radius(u.x);
    float reach = b.free_path[channel] * profile.radius(PROBED_SHARE);
    // Light that moves by less than the rounding errors leaves where it enters.
    if (max_component(b.free_path) < PROBE_CLEARANCE * s.offset) return 1;
    if (radius >= reach) return 0;
    float half_length = max(sqrt(square(reach) - square(radius)), PROBE_CLEARANCE * s.offset);
    float3 along = axis == 2 ? b.frame.z : axis == 1 ? b.frame.y : b.frame.x;
    float3 start = s.position + frame_around(along).to_world(float3(radius * unit_circle(TWO_PI * u.y), -half_length));
    Hit hit;
    uint count = probe(make_ray(start, along, 2 * half_length), s.material, u_choice, hit);
    if (count == 0) return 0;

    float3 near = s.position;
    s = surface_at(hit);
    float3 offset = b.frame.to_local(s.position - near), cosines = abs(b.frame.to_local(s.normal));
    // The distance within each axis's disc, and last the whole one.
    float4 radii = float4(length(offset.yz), length(offset.zx), length(offset.xy), length(offset));
    float4 chances = float4(PROBE_AXIS_CHANCES * cosines, 0);
    float3 densities = 0;
    float pdf = 0;
    [loop] for (uint i = 0; i < 4; i++) {
        densities = diffusion_densities(b, radii[i]);
        pdf += chances[i] * dot(shares, densities);
    }
    return pdf > 0 ? densities * count / pdf : 0;
}

// Either keeps a vertex where it is, with only its boundary's reflection, or takes it to where light from under the
// surface has entered, with only the lobe of that. Returns the weight of the choice.
float3 resolve_subsurface(inout Surface s, inout Bsdf b, inout float3 wo, float3 throughput, inout Sobol random) {
    float2 u_place = random.next2(), u_choices = random.next2(), u_facet = random.next2();
    float chance = b.chances.diffuse;
    b.chances = (LobeChances)0;
    if (u_choices.x >= chance) {
        b.diffuse = 0;
        b.chances.specular = 1;
        return 1 / (1 - chance);
    }
    float3 weight = b.transmittance * boundary_transmittance(b, local_viewer(b, wo), u_facet) / chance;
    float3 importance = abs(throughput) * b.transmittance + 1e-20;
    float side = sign_not_zero(dot(wo, s.normal));
    weight *= move_under_surface(s, b, importance / dot(importance, 1), u_choices.y, u_place);

    wo = side * s.shading_normal;
    b.frame = frame_around(wo);
    b.side_normal = HAS(b, BSDF_PBRT_V4) ? wo : side * s.normal;
    b.flags &= ~BSDF_SPECULAR;
    b.diffuse = b.chances.diffuse = 1;
    return is_finite(weight) ? weight : 0;
}
