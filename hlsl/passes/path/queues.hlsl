// The records of a wave's queues. A record is a few 16-byte parts, and each part has an array of its own, so that
// neighbouring threads touch neighbouring memory.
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

uint part(uint place, uint index) { return index * wave.capacity + place; }
uint4 words(float3 xyz, float w) { return asuint(float4(xyz, w)); }
uint4 words(float3 xyz, uint w) { return uint4(asuint(xyz), w); }

uint queued_paths() { return counters[counter(wave.stage, COUNT_PATHS)]; }
uint queued_lights() { return counters[counter(wave.stage, COUNT_LIGHTS)]; }

void store_ray(RWStructuredBuffer<uint4> queue, uint place, Ray ray) {
    queue[part(place, 0)] = words(ray.origin, ray.t_max);
    queue[part(place, 1)] = words(ray.direction, ray.cull_back ? 1u : 0u);
}

Ray load_ray(RWStructuredBuffer<uint4> queue, uint place) {
    uint4 start = queue[part(place, 0)], way = queue[part(place, 1)];
    Ray ray = { asfloat(start.xyz), asfloat(way.xyz), asfloat(start.w), way.w != 0 };
    return ray;
}

// The low bits of the word that counts a path's bounces hold its band.
static const uint BAND_BITS = 8;

// A path that has not scattered has no last vertex to store.
void queue_path(uint stage, Path path) {
    uint place = take_ticket(counter(stage, COUNT_PATHS));
    store_ray(next_paths, place, path.ray);
    next_paths[part(place, 2)] = words(path.throughput, path.worth);
    next_paths[part(place, 3)] = uint4(path.random.reversed_index, path.random.state, path.slot,
            path.last.sampling.cell);
    uint bounces = (2 * path.bounces + path.is_blurred) << BAND_BITS | path.band;
    next_paths[part(place, 4)] = uint4(asuint(path.cone_width), asuint(path.cone_spread), path.interior.ids[0],
            bounces);
#if HAS_VOLUMES
    MediumId ids[NESTING] = path.interior.ids;
    [unroll] for (uint i = 0; i < NESTING; i += 4) {
        uint4 four = uint4(ids[i], ids[i + 1], ids[i + 2], ids[i + 3]);
        if (ids[0] != CAMERA_MEDIUM) next_paths[part(place, PATH_PARTS + i / 4)] = four;
    }
#endif
    if (stage == 0) return;
    next_paths[part(place, 5)] = words(path.last.position, path.last.pdf);
    next_paths[part(place, 6)] = words(path.last.horizon, path.crossings);
}

Path load_path(uint place) {
    Path path = (Path)0;
    path.ray = load_ray(paths, place);
    uint4 weight = paths[part(place, 2)], ids = paths[part(place, 3)], state = paths[part(place, 4)];
    path.throughput = asfloat(weight.xyz);
    path.worth = asfloat(weight.w);
    path.random.reversed_index = ids.x;
    path.random.state = ids.y;
    path.slot = ids.z;
    print_for_pixel(slot_pixel(path.slot));
    path.last.sampling.cell = ids.w;
    path.cone_width = asfloat(state.x);
    path.cone_spread = asfloat(state.y);
    path.interior = interior_in(uint2(state.z, CAMERA_MEDIUM));
    if (HAS_VOLUMES && state.z != CAMERA_MEDIUM) {
        [unroll] for (uint i = 1; i < NESTING; i++) path.interior.ids[i] = paths[part(place, PATH_PARTS + i / 4)][i % 4];
    }
    path.bounces = (state.w >> BAND_BITS) / 2;
    path.is_blurred = (state.w >> BAND_BITS) % 2;
    if (SCENE_HAS(BSDF_DISPERSIVE)) path.band = state.w % (1u << BAND_BITS);
    if (wave.stage == 0) return path;
    uint4 from = paths[part(place, 5)], horizon = paths[part(place, 6)];
    path.last.position = asfloat(from.xyz);
    path.last.pdf = asfloat(from.w);
    path.last.horizon = asfloat(horizon.xyz);
    path.crossings = horizon.w;
    return path;
}

void print_for_path(uint place) { print_for_pixel(slot_pixel(paths[part(place, 3)].z)); }
void print_for_light(uint place) { print_for_pixel(slot_pixel(light_samples[part(place, 2)].w)); }

void store_hit(uint place, Hit hit) {
    hits[part(place, 0)] = uint4(hit.instance, hit.primitive, asuint(hit.barycentrics));
    hits[part(place, 1)] = asuint(hit.t);
}

Hit load_hit(uint place) {
    uint4 found = hits[part(place, 0)];
    Hit hit = { found.x, found.y, asfloat(found.zw), asfloat(hits[part(place, 1)].x) };
    return hit;
}

// A shadow ray culls nothing, so that word holds the innermost medium. With panes, a fourth part holds the next medium,
// and apart from that an entry of the list of light samples that are to cross panes.
void queue_light(uint stage, Connection light, uint slot) {
    uint place = take_ticket(counter(stage, COUNT_LIGHTS));
    light_samples[part(place, 0)] = words(light.ray.origin, light.ray.t_max);
    light_samples[part(place, 1)] = words(light.ray.direction, innermost(light.interior).x);
    light_samples[part(place, 2)] = words(light.radiance, slot);
    if (MEETS_PANES) light_samples[part(place, 3)].x = innermost(light.interior).y;
}

Ray light_ray(uint place) {
    Ray ray = load_ray(light_samples, place);
    ray.cull_back = false;
    return ray;
}

Interior light_interior(uint place) {
    uint next = MEETS_PANES ? light_samples[part(place, 3)].x : CAMERA_MEDIUM;
    return interior_in(uint2(light_samples[part(place, 1)].w, next));
}

void queue_crossing(uint place) { light_samples[part(take_ticket(counter(wave.stage, COUNT_CROSSINGS)), 3)].y = place; }
uint queued_crossings() { return counters[counter(wave.stage, COUNT_CROSSINGS)]; }
uint crossing_light(uint index) { return light_samples[part(index, 3)].y; }

void add_radiance(uint slot, float3 radiance) { slot_radiance[slot] += float4(radiance, 0); }

// Adds this share of a light sample to its path.
void add_light(uint place, float3 share) {
    uint4 light = light_samples[part(place, 2)];
    add_radiance(light.w, share * asfloat(light.xyz));
}
