// One step of a light path: sampling a light and scattering, on a surface or in a medium. The path tracer and the
// hybrid pipeline both take it. Include a tracer before this file.
#pragma once
#include "lib/arrival.hlsl"
#include "lib/material.hlsl"
#include "lib/passage.hlsl"

// Where a rough pane hides a small light, this share of the directions are aimed at the light.
static const float AIMED_SHARE = 0.5;
// The BSDF's own directions find a glow that is wider than this.
static const float MAX_AIM_WIDTH = 0.2;

// About the angle that a sampled light covers.
float light_width(LightSample light) { return light.is_delta ? 0 : rsqrt(PI * light.pdf); }
bool is_small(LightSample light) { return light_width(light) < MAX_AIM_WIDTH / 2; }

// A point at which a path scatters. `Sampling` is `PlainSampling`, or a type like it.
template <typename Sampling> struct PathVertex {
    // In a medium, only its position is set.
    Surface surface;
    Bsdf bsdf;
    float3 wo;
    bool in_medium;
    // The medium's asymmetry.
    float g;
    Sampling sampling;
    // The probability of taking a direction from `sampling`.
    float guide_share;
    // The direction of a light behind a rough pane, and the GGX width of its glow, or 0 if there is none.
    float3 aim;
    float aim_width;
    // What `evaluate_own` gives for the direction that `sample` last picked. For a delta lobe, the density is its chance.
    BsdfValue own;

    bool is_volume() { return HAS_SCATTERING && in_medium; }

    // Whether sampling a light can add anything.
    bool has_smooth_lobes() { return is_volume() || bsdf_has_smooth_lobes(bsdf); }

    // The normal above which light can arrive, or zero if it can from any side.
    float3 horizon() { return is_volume() ? 0 : bsdf_horizon(bsdf); }

    // Where a ray towards `wi` starts, and what it is inside.
    float3 origin(float3 wi) { return is_volume() ? surface.position : scattered_origin(surface, bsdf, wo, wi); }

    Interior interior_towards(float3 wi, Interior interior) {
        if (!is_volume()) interior.scatter(surface, wo, crosses(surface, bsdf, wo, wi));
        return interior;
    }

    // A pane turns light by twice the tilt of its microfacets.
    void aim_at(LightSample light, float pane_alpha) {
        float width = max(2 * pane_alpha, light_width(light));
        aim = light.direction;
        aim_width = pane_alpha > 0 && width < MAX_AIM_WIDTH ? width : 0;
    }

    bool aims() { return HAS_HAZY_PANES && aim_width > 0; }

    float aimed_pdf(float3 wi) {
        float3 local = frame_around(aim).to_local(wi);
        return ggx_distribution(local, aim_width) * max(local.z, 0);
    }

    // Once the BSDF is set.
    void follow(Sampling guide) {
        sampling = guide;
        float share = guide.direction_share();
        guide_share = share > 0 && !is_volume() ? share * bsdf_diffuse_share(bsdf) : 0;
    }

    bool is_guided() { return guide_share > 0; }

    // From the BSDF's density to that of the BSDF and the guide together.
    float mixed_pdf(float bsdf_pdf, float3 wi) {
        return is_guided() ? lerp(bsdf_pdf, sampling.direction_density(wi), guide_share) : bsdf_pdf;
    }

    // What turns an area into its outline as seen from `w`. A medium looks alike from all sides.
    float flat_cosine(float3 w) { return is_volume() ? 1 : max(abs(dot(w, surface.normal)), MIN_COSINE); }

    // Its density is that of the BSDF or the phase function alone.
    BsdfValue evaluate_own(float3 wi) {
        BsdfValue value;
        if (is_volume()) value.f_cos = value.pdf = phase(g, -dot(wo, wi));
        else value = bsdf_evaluate(bsdf, wo, wi);
        return value;
    }

    // Its density is the one that `sample` has.
    BsdfValue evaluate(float3 wi) {
        BsdfValue value = evaluate_own(wi);
        value.pdf = mixed_pdf(value.pdf, wi);
        return value;
    }

    // Samples a light for a path that arrived in `interior`, and weighs it by MIS. It traces nothing.
    Connection connect(Interior interior, float u_fine, float2 u) {
        Connection connection = (Connection)0;
        if (!has_smooth_lobes()) return connection;
        LightSample light = sampling.pick_light(surface.position, horizon(), u_fine, u);
        if (!(light.pdf > 0)) return connection;
        BsdfValue value = evaluate(light.direction);
        connection.light = light;
        connection.f_cos = value.f_cos;
        connection.scatter_pdf = value.pdf;
        connection.ray = shadow_ray(surface.position, origin(light.direction), light);
        connection.interior = interior_towards(light.direction, interior);
        connection.radiance = value.f_cos * light.radiance * (light_mis_weight(light, value.pdf) / light.pdf);
        return connection;
    }

    // `guide_factor` is how much likelier the guide and the aim have made the direction. The aim depends on one
    // light sample, so it is left out of the density that MIS weighs with.
    BsdfSample sample(float u_lobe, float2 u, out float guide_factor) {
        BsdfSample next = (BsdfSample)0;
        next.weight = next.eta = next.alpha = guide_factor = 1;
        if (is_volume()) {
            next.wi = sample_phase(g, -wo, u);
            next.pdf = phase(g, -dot(wo, next.wi));
            return next;
        }
        if (aims() && choose(u_lobe, AIMED_SHARE)) {
            next = rough_sample(frame_around(aim).to_world(sample_ggx(float3(0, 0, 1), aim_width, u)), 1);
        } else if (is_guided() && choose(u.x, guide_share)) {
            next = rough_sample(sampling.pick_direction(u), 1);
        } else {
            next = bsdf_pick(bsdf, wo, u_lobe, u);
        }
        next = bsdf_weigh(bsdf, wo, next);
        own = bsdf_value(next.weight * next.pdf, next.pdf);
        if (is_guided() && next.pdf > 0) {
            guide_factor = next.is_delta ? 1 - guide_share : mixed_pdf(next.pdf, next.wi) / next.pdf;
            next.pdf *= guide_factor;
            next.weight /= guide_factor;
        }
        if (aims() && next.pdf > 0) {
            float factor = lerp(1, next.is_delta ? 0 : aimed_pdf(next.wi) / next.pdf, AIMED_SHARE);
            next.weight /= factor;
            guide_factor *= factor;
        }
        return next;
    }

    // Sends a path on along a sample, and returns what it must remember of this vertex.
    LastVertex<Sampling> depart(BsdfSample next, out Ray ray, inout Interior interior) {
        ray = make_ray(origin(next.wi), next.wi);
        interior = interior_towards(next.wi, interior);
        LastVertex<Sampling> last = { sampling, surface.position, horizon(), next.is_delta ? 0 : next.pdf };
        return last;
    }
};
