// Follows paths from the lights. Each vertex may be connected to the lens, and may be left as a photon.
#include "gpu/LightPathPiece.hlsl"
#include "lib/print.hlsl"
#include "passes/path/walk.hlsl"
#include "passes/path/light/source.hlsl"
#include "passes/path/light/splats.hlsl"

ConstantBuffer<LightPathPiece> piece;

// Photons should be about equally bright, so a light path plays Russian roulette early.
static const float LIGHT_ROULETTE = 0.7;
// The light paths of this many samples in a row come from one Sobol sequence.
static const uint SAMPLES_PER_SEQUENCE = 256;

// A path has room for KEPT_VERTICES photons and as many splats. If it makes more, it keeps a random few, which then
// stand for all (Vitter 1985).
struct VertexReservoir {
    uint offered;

    // The place for one more, which is KEPT_VERTICES or greater if it is dropped.
    uint offer(float u) { return ++offered <= KEPT_VERTICES ? offered - 1 : uint(u * offered); }
    uint kept() { return min(offered, KEPT_VERTICES); }
    float scale() { return max(float(offered) / KEPT_VERTICES, 1); }
};

struct LightPath {
    Ray ray;
    Sobol random;
    Interior interior;
    // What is left of the power with which it started.
    float3 throughput;
    uint bounces, crossings;
    bool is_blurred;
    // The band of the spectrum that glass has narrowed it to, or 0.
    uint band;
    // Known from its first bounce on: that power, its `contrast`, and its bin of the aim.
    float3 power;
    float contrast;
    uint bin;
    uint sample;
    // The number of its first photon within the sample, and the place of its first splat.
    uint first_photon, first_splat;
    VertexReservoir photons, splats;
};

// Whether light paths can have any weight at a junction with this area.
bool may_count(LightPath path, float area) { return light_path_weight(catchment(area, 0), path.contrast) > 0; }

// The same vertex as a path would find it that arrives from `wo`, inside `interior`. Materials need not be reciprocal,
// so a light path takes their values as a camera path would.
PathVertex<GuidedSampling> seen_from(PathVertex<GuidedSampling> vertex, float3 wo, Interior interior, float u_material) {
    vertex.wo = wo;
    float cone_width = TEXTURE_SHARPNESS * pixel_width_at(distance_from_camera(vertex.surface.position));
    if (!vertex.is_volume()) look_at_material(vertex, interior, cone_width, u_material);
    return vertex;
}

void leave_photon(inout LightPath path, PathVertex<GuidedSampling> vertex) {
    if (!may_count(path, merge_area(vertex, path.interior, path.sample))) return;
    uint place = path.photons.offer(path.random.next_independent());
    if (place >= KEPT_VERTICES) return;
    Photon photon;
    photon.position = vertex.surface.position;
    photon.flags = min(path.bounces, PHOTON_BOUNCES) | path.bin << PHOTON_BIN_SHIFT
            | (path.is_blurred ? PHOTON_BLURRED : 0) | (vertex.is_volume() ? PHOTON_IN_MEDIUM : 0);
    // Twice FAR_AWAY is still no less than it once it is rounded.
    float contrast = path.contrast < FAR_AWAY ? path.contrast : 2 * FAR_AWAY;
    photon.power_and_contrast = pack_magnitudes(float4(path.power * path.throughput, contrast));
    photon.to_source = pack_direction(vertex.wo);
    photon.normal = vertex.is_volume() ? 0 : pack_direction(vertex.surface.normal);
    photons[first_photon(path.sample) + path.first_photon + place] = photon;
}

