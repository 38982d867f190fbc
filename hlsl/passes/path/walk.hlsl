// One path, a vertex at a time: next-event estimation, MIS and Russian roulette, all unbiased.
#pragma once
#include "gpu/PathSettings.hlsl"
#include "passes/path/filter.hlsl"
#include "passes/path/path.hlsl"
#include "passes/path/vertex.hlsl"

ConstantBuffer<PathSettings> settings;

// The pixel filter already averages textures over a pixel, so each sample filters them over only this share of it.
static const float TEXTURE_SHARPNESS = 0.5;
// How much of a lobe's width widens the ray cone that filters textures.
static const float CONE_SPREAD_PER_ALPHA = 0.1;
// Past this many bounces even a bright path may be ended, so that one trapped between mirrors cannot stall the device.
static const uint LONG_PATH = 128;
static const float LONG_PATH_SURVIVAL = 0.99;

Path start_path(uint2 pixel, Sobol random, bool guided) {
    Path path = (Path)0;
    FilterSample film = sample_filter(random.next2());
    float2 u_lens = 0.5;
    if (view.lens_radius > 0) u_lens = random.next2();
    path.ray = camera_ray(pixel + 0.5 + film.offset, u_lens);
    path.throughput = film.weight;
    path.worth = 1;
    path.cone_width = TEXTURE_SHARPNESS * pixel_width_at(view.near);
    path.cone_spread = TEXTURE_SHARPNESS * view.cone_spread;
    path.interior = camera_interior();
    path.cell = guided ? NONE : UNGUIDED;
    path.random = random;
    return path;
}

// Whether the path may only find emitters, and scatter no more.
bool is_at_end(Path path) { return path.bounces >= settings.max_depth || (DIRECT_LIGHT_ONLY && path.is_blurred); }

uint last_cell(Path path) { return path.cell == UNGUIDED ? NONE : path.cell; }

float3 weighted_emission(Path path, Surface s) {
    float3 emitted = surface_emission(s, -path.ray.direction);
    if (any(emitted != 0) && path.pdf > 0) {
        emitted *= mis_weight(path.pdf, guided_light_pdf(last_cell(path), path.from, path.horizon, s));
    }
    if (!path.is_blurred) emitted += material_glow(s);
    return emitted;
}

float3 weighted_environment(Path path) {
    if (!HAS_ENVIRONMENT) return 0;
    float3 emitted = environment_radiance(path.ray.direction);
    if (path.pdf > 0) {
        emitted *= mis_weight(path.pdf, guided_environment_pdf(last_cell(path), path.from, path.horizon,
                path.ray.direction));
    }
    return emitted;
}

// With LIGHT_CROSSES_SURFACES, it also traces the ray.
Connection connect_to_light(inout Path path, inout PathVertex vertex) {
    float u_fine = path.random.next_independent();
    float2 u = path.random.next2();
    Connection connection = (Connection)0;
    if (!vertex.has_smooth_lobes()) return connection;
    LightSample light = sample_guided_light(vertex.cell, vertex.surface.position, vertex.horizon(), u_fine, u);
    if (!(light.pdf > 0)) return connection;
    BsdfValue value = vertex.evaluate(light.direction);
    float weight = light_mis_weight(light, value.pdf);
    connection.ray = shadow_ray(vertex.surface.position, vertex.origin(light.direction), light);
    connection.radiance = path.throughput * value.f_cos * light.radiance * (weight / light.pdf);
    connection.cluster = light.cluster;
    Interior interior = vertex.interior_towards(light.direction, path.interior);
    if (!LIGHT_CROSSES_SURFACES) {
        connection.radiance *= medium_passage(interior, connection.ray.t_max);
    } else if (any(connection.radiance != 0)) {
        Passage passage = light_passage(connection.ray, interior);
        connection.radiance *= passage.share;
        vertex.aim_at(light, passage.blur);
    }
    return connection;
}

// Goes straight on through a surface, and is still weighed against the last vertex's light sample. False if the path
// has crossed too many.
bool cross_straight(inout Path path, Surface s) {
    path.interior.scatter(s, -path.ray.direction, true);
    path.ray.origin = ray_from(s, path.ray.direction).origin;
    return ++path.crossings < MAX_CROSSINGS;
}

