// One path, a vertex at a time: next-event estimation, MIS and Russian roulette, all unbiased.
#pragma once
#include "gpu/PathSettings.hlsl"
#include "gpu/PathState.hlsl"
#include "lib/random.hlsl"
#include "passes/path/filter.hlsl"
#include "passes/path/vertex.hlsl"

ConstantBuffer<PathSettings> settings;

// The pixel filter already averages textures over a pixel, so each sample filters them over only this share of it.
static const float TEXTURE_SHARPNESS = 0.5;
// How much of a lobe's width widens the ray cone that filters textures.
static const float CONE_SPREAD_PER_ALPHA = 0.1;
// In place of a cell: the path never follows the guide.
static const uint UNGUIDED = NONE - 1;

// A path between two vertices.
struct Path {
    PathState state;
    Ray ray;
};

// A light sample, and what it adds to the path if nothing blocks it.
struct Connection {
    Ray ray;
    float3 radiance;
    uint cluster;
};

// What one vertex gives.
struct Step {
    // The light that the path found there.
    float3 emitted;
    Connection light;
    bool goes_on;
    // The guide's cell, or NONE if the path did not scatter, and whether the guide could have chosen its direction.
    uint cell;
    bool guidable;
};

void keep_random(inout PathState state, Sobol random) { state.random = uint2(random.reversed_index, random.state); }

Path start_path(uint2 pixel, Sobol random, bool guided) {
    Path path = (Path)0;
    FilterSample film = sample_filter(random.next2());
    float2 u_lens = 0.5;
    if (view.lens_radius > 0) u_lens = random.next2();
    path.ray = camera_ray(pixel + 0.5 + film.offset, u_lens);
    path.state.throughput = film.weight;
    path.state.worth = 1;
    path.state.cone_width = TEXTURE_SHARPNESS * view.cone_width;
    path.state.cone_spread = TEXTURE_SHARPNESS * view.cone_spread;
    path.state.medium = CAMERA_MEDIUM;
    path.state.cell = guided ? NONE : UNGUIDED;
    keep_random(path.state, random);
    return path;
}

uint last_cell(PathState state) { return state.cell == UNGUIDED ? NONE : state.cell; }

float3 weighted_emission(Path path, Surface s) {
    PathState state = path.state;
    float3 emitted = surface_emission(s, -path.ray.direction);
    if (any(emitted != 0) && state.pdf > 0) emitted *= mis_weight(state.pdf, guided_light_pdf(last_cell(state), state.from, state.horizon, s));
    if (state.bounces == 0) emitted += material_glow(s);
    return emitted;
}

float3 weighted_environment(Path path) {
    if (!HAS_ENVIRONMENT) return 0;
    PathState state = path.state;
    float3 emitted = environment_radiance(path.ray.direction);
    if (state.pdf > 0) emitted *= mis_weight(state.pdf, guided_environment_pdf(last_cell(state), state.from, state.horizon, path.ray.direction));
    return emitted;
}

Connection connect_to_light(PathState state, PathVertex vertex, inout Sobol random) {
    float u_fine = random.next_independent();
    float2 u = random.next2();
    Connection connection = (Connection)0;
    if (!vertex.has_smooth_lobes()) return connection;
    LightSample light = sample_guided_light(vertex.cell, vertex.surface.position, vertex.horizon(), u_fine, u);
    if (!(light.pdf > 0)) return connection;
    BsdfValue value = vertex.evaluate(light.direction);
    float weight = light.is_delta ? 1 : mis_weight(light.pdf, value.pdf);
    connection.ray = shadow_ray(vertex.surface, light);
    connection.radiance = state.throughput * value.f_cos * light.radiance * (weight / light.pdf);
    connection.cluster = light.cluster;
    if (HAS_MEDIA) connection.radiance *= transmittance(connection.ray, medium_after(vertex.surface, light.direction, state.medium));
    return connection;
}

