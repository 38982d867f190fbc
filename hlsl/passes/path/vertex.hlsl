// A point at which a path scatters: on a surface, or in a medium.
#pragma once
#include "lib/light.hlsl"
#include "lib/material.hlsl"
#include "lib/medium.hlsl"

struct PathVertex {
    // In a medium, only its position is set.
    Surface surface;
    Bsdf bsdf;
    float3 wo;
    bool in_medium;
    // The medium's asymmetry.
    float g;

    bool is_volume() { return HAS_SCATTERING && in_medium; }

    // Whether sampling a light can add anything.
    bool has_smooth_lobes() { return is_volume() || bsdf_has_smooth_lobes(bsdf); }

    // The normal above which light can arrive, or zero if it can from any side.
    float3 horizon() { return is_volume() || bsdf_transmits(bsdf) ? 0 : face_forward(bsdf_normal(bsdf), face_forward(surface.normal, wo)); }

    BsdfValue evaluate(float3 wi) {
        if (!is_volume()) return bsdf_evaluate(bsdf, wo, wi);
        BsdfValue value;
        value.f_cos = value.pdf = phase(g, -dot(wo, wi));
        return value;
    }

    BsdfSample sample(float u_lobe, float2 u) {
        if (!is_volume()) return bsdf_sample(bsdf, wo, u_lobe, u);
        BsdfSample next = (BsdfSample)0;
        next.wi = sample_phase(g, -wo, u);
        next.pdf = phase(g, -dot(wo, next.wi));
        next.weight = next.eta = next.alpha = 1;
        return next;
    }
};
