// One path, a vertex at a time: next-event estimation, MIS and Russian roulette.
#pragma once
#include "lib/trace.hlsl"
#include "lib/subsurface.hlsl"
#include "lib/vertex.hlsl"
#include "passes/path/filter.hlsl"
#include "passes/path/light/shares.hlsl"
#include "passes/path/path.hlsl"
#ifdef HAS_COMPOUND_LENS
#include "passes/path/compound_lens.hlsl"
#endif
#if LIGHT_PATHS
#include "passes/path/light/merge.hlsl"
#endif
#if REUSES_PATHS
#include "passes/path/reuse/lend.hlsl"
#else
#include "passes/path/reuse/keep.hlsl"
#endif

// How much of a lobe's width widens the ray cone that filters textures.
static const float CONE_SPREAD_PER_ALPHA = 0.1;
// Past this many bounces even a bright path may be ended, so that one trapped between mirrors cannot stall the device.
static const uint LONG_PATH = 128;
static const float LONG_PATH_SURVIVAL = 0.99;

Path start_path(uint2 pixel, Sobol random, bool guided) {
    Path path = path_at_camera();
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
    path.last.sampling.cell = guided ? NONE : UNGUIDED;
    path.random = random;
    return path;
}

// Whether the path may only find emitters, and scatter no more.
bool is_at_end(Path path) { return path.bounces >= settings.max_depth || (DIRECT_LIGHT_ONLY && path.is_blurred); }

// A step has room for one light sample. If two give light, either is kept for both.
void keep_either(inout Connection kept, Connection other, inout Sobol random) {
    bool are_both_lit = any(kept.radiance != 0) && any(other.radiance != 0);
    if (are_both_lit ? random.next_independent() < 0.5 : any(other.radiance != 0)) kept = other;
    if (are_both_lit) kept.radiance *= 2;
}

