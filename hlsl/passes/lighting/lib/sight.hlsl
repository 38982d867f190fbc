// The camera's path through one pixel, by way of media, mirrors and clear glass.
#pragma once
#include "lib/material.hlsl"
#include "passes/lighting/lib/glass.hlsl"
#include "passes/lighting/lib/march.hlsl"

// Rougher metal has highlights from point lights, so it must be lit itself.
static const float MIRROR_ROUGHNESS = 0.04;

bool is_mirror(Appearance a) {
    return REFLECTIONS && a.metallic > 0.99 && a.roughness < MIRROR_ROUGHNESS && a.clearcoat == 0;
}

bool is_clear_glass(Surface s, Appearance a) {
    return REFRACTION && a.transmission > 0.9 && a.metallic < 0.1 && (a.roughness < SHARP_ROUGHNESS || is_matched(s, a));
}

// Whether the layer of media holds a material's diffuse light, which comes from under its surface.
bool is_lit_from_below(uint material) { return SCATTERING && HAS(materials[material], BSDF_SUBSURFACE); }

struct Sight {
    Ray ray;
    Interior interior;
    float3 weight, emission;
    float length;
    // What the transparent layer in front lets through. It is not in `weight`.
    float front_share;
    // Where the path first bent, and the surface's curvature there.
    float first_length, curvature;
    uint bounces;
    bool is_bent, is_dispersed;

    // The length at which a straight path would have as wide a cone.
    float apparent_length() { return length + (length - first_length) * min(2 * curvature * first_length, 16); }

    // Goes on through a surface, or off it, if it shows a sharp image. False if it shows none.
    bool passes(Surface s, Appearance a) {
        float3 direction = ray.direction, wo = -direction;
        float eta = crossed_index(s, a, wo);
        if (s.flags & INSTANCE_INTERFACE) {
            interior.scatter(s, wo, true);
            ray.origin = ray_from(s, direction).origin;
            return true;
        } else if (is_mirror(a)) {
            weight *= appearance_lobes(a, wo).specular;
            direction = reflect(direction, a.normal);
        } else if (is_clear_glass(s, a)) {
            // Only one way can be followed, so it also stands for the light that this face reflects.
            weight *= a.base_color;
            direction = pass_glass(wo, a.normal, eta, weight);
            is_dispersed = is_dispersed || disperses(s);
        } else {
            return false;
        }
        bool crosses = dot(direction, a.normal) < 0;
        bounces += !(crosses && eta == 1 && (s.flags & INSTANCE_PANE));
        is_bent = is_bent || eta != 1 || is_mirror(a);
        interior.scatter(s, wo, crosses);
        ray = ray_from(s, direction);
        if (is_physical(s)) {
            direction = fold(direction, smooth_horizon(s, wo), crosses);
            ray = make_ray(smooth_origin(s, crosses ? -wo : wo, direction), direction);
        }
        return true;
    }
};

Sight sight_along(Ray from_camera) {
    Sight sight = (Sight)0;
    sight.ray = from_camera;
    sight.interior = camera_interior();
    sight.weight = sight.front_share = 1;
    sight.length = camera_distance(from_camera.origin - view.position);
    return sight;
}