// Turns the path at a vertex, or ends it.
void scatter(inout Path path, PathVertex vertex, inout Step step) {
    float u_lobe = path.random.next(), guide_factor;
    BsdfSample next = vertex.sample(u_lobe, path.random.next2(), guide_factor);
    if (!(next.pdf > 0)) return;
    path.throughput *= next.weight;
    path.worth *= square(next.eta) * guide_factor;
    if (is_pane(vertex.surface.flags) && is_straight(next)) {
        step.goes_on = cross_straight(path, vertex.surface);
        return;
    }
    if (MEETS_PANES && is_at_end(path)) return;
    if (DIRECT_LIGHT_ONLY && next.is_delta && path.bounces + 1 >= settings.max_depth) return;
    path.ray = make_ray(vertex.origin(next.wi), next.wi);
    path.interior = vertex.interior_towards(next.wi, path.interior);
    if (path.cell != UNGUIDED) path.cell = vertex.cell;
    path.from = vertex.surface.position;
    path.horizon = vertex.horizon();
    path.pdf = next.is_delta ? 0 : next.pdf;
    if (!next.is_delta) path.cone_spread += CONE_SPREAD_PER_ALPHA * next.alpha;
    if (!next.is_delta) path.is_blurred = true;
    path.bounces++;

    float survival = min(max_component(abs(path.throughput)) * path.worth / settings.roulette_threshold,
            path.bounces < LONG_PATH ? 1 : LONG_PATH_SURVIVAL);
    step.goes_on = path.random.next() < survival;
    step.guidable = !next.is_delta && next.alpha >= MIN_GUIDED_ALPHA;
    path.throughput /= survival;
}

// In place of light, asks whether one direction above the first surface is open.
void sample_occlusion(inout Path path, Hit hit, inout Step step) {
    Surface s = surface_at(hit);
    if (HAS_INTERFACES && (s.flags & INSTANCE_INTERFACE)) {
        step.goes_on = cross_straight(path, s);
        return;
    }
    Frame frame = frame_around(face_forward(s.normal, -path.ray.direction));
    float3 direction = frame.to_world(sample_cosine_hemisphere(path.random.next2()));
    step.light.ray = ray_from(s, direction, min(settings.occlusion_distance, FAR_AWAY));
    step.light.radiance = path.throughput * settings.occlusion_scale;
    if (LIGHT_CROSSES_SURFACES && trace_closest(step.light.ray).instance != NONE) step.light.radiance = 0;
}

// Takes the path to the vertex that its ray found, and gives it its next ray.
Step advance(inout Path path, Hit hit) {
    Step step = (Step)0;
    step.cell = NONE;
    if (OCCLUSION_ONLY) {
        if (hit.instance != NONE) sample_occlusion(path, hit, step);
        return step;
    }
    PathVertex vertex = (PathVertex)0;
    vertex.wo = -path.ray.direction;
    if (HAS_MEDIA) {
        GpuMedium medium = path.interior.medium();
        vertex.in_medium = fly(medium, HAS_SCATTERING ? path.random.next() : 0, hit.t, path.throughput);
        vertex.g = medium.g;
    }
    path.cone_width += path.cone_spread * hit.t;
    if (vertex.is_volume()) {
        vertex.surface.position = path.ray.origin + hit.t * path.ray.direction;
    } else if (hit.instance == NONE) {
        step.emitted = path.throughput * weighted_environment(path);
        return step;
    } else {
        vertex.surface = surface_at(hit);
        step.emitted = path.throughput * weighted_emission(path, vertex.surface);
        if (HAS_INTERFACES && (vertex.surface.flags & INSTANCE_INTERFACE)) {
            // In pbrt's direct lighting the camera does not see such a surface, and light does not pass it.
            if (DIRECT_LIGHT_ONLY && !path.is_blurred) step.emitted = 0;
            step.goes_on = !(DIRECT_LIGHT_ONLY && path.is_blurred) && cross_straight(path, vertex.surface);
            return step;
        }
    }
    if (is_at_end(path) && !is_pane(vertex.surface.flags)) return step;
    if (!vertex.is_volume()) {
        path.interior.meet(vertex.surface, vertex.wo);
        set_footprint(vertex.surface, vertex.wo, path.cone_width);
        float pixel_width = pixel_width_at(distance(vertex.surface.position, view.position));
        vertex.bsdf = material_bsdf(vertex.surface, vertex.wo, path.random.next_independent(), pixel_width);
    }
    step.cell = guide_cell(vertex.surface.position, face_forward(vertex.surface.normal, vertex.wo));
    vertex.follow_guide(path.cell == UNGUIDED ? NONE : step.cell);
    if (!MEETS_PANES || !is_at_end(path)) step.light = connect_to_light(path, vertex);
    scatter(path, vertex, step);
    return step;
}

// What a light sample adds, once its ray has been traced.
float3 unblocked_radiance(Connection light) {
    if (LIGHT_CROSSES_SURFACES) return light.radiance;
    return any(light.radiance != 0) && !trace_shadow(light.ray) ? light.radiance : 0;
}