void connect_to_lens(inout LightPath path, PathVertex<GuidedSampling> vertex, float u_material) {
    float3 position = vertex.surface.position, wi = vertex.wo;
    if (!may_count(path, lens_area(position))) return;
    Sighting sighting = sight(position, path.random.next2());
    if (!(sighting.pixel_area > 0)) return;
    FilteredPixel film = sample_pixel_around(sighting.film, view.size, path.random.next2());
    if (film.weight == 0) return;
    Ray ray = sighting.ray;
    float3 wo = -ray.direction;
    if (!vertex.is_volume()) {
        if (is_culled(vertex.surface, ray.direction)) return;
        float3 to_end = position + 2 * vertex.surface.offset * face_forward(vertex.surface.normal, wo) - ray.origin;
        ray.direction = normalize(to_end);
        ray.t_max = length(to_end) * (1 - SHADOW_GAP);
    }
    Interior interior;
    float3 passed = view_passage(ray, interior);
    if (all(passed == 0)) return;

    APART vertex = seen_from(vertex, wo, interior, u_material);
    BsdfValue value = vertex.evaluate_own(wi);
    float density = projected_density(vertex, wi, value.pdf);
    if (density > BROAD_DENSITY && path.is_blurred) return;
    float weight = light_path_weight(catchment(lens_area(position), density), path.contrast);
    float3 intensity = path.power * path.throughput * value.f_cos * (vertex.flat_cosine(wo) / vertex.flat_cosine(wi));
    Splat splat;
    splat.radiance = intensity * passed * (weight * film.weight / (sighting.pixel_area * light_paths_per_sample()));
    splat.target = splat_target(film.pixel, path.sample / light_run.samples_per_sweep);
    if (!is_finite(splat.radiance) || all(splat.radiance == 0)) return;
    tally_hits(path.bin, weight, path.sample);
    uint place = path.splats.offer(path.random.next_independent());
    if (place < KEPT_VERTICES) splats[path.first_splat + place] = splat;
}

// What a perfect reflection or refraction leaves of a path's power. Unlike radiance, power does not change with the
// index of refraction, and it does with a shading normal (Veach 1997, chapter 5).
float3 delta_power_share(PathVertex<GuidedSampling> vertex, BsdfSample next) {
    float3 normal = bsdf_shading_normal(vertex.bsdf);
    float arriving = abs(dot(vertex.wo, normal)) / vertex.flat_cosine(vertex.wo);
    float leaving = max(abs(dot(next.wi, normal)), MIN_COSINE) / vertex.flat_cosine(next.wi);
    return next.weight * square(next.eta) * (is_straight(next) ? 1 : arriving / leaving);
}

// Works out a path's power and contrast. `reverse` is its first vertex as a camera path would find it, and
// `own_pdf` the density with which its BSDF would then pick the source, or 0 for a delta lobe.
void note_source(inout LightPath path, Source source, PathVertex<GuidedSampling> reverse, float own_pdf) {
    float3 position = reverse.surface.position, to_light = -source.ray.direction;
    GuidedSampling guide = { light_run.is_guided ? NONE : UNGUIDED };
    reverse.follow(guide.moved_to(cell_of(reverse)));
    float pdf = own_pdf > 0 ? reverse.mixed_pdf(own_pdf, to_light) : 0;
    LastVertex<GuidedSampling> first = { reverse.sampling, position, reverse.horizon(), pdf };
    LightSample seen = source.seen_from(first);
    path.power = source.power(seen, position);
    path.contrast = contrast(seen, position, pdf);
    path.bin = aim_bin(source.cluster, position, to_light);
}

bool pass_through(inout LightPath path, Surface s) {
    path.interior.scatter(s, -path.ray.direction, true);
    path.ray.origin = ray_from(s, path.ray.direction).origin;
    return ++path.crossings < MAX_CROSSINGS;
}

// Turns the path at a vertex. False if it ends there.
bool bounce(inout LightPath path, Source source, PathVertex<GuidedSampling> vertex, float u_material) {
    float u_lobe = path.random.next(), guide_factor;
    BsdfSample next = vertex.sample(u_lobe, path.random.next2(), guide_factor);
    if (!(next.pdf > 0)) return false;
    if (next.is_delta) path.throughput *= delta_power_share(vertex, next);
    if (is_pane(vertex.surface.flags) && is_straight(next)) return pass_through(path, vertex.surface);
    // Its next vertex needs one bounce more, to turn towards the camera.
    if (path.bounces + 1 >= settings.max_depth) return false;

    path.interior = vertex.interior_towards(next.wi, path.interior);
    path.ray = make_ray(vertex.origin(next.wi), next.wi);
    PathVertex<GuidedSampling> reverse = vertex;
    BsdfValue value = bsdf_value(0, 0);
    if (!next.is_delta) {
        reverse = seen_from(vertex, next.wi, path.interior, u_material);
        value = reverse.evaluate_own(vertex.wo);
        path.throughput *= value.f_cos * (vertex.flat_cosine(next.wi) / (vertex.flat_cosine(vertex.wo) * next.pdf));
        path.is_blurred = true;
    }
    if (path.bounces == 0) note_source(path, source, reverse, value.pdf);
    path.bounces++;
    float survival = survival_chance(max_component(path.throughput) / LIGHT_ROULETTE, path.bounces);
    path.throughput /= survival;
    return may_count(path, FAR_AWAY) && path.random.next() < survival;
}

