// Unbiased path tracing with next-event estimation, MIS and Russian roulette. Each thread takes one pixel's samples
// in turn, and starts the next as soon as one ends, so that short paths do not wait for long ones.
#include "gpu/PathBatch.hlsl"
#include "lib/random.hlsl"
#include "passes/path/film.hlsl"
#include "passes/path/vertex.hlsl"

ConstantBuffer<PathBatch> batch;

// How much of a lobe's width widens the ray cone that filters textures.
static const float CONE_SPREAD_PER_ALPHA = 0.1;

struct Path {
    Ray ray;
    Sobol random;
    float3 radiance;
    float3 throughput;
    // Undoes what refraction has done to the throughput, for the roulette.
    float eta_squared;
    float cone_width, cone_spread;
    MediumId medium;
    uint bounces, interfaces;
    // The last vertex, and the density with which it chose the ray: 0 if sampling a light there could not have.
    float3 from, horizon;
    float pdf;
};

Path start_path(uint2 pixel, uint index) {
    Path path = (Path)0;
    path.random = sobol_sample(hash(uint3(pixel, view.seed)), index);
    FilterSample film = sample_filter(path.random.next2());
    float2 u_lens = 0.5;
    if (view.lens_radius > 0) u_lens = path.random.next2();
    path.ray = camera_ray(pixel + 0.5 + film.offset, u_lens);
    path.throughput = film.weight;
    path.eta_squared = 1;
    path.cone_width = TEXTURE_SHARPNESS * view.cone_width;
    path.cone_spread = TEXTURE_SHARPNESS * view.cone_spread;
    path.medium = CAMERA_MEDIUM;
    return path;
}

// How many light samples a vertex compares before it traces one shadow ray.
uint light_candidates(uint bounces) { return bounces == 0 ? batch.first_candidates : batch.later_candidates; }

void add_emission(inout Path path, Surface s) {
    float3 emitted = surface_emission(s, -path.ray.direction);
    if (any(emitted != 0) && path.pdf > 0) emitted *= mis_weight(path.pdf, light_pdf(path.from, path.horizon, s));
    if (path.bounces == 0) emitted += material_glow(s);
    path.radiance += path.throughput * emitted;
}

void add_environment(inout Path path) {
    if (!HAS_ENVIRONMENT) return;
    float weight = path.pdf > 0 ? mis_weight(path.pdf, environment_light_pdf(path.from, path.horizon, path.ray.direction)) : 1;
    path.radiance += path.throughput * weight * environment_radiance(path.ray.direction);
}

// A light sample, and what it adds if nothing blocks it.
struct Connection {
    Ray ray;
    float3 radiance;
};

// Keeps one of a few stratified light samples, in proportion to what it would add (Talbot et al. 2005).
Connection connect_to_light(PathVertex vertex, uint candidates, inout Sobol random) {
    float2 u = random.next2();
    float u_keep = random.next_independent(), total = 0;
    Connection kept = (Connection)0;
    [loop] for (uint i = 0; i < candidates && vertex.has_smooth_lobes(); i++) {
        float2 u_light = float2((i + u.x) / candidates, frac(u.y + i * 0.618034));
        LightSample light = sample_light(vertex.surface.position, vertex.horizon(), frac(u_keep * 4096), min(u_light, ONE_MINUS_EPSILON));
        if (!(light.pdf > 0)) continue;
        BsdfValue value = vertex.evaluate(light.direction);
        float3 radiance = value.f_cos * light.radiance / light.pdf;
        if (!light.is_delta) radiance *= mis_weight(light.pdf, value.pdf / candidates);
        float weight = average(abs(radiance));
        total += weight;
        if (weight > 0 && choose(u_keep, weight / total)) {
            kept.ray = shadow_ray(vertex.surface, light);
            kept.radiance = radiance / weight;
        }
    }
    kept.radiance *= total / candidates;
    return kept;
}

// Turns the path at a vertex. False if it ends there.
bool scatter(inout Path path, PathVertex vertex) {
    float u_lobe = path.random.next();
    BsdfSample next = vertex.sample(u_lobe, path.random.next2());
    if (!(next.pdf > 0)) return false;
    path.from = vertex.surface.position;
    path.horizon = vertex.horizon();
    path.pdf = next.is_delta ? 0 : next.pdf / light_candidates(path.bounces);
    path.ray = ray_from(vertex.surface, next.wi);
    path.throughput *= next.weight;
    path.eta_squared *= square(next.eta);
    if (!next.is_delta) path.cone_spread += CONE_SPREAD_PER_ALPHA * next.alpha;
    if (HAS_MEDIA) path.medium = medium_after(vertex.surface, next.wi, path.medium);
    path.bounces++;

    float survival = min(max_component(abs(path.throughput)) * path.eta_squared / batch.roulette_threshold, 1);
    if (!(path.random.next() < survival)) return false;
    path.throughput /= survival;
    return true;
}

// Follows the path's ray to its next vertex and on from there. False when the path has ended.
bool extend(inout Path path) {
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
    if (path.bounces >= batch.max_depth) return false;
    if (!vertex.is_volume()) {
        set_footprint(vertex.surface, vertex.wo, path.cone_width);
        vertex.bsdf = material_bsdf(vertex.surface, vertex.wo, path.random.next_independent());
    }

    Connection light = connect_to_light(vertex, light_candidates(path.bounces), path.random);
    light.radiance *= path.throughput;
    MediumId light_medium = medium_after(vertex.surface, light.ray.direction, path.medium);
    // Scattering first frees the vertex's registers before the shadow ray needs them.
    bool goes_on = scatter(path, vertex);
    if (any(light.radiance != 0) && !trace_shadow(light.ray)) {
        if (HAS_MEDIA) light.radiance *= transmittance(light.ray, light_medium);
        path.radiance += light.radiance;
    }
    return goes_on;
}

TRACE_KERNEL(uint2 pixel) {
    if (any(pixel >= view.size)) return;
    if (batch.samples_before == 0) clear_film(pixel);
    Path path = (Path)0;
    bool alive = false;
    for (uint taken = 0; taken < batch.sample_count; taken += !alive) {
        if (!alive) path = start_path(pixel, batch.first_sample + taken);
        alive = extend(path);
        if (!alive) add_to_film(pixel, path.radiance);
    }
    resolve_film(pixel, batch.samples_before + batch.sample_count);
}
