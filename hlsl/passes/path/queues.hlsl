// The records of a wave's queues.
#pragma once
#include "lib/bsdf/features.hlsl"
#include "lib/medium.hlsl"
#include "lib/pane.hlsl"
#include "passes/path/path.hlsl"
#include "passes/path/wave.hlsl"

// PATH_PARTS, HIT_PARTS and LIGHT_PARTS arrays of `wave.capacity` each. Paths and light samples start with their ray.
// A path that is inside a volume ends with INTERIOR_PARTS more.
RWStructuredBuffer<uint4> paths;
RWStructuredBuffer<uint4> next_paths;
RWStructuredBuffer<uint4> hits;
RWStructuredBuffer<uint4> light_samples;

uint queued_paths() { return counters[counter(wave.stage, COUNT_PATHS)]; }
uint queued_lights() { return counters[counter(wave.stage, COUNT_LIGHTS)]; }

// Where a path's small numbers lie in one word. None can be greater than the number of stages.
static const uint FROM_CAMERA = 1;
static const uint IS_BLURRED = 2;
static const uint JUNCTION_IS_FINAL = 4;
static const uint JUNCTION_IS_LAST = 8;
static const uint REUSE_SHIFT = 4;
static const uint BOUNCES_BYTE = 1;
static const uint CROSSINGS_BYTE = 2;
static const uint BAND_BYTE = 3;

// Whether a ray may start elsewhere than at its last vertex, or inside anything. Only then has a path its last part.
static const bool KEEPS_ORIGINS = HAS_MEDIA || HAS_INTERFACES || SCENE_HAS(BSDF_GLTF);

// Only a ray from the camera has an end, and only any other has a density, so they share a word.
Ray path_ray(uint place) {
    uint4 start = paths[part(place, 0)], way = paths[part(place, 1)];
    bool from_camera = way.w & FROM_CAMERA;
    Ray ray = { asfloat(start.xyz), asfloat(way.xyz), from_camera ? asfloat(start.w) : FAR_AWAY, from_camera };
    return ray;
}

void queue_path(uint stage, Path path) {
    uint place = take_ticket(counter(stage, COUNT_PATHS));
    uint flags = (path.bounces == 0 ? FROM_CAMERA : 0) | (path.is_blurred ? IS_BLURRED : 0)
            | (path.junction.is_final ? JUNCTION_IS_FINAL : 0) | (path.junction.is_last ? JUNCTION_IS_LAST : 0)
            | path.reuse << REUSE_SHIFT | path.bounces << 8 * BOUNCES_BYTE | path.crossings << 8 * CROSSINGS_BYTE
            | path.band << 8 * BAND_BYTE;
    next_paths[part(place, 0)] = words(path.ray.origin, path.bounces == 0 ? path.ray.t_max : path.last.pdf);
    next_paths[part(place, 1)] = words(path.ray.direction, flags);
    next_paths[part(place, 2)] = words(path.throughput, path.worth);
    next_paths[part(place, 3)] = uint4(path.random.reversed_index, path.random.state, path.slot,
            path.last.sampling.cell);
    if (stage == 0) return;
    uint horizon = all(path.last.horizon == 0) ? NO_DIRECTION : pack_direction(path.last.horizon);
    uint2 cones = pack_magnitudes(float4(path.cone_width, path.cone_spread, path.glint.width, path.glint.angle));
    // A path has a junction only once it is blurred, and a glint only until then.
    float either = path.is_blurred ? path.junction.catchment : path.glint.chance;
    next_paths[part(place, 4)] = uint4(cones, asuint(either), horizon);
    if (KEEPS_ORIGINS) next_paths[part(place, 5)] = words(path.last.position, path.interior.ids[0]);
#if HAS_VOLUMES
    MediumId ids[NESTING] = path.interior.ids;
    [unroll] for (uint i = 0; i < NESTING; i += 4) {
        uint4 four = uint4(ids[i], ids[i + 1], ids[i + 2], ids[i + 3]);
        if (ids[0] != CAMERA_MEDIUM) next_paths[part(place, PATH_PARTS + i / 4)] = four;
    }
#endif
}

Interior path_interior(uint place, MediumId first) {
    Interior interior = interior_in(uint2(first, CAMERA_MEDIUM));
    if (HAS_VOLUMES && first != CAMERA_MEDIUM) {
        [unroll] for (uint i = 1; i < NESTING; i++) interior.ids[i] = paths[part(place, PATH_PARTS + i / 4)][i % 4];
    }
    return interior;
}

