// What scatters and emits light along one pixel's path: media, and the body under a last surface. One place is picked to
// stand for all that scatters.
#pragma once
#include "passes/lighting/lib/noise.hlsl"
#include "passes/lighting/lib/walk.hlsl"
#include "passes/lighting/lib/sight.hlsl"
#include "lib/subsurface.hlsl"

struct Haze {
    // The share of the path that scatters, and the radiance that is emitted.
    float3 weight, emission;
    // The sum of each part's distance times the share of the path that ends in it, and that of those shares.
    float2 distances;
    // The normal of the last surface if most of `weight` comes from under it, or else zero.
    float3 normal;
    // What has been picked: the path as it gets there, and either a piece of a medium or a hit on a body.
    Sight sight;
    Piece piece;
    bool is_under_surface;
    Hit hit;
    // The number that picks.
    float u;

    // Adds to the weight, and returns whether that part is now the one picked.
    bool picks(Sight path, float3 scattered) {
        weight += scattered;
        if (!any(scattered > 0) || !choose(u, average(scattered) / average(weight))) return false;
        sight = path;
        return true;
    }

    // Adds the next piece of `path`'s ray, and dims the path by it.
    void add_piece(inout Sight path, Piece next) {
        float3 seen = path.weight * next.seen_length();
        emission += seen * next.emission;
        float ended = average(seen * next.sigma_t), depth = min(next.length / 2, 1 / average(next.sigma_t));
        if (ended > 0) distances += ended * float2(path.length + next.start + depth, 1);
        if (picks(path, seen * next.sigma_s)) piece = next;
        path.weight *= next.passed();
    }

    // Adds the light from under the surface at which `path` ends.
    void add_body(Sight path, Hit at, Surface s) {
        float3 wo = -path.ray.direction, scattered = path.weight * material_bsdf(s, wo, 0).diffuse;
        if (average(scattered) > average(weight)) normal = face_forward(s.shading_normal, wo);
        distances += average(path.weight) * float2(path.length, 1);
        is_under_surface = picks(path, scattered);
        hit = at;
    }
};

// The surface that `sight` has come to.
Surface surface_in_sight(Sight sight, Hit hit) {
    Surface s = surface_at(hit);
    set_footprint(s, -sight.ray.direction, final_pixel_width_at(sight.length));
    sight.interior.meet(s, -sight.ray.direction);
    return s;
}

// Follows the camera's ray as the opaque layer does, through at most `max_steps` surfaces. `u` is uniform.
Haze haze_along(Ray from_camera, uint max_steps, uint max_bounces, float u) {
    Haze haze = (Haze)0;
    haze.u = u;
    Sight sight = sight_along(from_camera);
    [loop] for (uint step = 1; sight.bounces < max_bounces; step++) {
        Hit hit = trace_closest(sight.ray);
        March march = march_along(sight.interior, sight.ray, hit.t);
        [loop] for (uint i = 0; i < march.count; i++) haze.add_piece(sight, march.piece(i));
        if (hit.instance == NONE) break;
        sight.length += hit.t;
        Surface s = surface_in_sight(sight, hit);
        if (is_lit_from_below(s.material)) {
            haze.add_body(sight, hit, s);
            break;
        }
        if (step == max_steps || !sight.passes(s, material_appearance(s, -sight.ray.direction))) break;
    }
    return haze;
}

// Picks a point of the haze's piece, and returns its weight over that of the piece's mean channel. One channel picks the
// distance, and the weight combines all three (Wilkie et al. 2014).
float3 place_in_medium(Haze haze, float2 u, inout PathVertex<PlainSampling> vertex) {
    Piece piece = haze.piece;
    float3 density = haze.sight.weight * piece.sigma_s, shares = density * piece.seen_length();
    float pick = u.x * dot(shares, 1);
    uint channel = pick < shares.r ? 0 : pick < shares.r + shares.g ? 1 : 2;
    float sigma = piece.sigma_t[channel], seen = u.y * piece.seen_length()[channel];
    float distance = sigma * seen < THIN_DEPTH ? seen : -log(1 - sigma * seen) / sigma;
    vertex = medium_vertex(haze.sight.interior, haze.sight.ray, piece.start + distance);
    density *= transmittance(piece.sigma_t, distance);
    return density / average(density);
}

// The same for the point at which light has entered the haze's body.
float3 place_on_body(Haze haze, Sobol numbers, inout PathVertex<PlainSampling> vertex) {
    vertex.surface = surface_in_sight(haze.sight, haze.hit);
    vertex.wo = -haze.sight.ray.direction;
    vertex.bsdf = material_bsdf(vertex.surface, vertex.wo, 0);
    float3 weight = haze.sight.weight / average(haze.sight.weight * vertex.bsdf.diffuse);
    // The boundary's own reflection is in the opaque layer.
    vertex.bsdf.chances.diffuse = 1;
    return weight * resolve_subsurface(vertex.surface, vertex.bsdf, vertex.wo, weight, numbers);
}

// A walk that has turned at the picked place, with the direct light there. Both are divided by the haze's weight.
Walk walk_from(Haze haze, Noise noise, inout Random random) {
    PathVertex<PlainSampling> vertex = (PathVertex<PlainSampling>)0;
    Walk walk = (Walk)0;
    walk.interior = haze.sight.interior;
    if (SCENE_HAS(BSDF_SUBSURFACE) && haze.is_under_surface) {
        walk.throughput = place_on_body(haze, sobol_sample(asuint(random.next()), 0), vertex);
    } else if (HAS_SCATTERING) {
        walk.throughput = place_in_medium(haze, noise.next2(), vertex);
    }
    walk.throughput *= select(haze.weight > 0, average(haze.weight) / haze.weight, 0);
    if (any(walk.throughput > 0)) turn_at(walk, vertex, random);
    return walk;
}
