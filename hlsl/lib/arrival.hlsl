// The light that a scattered ray finds by itself, weighed against the light sample that was taken where it started.
#pragma once
#include "lib/interior.hlsl"
#include "lib/light.hlsl"

// How a vertex picks its light and its direction. This one knows nothing of the scene. Another `Sampling` type has the
// same methods, as the path tracer's guide does.
struct PlainSampling {
    // Whether point, spot and directional lights are left out, because something else sums them.
    bool skips_punctual;

    LightSample pick_light(float3 position, float3 horizon, float u_fine, float2 u) {
        return sample_light(position, horizon, u_fine, u, !skips_punctual);
    }

    float emitter_density(float3 position, float3 horizon, Surface emitter) {
        return light_pdf(position, horizon, emitter, !skips_punctual);
    }

    float environment_density(float3 position, float3 horizon, float3 direction) {
        return environment_light_pdf(position, horizon, direction, !skips_punctual);
    }

    // The share of a diffuse surface's directions that come from `pick_direction`, and not from the BSDF.
    float direction_share() { return 0; }
    float3 pick_direction(float2 u) { return sample_sphere(u); }
    float direction_density(float3 direction) { return 1 / (4 * PI); }
};

// A light sample, its shadow ray and what that starts in, and what it gives if nothing is in the way.
struct Connection {
    LightSample light;
    Ray ray;
    Interior interior;
    float3 radiance;
};

// What a ray remembers of the vertex that scattered it. All zeros stands for the camera.
template <typename Sampling> struct LastVertex {
    // How it sampled lights: where, and above which normal.
    Sampling sampling;
    float3 position, horizon;
    // The density with which it chose the ray, or 0 if sampling a light there could not have.
    float pdf;

    // The ray's share of what a surface emits towards `wo`.
    float3 emission(Surface s, float3 wo) {
        float3 emitted = surface_emission(s, wo);
        if (any(emitted != 0) && pdf > 0) emitted *= mis_weight(pdf, sampling.emitter_density(position, horizon, s));
        return emitted;
    }

    // Its share of the environment, if it leaves the scene along `direction`. Only portals depend on its `origin`.
    float3 environment(float3 direction, float3 origin = ANYWHERE) {
        if (!HAS_ENVIRONMENT) return 0;
        float3 emitted = environment_radiance(direction, pdf > 0 ? position : origin);
        if (pdf > 0) emitted *= mis_weight(pdf, sampling.environment_density(position, horizon, direction));
        return emitted;
    }
};