Path load_path(uint place) {
    Path path = path_at_camera();
    path.ray = path_ray(place);
    uint4 weight = paths[part(place, 2)], ids = paths[part(place, 3)];
    path.throughput = asfloat(weight.xyz);
    path.worth = asfloat(weight.w);
    path.random.reversed_index = ids.x;
    path.random.state = ids.y;
    path.slot = ids.z;
    path.sample = slot_visit(path.slot).sample();
    print_for_slot(path.slot);
    path.last.sampling.cell = ids.w;
    if (wave.stage == 0) return path;

    uint flags = paths[part(place, 1)].w;
    path.bounces = bytes_of(flags)[BOUNCES_BYTE];
    path.crossings = bytes_of(flags)[CROSSINGS_BYTE];
    path.reuse = bytes_of(flags)[0] >> REUSE_SHIFT;
    if (SCENE_HAS(BSDF_DISPERSIVE)) path.band = bytes_of(flags)[BAND_BYTE];
    path.is_blurred = (flags & IS_BLURRED) != 0;
    path.junction.is_final = (flags & JUNCTION_IS_FINAL) != 0;
    path.junction.is_last = (flags & JUNCTION_IS_LAST) != 0;
    path.last.pdf = path.bounces == 0 ? 0 : asfloat(paths[part(place, 0)].w);
    uint4 state = paths[part(place, 4)];
    float4 cones = unpack_magnitudes(state.xy);
    path.cone_width = cones.x;
    path.cone_spread = cones.y;
    path.glint.width = cones.z;
    path.glint.angle = cones.w;
    if (path.is_blurred) path.junction.catchment = asfloat(state.z);
    else path.glint.chance = asfloat(state.z);
    path.last.horizon = state.w == NO_DIRECTION ? 0 : unpack_direction(state.w);
    path.last.position = path.ray.origin;
    if (KEEPS_ORIGINS) {
        uint4 last = paths[part(place, 5)];
        path.last.position = asfloat(last.xyz);
        path.interior = path_interior(place, last.w);
    }
    return path;
}

void print_for_path(uint place) { print_for_slot(paths[part(place, 3)].z); }
void print_for_light(uint place) { print_for_slot(light_samples[part(place, 2)].w); }

// Four hits' distances share a part.
void store_hit(uint place, Hit hit) {
    hits[part(place, 0)] = uint4(hit.instance, hit.primitive, asuint(hit.barycentrics));
    hits[part(place / 4, 1)][place % 4] = asuint(hit.t);
}

Hit load_hit(uint place) {
    uint4 found = hits[part(place, 0)];
    Hit hit = { found.x, found.y, asfloat(found.zw), asfloat(hits[part(place / 4, 1)][place % 4]) };
    return hit;
}

// The word after the direction holds the innermost medium. With panes or volumes, a fourth part holds the next medium,
// and apart from that an entry of the list of light samples that are to cross panes.
void queue_light(uint stage, Connection light, uint slot) {
    uint place = take_ticket(counter(stage, COUNT_LIGHTS));
    light_samples[part(place, 0)] = words(light.ray.origin, light.ray.t_max);
    light_samples[part(place, 1)] = words(light.ray.direction, innermost(light.interior).x);
    light_samples[part(place, 2)] = words(light.radiance, slot);
    if (MEETS_PANES || HAS_VOLUMES) light_samples[part(place, 3)].x = innermost(light.interior).y;
}

Ray light_ray(uint place) {
    uint4 start = light_samples[part(place, 0)];
    return make_ray(asfloat(start.xyz), asfloat(light_samples[part(place, 1)].xyz), asfloat(start.w));
}

Interior light_interior(uint place) {
    uint next = MEETS_PANES || HAS_VOLUMES ? light_samples[part(place, 3)].x : CAMERA_MEDIUM;
    return interior_in(uint2(light_samples[part(place, 1)].w, next));
}

void queue_crossing(uint place) { light_samples[part(take_ticket(counter(wave.stage, COUNT_CROSSINGS)), 3)].y = place; }
uint queued_crossings() { return counters[counter(wave.stage, COUNT_CROSSINGS)]; }
uint crossing_light(uint index) { return light_samples[part(index, 3)].y; }

void add_radiance(uint slot, float3 radiance, float merged = 0) {
    if (any(radiance != 0)) slot_radiance[slot] += float4(radiance, merged);
}

// Adds this share of a light sample to its path.
void add_light(uint place, float3 share) {
    uint4 light = light_samples[part(place, 2)];
    add_radiance(light.w, share * asfloat(light.xyz));
}