// Takes the path through the next vertex on its ray. False if it ends there.
bool advance_light(inout LightPath path, Source source) {
    Hit hit = (Hit)0;
    APART hit = trace_closest(path.ray);
    float3 glow = 0;
    PathVertex<GuidedSampling> vertex = fly_along(path.ray, path.interior, path.random, hit, path.throughput, glow);
    if (!vertex.is_volume()) {
        if (hit.instance == NONE) return false;
        APART vertex.surface = surface_at(hit);
        if (is_on_curve(vertex.surface)) return false;
        if (HAS_INTERFACES && (vertex.surface.flags & INSTANCE_INTERFACE)) return pass_through(path, vertex.surface);
    }
    float u_material = path.random.next_independent();
    if (SCENE_HAS(BSDF_DISPERSIVE)) vertex.surface.band = band_or_new(path.band, path.random.next());
    APART vertex = seen_from(vertex, vertex.wo, path.interior, u_material);
    if (!vertex.is_volume()) take_band(path.band, path.throughput, vertex.surface, vertex.bsdf);
    if (path.bounces > 0 && vertex.has_smooth_lobes()) {
        leave_photon(path, vertex);
        if (reaches_lens(vertex)) connect_to_lens(path, vertex, u_material);
    }
    return !HAS(vertex.bsdf, BSDF_SUBSURFACE) && bounce(path, source, vertex, u_material);
}

// Hands in the photons and splats that a finished path has kept.
void file_vertices(LightPath path) {
    for (uint i = 0; i < path.photons.kept(); i++) {
        uint number = path.first_photon + i, place = first_photon(path.sample) + number;
        float4 scaled = unpack_magnitudes(photons[place].power_and_contrast) * float4(path.photons.scale().xxx, 1);
        photons[place].power_and_contrast = pack_magnitudes(scaled);
        file_photon(photons[place], number, path.sample);
    }
    for (uint j = 0; j < path.splats.kept(); j++) {
        splats[path.first_splat + j].radiance *= path.splats.scale();
        announce_splat(splats[path.first_splat + j]);
    }
    if (path.splats.kept() < KEPT_VERTICES) splats[path.first_splat + path.splats.kept()].target = NONE;
}

TRACE_KERNEL(uint thread) {
    if (thread >= piece.count) return;
    thread += piece.first_path;
    uint count = light_paths_per_sample();
    if (thread >= light_run.sample_count * count) return;
    print_for_no_pixel();
    LightPath path = (LightPath)0;
    path.sample = light_run.first_sample + thread / count;
    path.first_photon = thread % count * KEPT_VERTICES;
    path.first_splat = thread * KEPT_VERTICES;
    uint sequence = hash(uint2(path.sample / SAMPLES_PER_SEQUENCE, ~view.seed));
    path.random = sobol_sample(sequence, path.sample % SAMPLES_PER_SEQUENCE * count + thread % count);

    Source source = (Source)0;
    APART source = sample_source(path.random);
    if (source.weight > 0) {
        path.ray = source.ray;
        path.interior = source_interior(source);
        Ray backwards = make_ray(path.ray.origin, -path.ray.direction);
        path.throughput = is_distant(source.cluster) ? medium_passage(path.interior, backwards, FAR_AWAY) : 1;
        while (advance_light(path, source)) {}
    }
    file_vertices(path);
}
