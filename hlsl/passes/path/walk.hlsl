// One path, a vertex at a time: next-event estimation, MIS and Russian roulette, all unbiased.
#pragma once
#include "gpu/PathSettings.hlsl"
#include "lib/random.hlsl"
#include "passes/path/filter.hlsl"
#include "passes/path/vertex.hlsl"

ConstantBuffer<PathSettings> settings;

// The pixel filter already averages textures over a pixel, so each sample filters them over only this share of it.
static const float TEXTURE_SHARPNESS = 0.5;
// How much of a lobe's width widens the ray cone that filters textures.
static const float CONE_SPREAD_PER_ALPHA = 0.1;

struct Path {
    Ray ray;
    Sobol random;
    float3 radiance;
    float3 throughput;
    // Undoes, for the roulette, what refraction and the guide have done to the throughput.
    float worth;
    float cone_width, cone_spread;
    MediumId medium;
    uint bounces, interfaces;
    // The last vertex, and the density with which it chose the ray: 0 if sampling a light there could not have.
    float3 from, horizon;
    uint cell;
    float pdf;
};

// What the guide can learn from one vertex.
struct Lesson {
    // NONE if the path did not scatter.
    uint cell;
    // What the sampled light added to the path, and its cluster.
    float3 direct;
    uint cluster;
    // Whether the guide could have chosen the direction that the path went on in.
    bool guidable;
};

Path start_path(uint2 pixel, Sobol random) {
    Path path = (Path)0;
    path.random = random;
    FilterSample film = sample_filter(path.random.next2());
    float2 u_lens = 0.5;
    if (view.lens_radius > 0) u_lens = path.random.next2();
    path.ray = camera_ray(pixel + 0.5 + film.offset, u_lens);
    path.throughput = film.weight;
    path.worth = 1;
    path.cone_width = TEXTURE_SHARPNESS * view.cone_width;
    path.cone_spread = TEXTURE_SHARPNESS * view.cone_spread;
    path.medium = CAMERA_MEDIUM;
    return path;
}

// How many light samples a vertex compares before it traces one shadow ray.
uint light_candidates(uint bounces) { return bounces == 0 ? settings.first_candidates : settings.later_candidates; }

void add_emission(inout Path path, Surface s) {
    float3 emitted = surface_emission(s, -path.ray.direction);
    if (any(emitted != 0) && path.pdf > 0) emitted *= mis_weight(path.pdf, guided_light_pdf(path.cell, path.from, path.horizon, s));
    if (path.bounces == 0) emitted += material_glow(s);
    path.radiance += path.throughput * emitted;
}

void add_environment(inout Path path) {
    if (!HAS_ENVIRONMENT) return;
    float weight = path.pdf > 0 ? mis_weight(path.pdf, guided_environment_pdf(path.cell, path.from, path.horizon, path.ray.direction)) : 1;
    path.radiance += path.throughput * weight * environment_radiance(path.ray.direction);
}

// A light sample, and what it adds if nothing blocks it.
struct Connection {
    Ray ray;
    float3 radiance;
    uint cluster;
};

// Keeps one of a few stratified light samples, in proportion to what it would add (Talbot et al. 2005).
Connection connect_to_light(PathVertex vertex, uint candidates, inout Sobol random) {
    float2 u = random.next2();
    float u_keep = random.next_independent(), total = 0;
    Connection kept = (Connection)0;
    [loop] for (uint i = 0; i < candidates && vertex.has_smooth_lobes(); i++) {
        float2 u_light = float2((i + u.x) / candidates, frac(u.y + i * 0.618034));
        LightSample light = sample_guided_light(vertex.cell, vertex.surface.position, vertex.horizon(), frac(u_keep * 4096), min(u_light, ONE_MINUS_EPSILON));
        if (!(light.pdf > 0)) continue;
        BsdfValue value = vertex.evaluate(light.direction);
        float3 radiance = value.f_cos * light.radiance / light.pdf;
        if (!light.is_delta) radiance *= mis_weight(light.pdf, value.pdf / candidates);
        float weight = average(abs(radiance));
        total += weight;
        if (weight > 0 && choose(u_keep, weight / total)) {
            kept.ray = shadow_ray(vertex.surface, light);
            kept.radiance = radiance / weight;
            kept.cluster = light.cluster;
        }
    }
    kept.radiance *= total / candidates;
    return kept;
}

