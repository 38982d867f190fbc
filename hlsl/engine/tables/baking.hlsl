// What the passes that bake `material_tables` share: even points to integrate over, and scattering at one microfacet.
// Surfaces face +z, and directions point away from them. Include this first, since it makes the tables writable.
#pragma once
#define BAKES_TABLES
#include "gpu/BakeConstants.hlsl"
#include "lib/bsdf/fresnel.hlsl"
#include "lib/bsdf/ggx.hlsl"
#include "lib/bsdf/tables.hlsl"

// A direction nearer than this to the horizon carries no light.
static const float LEAST_COSINE = 1e-6;

// One coordinate of a point of a Kronecker sequence, whose step is a fraction of 2^32.
float kronecker(uint step, uint index) { return float((step * index + 0x80000000) >> 8) / (1 << 24); }

// A point of Roberts's (2018) sequence, which fills the unit cube evenly.
float3 even_point(uint index) {
    return float3(kronecker(EVEN_STEP_X, index), kronecker(EVEN_STEP_Y, index), kronecker(EVEN_STEP_Z, index));
}

// The direction with this cosine, at an azimuth that is a share of a whole turn.
float3 direction_at(float cosine, float turn) {
    return float3(safe_sqrt(1 - square(cosine)) * unit_circle(TWO_PI * turn), cosine);
}

float3 other_side(float3 w) { return float3(w.xy, -w.z); }

// A direction, in the frame of the side that it is on, and the share of the energy that goes that way.
struct FacetExit {
    float3 direction;
    float weight;
};

// Sends a `share` of the light towards `wi`, less what other microfacets shadow.
FacetExit leave_facet(float3 wo, float3 wi, float2 alpha, float share) {
    FacetExit lost = { float3(0, 0, 1), 0 };
    FacetExit exit = { wi, share * ggx_masking_shadowing(wo, wi, alpha) / ggx_masking(wo, alpha) };
    if (wi.z <= LEAST_COSINE) return lost;
    return exit;
}

// Reflects off a visible microfacet of a white metal.
FacetExit sample_white_metal(float3 wo, float2 alpha, float2 u) {
    return leave_facet(wo, reflect(-wo, sample_ggx(wo, alpha, u)), alpha, 1);
}

// What one microfacet of a rough dielectric does.
struct FacetSplit {
    FacetExit reflected, transmitted;
    bool is_total_reflection;
};

FacetSplit sample_dielectric(float3 wo, float2 alpha, float eta, float2 u) {
    // Between matched indices there is no surface.
    if (eta == 1) alpha = 0;
    float3 h = sample_ggx(wo, alpha, u);
    float reflectance = eta == 1 ? 0 : fresnel_dielectric(dot(wo, h), eta);
    float3 through = refract(-wo, h, 1 / eta);
    FacetSplit split;
    split.reflected = leave_facet(wo, reflect(-wo, h), alpha, reflectance);
    split.transmitted = leave_facet(wo, other_side(through), alpha, 1 - reflectance);
    split.is_total_reflection = all(through == 0);
    return split;
}

// Light that arrives at this cosine, from any azimuth, and goes through a rough dielectric.
FacetExit enter_dielectric(float cosine, float2 alpha, float eta, float3 u) {
    return sample_dielectric(direction_at(cosine, u.x), alpha, eta, u.yz).transmitted;
}

// A direction off a Lambertian surface.
float3 sample_lambertian(float2 u) { return direction_at(max(sqrt(u.x), LEAST_TABLE_COSINE), u.y); }