void connect_to_light(inout Path path, inout PathVertex<GuidedSampling> vertex, inout Step step) {
    float u_fine = path.random.next_independent();
    float2 u = path.random.next2();
    step.connection = vertex.connect(path.interior, u_fine, u);
    step.connection.radiance *= share_of_connection(path, step.connection, vertex.surface.position);
#if LIGHT_PATHS
    if (makes_glints(path, vertex)) keep_either(step.connection, connect_to_glint(path, vertex, u_fine, u), path.random);
#endif
    step.connection.radiance *= path.throughput;
    // A queued ray comes too late to aim at a light behind a hazy pane.
    step.is_traced = HAS_HAZY_PANES && is_small(step.connection.light);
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

// The chance that Russian roulette spares a path. `brightness` is 1 at the threshold.
float survival_chance(float brightness, uint bounces) {
    return min(brightness, bounces < LONG_PATH ? 1 : LONG_PATH_SURVIVAL);
}

// Turns the path at a vertex, or ends it.
void scatter(inout Path path, inout PathVertex<GuidedSampling> vertex, inout Step step) {
    // For the direction, the lobe and the roulette.
    float4 u = path.random.next4();
    float guide_factor;
    BsdfSample next = vertex.sample(u.z, u.xy, guide_factor);
    if (!(next.pdf > 0)) return;
    path.throughput *= next.weight;
    path.worth *= square(next.eta) * guide_factor;
    if (is_pane(vertex.surface.flags) && is_straight(next)) {
        step.goes_on = cross_straight(path, vertex.surface);
        return;
    }
    if (MEETS_PANES && is_at_end(path)) return;
    if (DIRECT_LIGHT_ONLY && next.is_delta && path.bounces + 1 >= settings.max_depth) return;
#if LIGHT_PATHS
    pass_vertex(path, vertex, next);
    if (next.is_delta && !path.is_blurred) path.glint = glint_after(path, vertex, next, vertex.own.pdf);
#endif
    path.last = vertex.depart(next, path.ray, path.interior);
    if (!next.is_delta) path.cone_spread += CONE_SPREAD_PER_ALPHA * next.alpha;
    if (!next.is_delta) path.is_blurred = true;
    path.bounces++;

    float brightness = max_component(abs(path.throughput)) * path.worth / settings.roulette_threshold;
    // Its next vertex may light brighter pixels than its own.
    if (is_offered(path)) brightness = 1;
    float survival = survival_chance(brightness, path.bounces);
    step.goes_on = u.w < survival;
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
}

// Starts the next vertex on a ray. If a medium scatters the ray before `hit`, the vertex is there, and `hit.t` too.
// What the medium emits on the way is added to `emitted`.
PathVertex<GuidedSampling> fly_along(Ray ray, Interior interior, inout Sobol random, inout Hit hit,
        inout float3 throughput, inout float3 emitted) {
    PathVertex<GuidedSampling> vertex = (PathVertex<GuidedSampling>)0;
    vertex.wo = -ray.direction;
    if (HAS_MEDIA) {
        GpuMedium medium = interior.medium();
        float u = HAS_SCATTERING || FIELD_FEATURES ? random.next() : 0;
        uint seed = hash(uint2(random.state, random.reversed_index));
        vertex.in_medium = fly(medium, ray, u, seed, hit.t, throughput, emitted);
        vertex.g = medium.g;
    }
    if (vertex.is_volume()) vertex.surface.position = ray.origin + hit.t * ray.direction;
    return vertex;
}

// Gives a vertex on a surface its BSDF, and returns the material that it is made from. `u` chooses between mixed ones.
MaterialPoint look_at_material(inout PathVertex<GuidedSampling> vertex, Interior interior, float cone_width, float u) {
    interior.meet(vertex.surface, vertex.wo);
    set_footprint(vertex.surface, vertex.wo, cone_width);
    float pixel_width = pixel_width_at(distance(vertex.surface.position, view.position));
    MaterialPoint material = material_at(vertex.surface, u, pixel_width);
    vertex.bsdf = bsdf_of(material, vertex.surface, vertex.wo);
    return material;
}

// Gives a camera path's vertex on a surface its BSDF. That may narrow the path to a band, or move the vertex.
MaterialPoint meet_surface(inout Path path, inout PathVertex<GuidedSampling> vertex) {
    if (SCENE_HAS(BSDF_DISPERSIVE)) vertex.surface.band = band_or_new(path.band, path.random.next());
    MaterialPoint material = look_at_material(vertex, path.interior, path.cone_width, path.random.next_independent());
    if (HAS(vertex.bsdf, BSDF_PBRT_V4) && !HAS(vertex.bsdf, BSDF_DIFFUSE_TRANSMISSION | BSDF_REFRACTS | BSDF_THIN)) {
        step_off_curve(vertex.surface, vertex.wo);
    }
    if (is_on_curve(vertex.surface)) {
        path.junction.catchment = 0;
        path.junction.is_final = true;
    }
    take_band(path.band, path.throughput, vertex.surface, vertex.bsdf);
    if (!DIRECT_LIGHT_ONLY && HAS(vertex.bsdf, BSDF_SUBSURFACE)) {
        path.throughput *= resolve_subsurface(vertex.surface, vertex.bsdf, vertex.wo, path.throughput, path.random);
        // Light paths end at such a surface, so none can join this path at an earlier vertex.
        path.junction.catchment = 0;
    }
    return material;
}

uint cell_of(PathVertex<GuidedSampling> vertex) {
    return guide_cell(vertex.surface.position, face_forward(vertex.surface.normal, vertex.wo));
}

// Takes the path to the vertex that its ray found, and gives it its next ray.
Step advance(inout Path path, Hit hit) {
    Step step = (Step)0;
    step.cell = NONE;
    Loan loan = begin_step(path, step);
    if (OCCLUSION_ONLY) {
        if (hit.instance != NONE) sample_occlusion(path, hit, step);
        return step;
    }
    PathVertex<GuidedSampling> vertex = fly_along(path.ray, path.interior, path.random, hit, path.throughput, step.emitted);
    if (is_at_end(path)) step.emitted = 0;
    path.cone_width += path.cone_spread * hit.t;
    if (!vertex.is_volume()) {
        if (hit.instance == NONE) {
            float3 sky = path.last.environment(path.ray.direction, path.ray.origin);
            step.emitted += path.throughput * sky * share_of_environment(path);
            lend_sky(path, sky, loan);
            return step;
        }
        PHASE vertex.surface = surface_at(hit);
        float3 emitted = path.last.emission(vertex.surface, vertex.wo);
        lend_emitter(path, vertex.surface, emitted, loan);
        if (any(emitted != 0)) step.emitted += path.throughput * emitted * share_of_emitter(path, vertex.surface);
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
    MaterialPoint material = (MaterialPoint)0;
    if (!vertex.is_volume()) PHASE material = meet_surface(path, vertex);
    if (SCENE_HAS(BSDF_SUBSURFACE) && all(path.throughput == 0)) return step;
#if LIGHT_PATHS && !defined(SKIPS_PHOTONS)
    float3 merged = merged_radiance(path, vertex, settings.max_depth);
    step.emitted += merged;
    step.merged = average(merged);
#endif
    if (!vertex.is_volume()) PHASE take_part(path, vertex, material, loan);
    step.cell = cell_of(vertex);
    vertex.follow(path.last.sampling.moved_to(step.cell));
    if (!MEETS_PANES || !is_at_end(path)) PHASE connect_to_light(path, vertex, step);
    PHASE scatter(path, vertex, step);
    end_step(path, vertex, loan, step);
    return step;
}

// What a step's light sample adds, once its ray has been traced.
float3 unblocked_radiance(Step step) {
    Connection light = step.connection;
    if (step.is_traced || all(light.radiance == 0)) return light.radiance;
    return light.radiance * light_passage(light.ray, light.interior).share;
}
