// What sampling a light gives.
#pragma once
#include "gpu/LightClusters.hlsl"
#include "gpu/LightKinds.hlsl"
#include "gpu/LightSet.hlsl"
#include "lib/sampling.hlsl"
#include "lib/surface.hlsl"

ConstantBuffer<LightSet> light_set;

struct LightSample {
    // Unit, towards the light.
    float3 direction;
    // How far a shadow ray may go without touching the light.
    float distance;
    // Radiance, or for a delta light the irradiance on a surface that faces it.
    float3 radiance;
    // Per solid angle, or for a delta light a probability. Zero if there is no sample.
    float pdf;
    // Whether no ray can find the light. A hidden area light has this too, with a radiance and a density.
    bool is_delta;
    // Which of the clusters the light is in.
    uint cluster;
    // For a light with a surface, its geometric normal there.
    float3 normal;
};

LightSample no_light() { return (LightSample)0; }

// The weight of a light sample against a ray that takes its direction with density `ray_pdf`.
float light_mis_weight(LightSample light, float ray_pdf) { return light.is_delta ? 1 : mis_weight(light.pdf, ray_pdf); }

// A shadow ray stops this share short of its light, for errors that grow with its length.
static const float SHADOW_GAP = 2e-5;

// The ray that decides whether a point sees a light that was sampled for it. It starts at `origin`, near the point.
Ray shadow_ray(float3 position, float3 origin, LightSample light) {
    return moved_to(make_ray(position, light.direction, light.distance), origin);
}

Ray shadow_ray(Surface s, LightSample light) {
    return shadow_ray(s.position, ray_from(s, light.direction).origin, light);
}

// `u` had 24 bits before choices of this probability stretched it. Fills the gaps between its values with `u_fine`.
float refill(float u, float u_fine, float probability) {
    return min(frac(u + u_fine * EPSILON / 2 / probability), ONE_MINUS_EPSILON);
}