// Turns the path at a vertex, or ends it.
void scatter(inout Path path, PathVertex vertex, inout Sobol random, inout Step step) {
    float u_lobe = random.next(), guide_factor;
    BsdfSample next = vertex.sample(u_lobe, random.next2(), guide_factor);
    if (!(next.pdf > 0)) return;
    path.ray = ray_from(vertex.surface, next.wi);
    PathState state = path.state;
    if (state.cell != UNGUIDED) state.cell = vertex.cell;
    state.from = vertex.surface.position;
    state.horizon = vertex.horizon();
    state.pdf = next.is_delta ? 0 : next.pdf;
    state.throughput *= next.weight;
    state.worth *= square(next.eta) * guide_factor;
    if (!next.is_delta) state.cone_spread += CONE_SPREAD_PER_ALPHA * next.alpha;
    if (HAS_MEDIA) state.medium = medium_after(vertex.surface, next.wi, state.medium);
    state.bounces++;

    float survival = min(max_component(abs(state.throughput)) * state.worth / settings.roulette_threshold, 1);
    step.goes_on = random.next() < survival;
    step.guidable = !next.is_delta && next.alpha >= MIN_GUIDED_ALPHA;
    state.throughput /= survival;
    path.state = state;
}

// Goes straight on through an invisible boundary. False if the path has met too many.
bool cross_interface(inout Path path, Surface s) {
    path.state.medium = medium_after(s, path.ray.direction, path.state.medium);
    path.ray.origin = ray_from(s, path.ray.direction).origin;
    return ++path.state.interfaces < MAX_INTERFACES;
}

Step advance(inout Path path, Hit hit, inout Sobol random) {
    Step step = (Step)0;
    step.cell = NONE;
    PathVertex vertex = (PathVertex)0;
    vertex.wo = -path.ray.direction;
    if (HAS_MEDIA) {
        GpuMedium medium = medium_of(path.state.medium);
        vertex.in_medium = fly(medium, HAS_SCATTERING ? random.next() : 0, hit.t, path.state.throughput);
        vertex.g = medium.g;
    }
    path.state.cone_width += path.state.cone_spread * hit.t;
    if (vertex.is_volume()) {
        vertex.surface.position = path.ray.origin + hit.t * path.ray.direction;
    } else if (hit.instance == NONE) {
        step.emitted = path.state.throughput * weighted_environment(path);
        return step;
    } else {
        vertex.surface = surface_at(hit);
        step.emitted = path.state.throughput * weighted_emission(path, vertex.surface);
        if (HAS_INTERFACES && (vertex.surface.flags & INSTANCE_INTERFACE)) {
            step.goes_on = cross_interface(path, vertex.surface);
            return step;
        }
    }
    if (path.state.bounces >= settings.max_depth) return step;
    if (!vertex.is_volume()) {
        set_footprint(vertex.surface, vertex.wo, path.state.cone_width);
        float pixel_width = pixel_width_at(distance(vertex.surface.position, view.position));
        vertex.bsdf = material_bsdf(vertex.surface, vertex.wo, random.next_independent(), pixel_width);
    }
    step.cell = guide_cell(vertex.surface.position, face_forward(vertex.surface.normal, vertex.wo));
    vertex.follow_guide(path.state.cell == UNGUIDED ? NONE : step.cell);
    step.light = connect_to_light(path.state, vertex, random);
    scatter(path, vertex, random, step);
    return step;
}

// Takes the path to the vertex that its ray found, and gives it its next ray.
Step advance(inout Path path, Hit hit) {
    Sobol random = { path.state.random.x, path.state.random.y };
    Step step = advance(path, hit, random);
    keep_random(path.state, random);
    return step;
}

// What a light sample adds, once its ray has been traced.
float3 unblocked_radiance(Connection light) { return any(light.radiance != 0) && !trace_shadow(light.ray) ? light.radiance : 0; }
