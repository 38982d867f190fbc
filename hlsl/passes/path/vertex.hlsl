// A point at which a path scatters: on a surface, or in a medium.
#pragma once
#include "lib/material.hlsl"
#include "lib/medium.hlsl"
#include "passes/path/guide.hlsl"

struct PathVertex {
    // In a medium, only its position is set.
    Surface surface;
    Bsdf bsdf;
    float3 wo;
    bool in_medium;
    // The medium's asymmetry.
    float g;
    // The cell of the guide, or NONE, and the probability of taking a direction from it.
    uint cell;
    float guide_share;

    bool is_volume() { return HAS_SCATTERING && in_medium; }

    // Whether sampling a light can add anything.
    bool has_smooth_lobes() { return is_volume() || bsdf_has_smooth_lobes(bsdf); }

    // The normal above which light can arrive, or zero if it can from any side.
    float3 horizon() { return is_volume() ? 0 : bsdf_horizon(bsdf); }

    void follow_guide(uint guide_cell) {
        cell = GUIDED && guide_cell != NONE && guide_cells[guide_cell].knows_lights ? guide_cell : NONE;
        guide_share = cell == NONE || is_volume() ? 0 : guide_cells[cell].direction_share * bsdf_diffuse_share(bsdf);
    }

    // From the BSDF's density to that of the BSDF and the guide together.
    float mixed_pdf(float bsdf_pdf, float3 wi) {
        return GUIDED && guide_share > 0 ? lerp(bsdf_pdf, guided_direction_pdf(cell, wi), guide_share) : bsdf_pdf;
    }

    // Its density is the one that `sample` has.
    BsdfValue evaluate(float3 wi) {
        BsdfValue value;
        if (is_volume()) value.f_cos = value.pdf = phase(g, -dot(wo, wi));
        else value = bsdf_evaluate(bsdf, wo, wi);
        value.pdf = mixed_pdf(value.pdf, wi);
        return value;
    }

    // `guide_factor` is how much likelier the guide has made the direction.
    BsdfSample sample(float u_lobe, float2 u, out float guide_factor) {
        BsdfSample next = (BsdfSample)0;
        next.weight = next.eta = next.alpha = guide_factor = 1;
        if (is_volume()) {
            next.wi = sample_phase(g, -wo, u);
            next.pdf = phase(g, -dot(wo, next.wi));
            return next;
        }
        if (GUIDED && choose(u_lobe, guide_share)) next = rough_sample(sample_guided_direction(cell, u), 1);
        else next = bsdf_pick(bsdf, wo, u_lobe, u);
        next = bsdf_weigh(bsdf, wo, next);
        if (GUIDED && next.pdf > 0) {
            guide_factor = next.is_delta ? 1 - guide_share : mixed_pdf(next.pdf, next.wi) / next.pdf;
            next.pdf *= guide_factor;
            next.weight /= guide_factor;
        }
        return next;
    }
};
