// One path, a vertex at a time: next-event estimation, MIS and Russian roulette, all unbiased.
#pragma once
#include "gpu/PathSettings.hlsl"
#include "lib/trace.hlsl"
#include "lib/subsurface.hlsl"
#include "lib/vertex.hlsl"
#include "passes/path/filter.hlsl"
#include "passes/path/path.hlsl"
#ifdef HAS_COMPOUND_LENS
#include "passes/path/compound_lens.hlsl"
#endif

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
#ifdef HAS_COMPOUND_LENS
    path.throughput *= compound_lens_ray(pixel + 0.5 + film.offset, u_lens, path.ray);
    // A ray that the lens stops finds nothing.
    if (all(path.throughput == 0)) path.ray.t_max = 0;
#endif
    path.worth = 1;
    path.cone_width = TEXTURE_SHARPNESS * pixel_width_at(view.near);
    path.cone_spread = TEXTURE_SHARPNESS * view.cone_spread;
    path.interior = camera_interior();
    path.last.sampling.cell = guided ? NONE : UNGUIDED;
    path.random = random;
    return path;
}

// Whether the path may only find emitters, and scatter no more.
bool is_at_end(Path path) { return path.bounces >= settings.max_depth || (DIRECT_LIGHT_ONLY && path.is_blurred); }

void connect_to_light(inout Path path, inout PathVertex<GuidedSampling> vertex, inout Step step) {
    float u_fine = path.random.next_independent();
    step.connection = vertex.connect(path.interior, u_fine, path.random.next2());
    step.connection.radiance *= path.throughput;
    // A queued ray does not see invisible boundaries, and comes too late to aim at a light behind a hazy pane.
    step.is_traced = HAS_INTERFACES || (HAS_HAZY_PANES && is_small(step.connection.light));
    if (step.is_traced && any(step.connection.radiance != 0)) {
        Passage passage = light_passage(step.connection.ray, step.connection.interior);
        step.connection.radiance *= passage.share;
        vertex.aim_at(step.connection.light, passage.blur);
    }
}

// Goes straight on through a surface, and is still weighed against the last vertex's light sample. False if the path
// has crossed too many.
bool cross_straight(inout Path path, Surface s) {
    path.interior.scatter(s, -path.ray.direction, true);
    path.ray.origin = ray_from(s, path.ray.direction).origin;
    return ++path.crossings < MAX_CROSSINGS;
}

// Turns the path at a vertex, or ends it.
void scatter(inout Path path, PathVertex<GuidedSampling> vertex, inout Step step) {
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
    path.last = vertex.depart(next, path.ray, path.interior);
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
    step.connection.ray = ray_from(s, direction, min(settings.occlusion_distance, FAR_AWAY));
    step.connection.radiance = path.throughput * settings.occlusion_scale;
    step.connection.interior = path.interior;
    step.is_traced = HAS_INTERFACES;
    if (step.is_traced) step.connection.radiance *= light_passage(step.connection.ray, path.interior).share;
}

// Takes the path to the vertex that its ray found, and gives it its next ray.
Step advance(inout Path path, Hit hit) {
    Step step = (Step)0;
    step.cell = NONE;
    if (OCCLUSION_ONLY) {
        if (hit.instance != NONE) sample_occlusion(path, hit, step);
        return step;
    }
    PathVertex<GuidedSampling> vertex = (PathVertex<GuidedSampling>)0;
    vertex.wo = -path.ray.direction;
    if (HAS_MEDIA) {
        GpuMedium medium = path.interior.medium();
        float u = HAS_SCATTERING || FIELD_FEATURES ? path.random.next() : 0;
        uint seed = hash(uint2(path.random.state, path.random.reversed_index));
        vertex.in_medium = fly(medium, path.ray, u, seed, hit.t, path.throughput, step.emitted);
        if (is_at_end(path)) step.emitted = 0;
        vertex.g = medium.g;
    }
    path.cone_width += path.cone_spread * hit.t;
    if (vertex.is_volume()) {
        vertex.surface.position = path.ray.origin + hit.t * path.ray.direction;
    } else if (hit.instance == NONE) {
        step.emitted += path.throughput * path.last.environment(path.ray.direction, path.ray.origin);
        return step;
    } else {
        vertex.surface = surface_at(hit);
        step.emitted += path.throughput * path.last.emission(vertex.surface, vertex.wo);
        if (!path.is_blurred) step.emitted += path.throughput * material_glow(vertex.surface);
        if (HAS_INTERFACES && (vertex.surface.flags & INSTANCE_INTERFACE)) {
            if (DIRECT_LIGHT_ONLY && !path.is_blurred) step.emitted = 0;
            if (INTERFACES_CAST_SHADOWS && path.last.pdf > 0) {
                // pbrt-v3 leaves the emitters beyond to the light samples that this surface stops, and pbrt-v4 to the ray.
                path.last.pdf = HAS(materials[vertex.surface.material], BSDF_PBRT_V3) ? 1 / FAR_AWAY : 0;
            }
            step.goes_on = cross_straight(path, vertex.surface);
            return step;
        }
    }
    if (is_at_end(path) && !is_pane(vertex.surface.flags)) return step;
    if (!vertex.is_volume()) {
        path.interior.meet(vertex.surface, vertex.wo);
        set_footprint(vertex.surface, vertex.wo, path.cone_width);
        float pixel_width = pixel_width_at(distance(vertex.surface.position, view.position));
        if (SCENE_HAS(BSDF_DISPERSIVE)) vertex.surface.band = band_or_new(path.band, path.random.next());
        vertex.bsdf = material_bsdf(vertex.surface, vertex.wo, path.random.next_independent(), pixel_width);
        if (HAS(vertex.bsdf, BSDF_PBRT_V4) && !HAS(vertex.bsdf, BSDF_DIFFUSE_TRANSMISSION | BSDF_REFRACTS | BSDF_THIN)) {
            step_off_curve(vertex.surface, vertex.wo);
        }
        take_band(path.band, path.throughput, vertex.surface, vertex.bsdf);
        if (!DIRECT_LIGHT_ONLY && HAS(vertex.bsdf, BSDF_SUBSURFACE)) {
            path.throughput *= resolve_subsurface(vertex.surface, vertex.bsdf, vertex.wo, path.throughput, path.random);
            if (all(path.throughput == 0)) return step;
        }
    }
    step.cell = guide_cell(vertex.surface.position, face_forward(vertex.surface.normal, vertex.wo));
    vertex.follow(path.last.sampling.moved_to(step.cell));
    if (!MEETS_PANES || !is_at_end(path)) connect_to_light(path, vertex, step);
    scatter(path, vertex, step);
    return step;
}

// What a step's light sample adds, once its ray has been traced.
float3 unblocked_radiance(Step step) {
    Connection light = step.connection;
    if (HAS_INTERFACES || step.is_traced || all(light.radiance == 0)) return light.radiance;
    return light.radiance * light_passage(light.ray, light.interior).share;
}