// Turns the path at a vertex. False if it ends there.
bool scatter(inout Path path, PathVertex vertex, inout Lesson lesson) {
    float u_lobe = path.random.next();
    float guide_factor;
    BsdfSample next = vertex.sample(u_lobe, path.random.next2(), guide_factor);
    if (!(next.pdf > 0)) return false;
    lesson.guidable = !next.is_delta && next.alpha >= MIN_GUIDED_ALPHA;
    path.cell = vertex.cell;
    path.from = vertex.surface.position;
    path.horizon = vertex.horizon();
    path.pdf = next.is_delta ? 0 : next.pdf / light_candidates(path.bounces);
    path.ray = ray_from(vertex.surface, next.wi);
    path.throughput *= next.weight;
    path.worth *= square(next.eta) * guide_factor;
    if (!next.is_delta) path.cone_spread += CONE_SPREAD_PER_ALPHA * next.alpha;
    if (HAS_MEDIA) path.medium = medium_after(vertex.surface, next.wi, path.medium);
    path.bounces++;

    float survival = min(max_component(abs(path.throughput)) * path.worth / settings.roulette_threshold, 1);
    if (!(path.random.next() < survival)) return false;
    path.throughput /= survival;
    return true;
}

// Follows the path's ray to its next vertex and on from there. False when the path has ended.
bool extend(inout Path path, bool guided, out Lesson lesson) {
    lesson = (Lesson)0;
    lesson.cell = NONE;
    Hit hit = trace_closest(path.ray);
    PathVertex vertex = (PathVertex)0;
    vertex.wo = -path.ray.direction;
    if (HAS_MEDIA) {
        GpuMedium medium = medium_of(path.medium);
        vertex.in_medium = fly(medium, HAS_SCATTERING ? path.random.next() : 0, hit.t, path.throughput);
        vertex.g = medium.g;
    }
    path.cone_width += path.cone_spread * hit.t;
    if (vertex.is_volume()) {
        vertex.surface.position = path.ray.origin + hit.t * path.ray.direction;
    } else if (hit.instance == NONE) {
        add_environment(path);
        return false;
    } else {
        vertex.surface = surface_at(hit);
        add_emission(path, vertex.surface);
        if (HAS_INTERFACES && (vertex.surface.flags & INSTANCE_INTERFACE)) {
            bool cull_back = path.ray.cull_back;
            path.medium = medium_after(vertex.surface, path.ray.direction, path.medium);
            path.ray = ray_from(vertex.surface, path.ray.direction);
            path.ray.cull_back = cull_back;
            return ++path.interfaces < MAX_INTERFACES;
        }
    }
    if (path.bounces >= settings.max_depth) return false;
    if (!vertex.is_volume()) {
        set_footprint(vertex.surface, vertex.wo, path.cone_width);
        vertex.bsdf = material_bsdf(vertex.surface, vertex.wo, path.random.next_independent());
    }
    lesson.cell = guide_cell(vertex.surface.position, face_forward(vertex.surface.normal, vertex.wo));
    vertex.follow_guide(guided ? lesson.cell : NONE);

    Connection light = connect_to_light(vertex, light_candidates(path.bounces), path.random);
    light.radiance *= path.throughput;
    MediumId light_medium = medium_after(vertex.surface, light.ray.direction, path.medium);
    // Scattering first frees the vertex's registers before the shadow ray needs them.
    bool goes_on = scatter(path, vertex, lesson);
    if (any(light.radiance != 0) && !trace_shadow(light.ray)) {
        if (HAS_MEDIA) light.radiance *= transmittance(light.ray, light_medium);
        path.radiance += light.radiance;
        lesson.direct = light.radiance;
        lesson.cluster = light.cluster;
    }
    return goes_on;
}
