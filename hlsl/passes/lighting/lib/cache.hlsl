// A hash table of the radiance that surfaces reflect, in cells of world space that grow with distance from the camera.
//
// A cell learns only from points that rays have asked about, in the directions that they asked from. So it holds the
// mean of what those rays would have found, and nothing from the far side of a wall that they cannot reach.
//
// Each point has two cells. Its coarse one is made and trained as soon as a ray needs it. Its fine one also tells
// directions apart. That is made only by a training path, and stands in for the coarse one once it has samples.
#pragma once
#include "gpu/CacheCell.hlsl"
#include "gpu/CacheRequest.hlsl"
#include "gpu/CacheSettings.hlsl"
#include "lib/interior.hlsl"
#include "lib/material/point.hlsl"
#include "lib/random.hlsl"
#include "lib/surface.hlsl"
#include "lib/view.hlsl"

ConstantBuffer<CacheSettings> cache;
// A second hash of each slot's cell, or 0 if the slot is free.
RWStructuredBuffer<uint> cache_keys;
RWStructuredBuffer<CacheCell> cache_cells;
// One more than the last frame in which a ray ended in each cell.
RWStructuredBuffer<uint> cache_uses;
RWStructuredBuffer<CacheRequest> cache_requests;
RWStructuredBuffer<uint> cache_request_count;

// A cell may take any slot of one bucket.
static const uint BUCKET_SLOTS = 8;
// A cell with fewer samples than this gets one in each frame that uses it.
static const float SETTLED_WEIGHT = 4;

// A path may end in a cell that has this many samples.
static const float LEAST_FEEDBACK_WEIGHT = 2;
// A fine cell with fewer samples than this is not read.
static const float LEAST_FINE_WEIGHT = 0.9;
// In a crevice, a cell decides nearly all of a pixel's light, so fine ones are this many octaves smaller.
static const int CREVICE_OCTAVES = 2;
// Keeps walls at 45 degrees off the border between two facings.
static const float AXIS_BIAS = 1.1;

// The usual width of cells at this distance from the camera.
float cell_width_at(float distance) { return cache.width + cache.spread * distance; }

// A cell's first slot and its key.
struct CellName {
    uint bucket, key;
};

// A point of a surface, as the cache tells it from others.
struct CellPoint {
    float3 position, wo;
    // Its cells are 2 to these powers wide.
    int level, fine_level;
    // The material, the facing and the like.
    uint kind;
    bool is_glossy;

    // Coarse cells take the first half of the table, so that fine ones cannot crowd them out.
    CellName name_at(int at_level, uint variant, uint first_slot) {
        uint3 place = asuint(grid_cell(position, at_level));
        uint all_kinds = (kind | (at_level & 0xff) << 4) ^ variant;
        uint bucket = hash(uint4(place, all_kinds)) & (cache.slots / 2 - BUCKET_SLOTS);
        CellName name = { first_slot + bucket, hash(uint4(all_kinds, place)) | 1 };
        return name;
    }

    CellName coarse() { return name_at(level, 0, 0); }

    // What a glossy surface reflects depends on where it is seen from.
    CellName fine() {
        uint direction = is_glossy ? hash(asuint(int3(floor(wo * cache.direction_steps)))) : 0;
        return name_at(fine_level, direction, cache.slots / 2);
    }
};

// The point at `position`, of a surface that is seen from `wo`. Its cell is `width` wide, rounded up to a power of two.
// Points in a crevice have cells of their own, since they are far darker or brighter than the open surface beside them.
CellPoint cell_point(Surface s, float3 position, float3 wo, float width, bool is_in_crevice) {
    float3 normal = face_forward(s.normal, wo), size = abs(normal);
    uint axis = size.x > max(size.y, size.z) * AXIS_BIAS ? 0 : size.y > size.z * AXIS_BIAS ? 1 : 2;
    uint kind = s.material << 12 | uint(is_in_crevice) << 3 | axis << 1 | uint(normal[axis] > 0);
    bool is_glossy = HAS(materials[s.material], BSDF_SPECULAR | BSDF_COAT | BSDF_FOURIER | BSDF_OWN);
    // A matte surface has no directions to tell apart, so it can afford smaller fine cells.
    int level = int(ceil(log2(width))), finer = is_in_crevice ? CREVICE_OCTAVES : is_glossy ? 0 : 1;
    CellPoint at = { position, wo, level, level - finer, kind, is_glossy && !is_in_crevice };
    return at;
}

// The cell's slot, or NONE.
uint find_cell(CellName name) {
    uint found = NONE;
    [unroll] for (uint i = BUCKET_SLOTS; i-- > 0;) {
        if (cache_keys[name.bucket + i] == name.key) found = name.bucket + i;
    }
    return found;
}

// The cell's slot, which it is given if it has none. NONE if its bucket is full.
uint claim_cell(CellName name) {
    uint slot = find_cell(name);
    for (uint i = 0; i < BUCKET_SLOTS && slot == NONE; i++) {
        uint owner;
        InterlockedCompareExchange(cache_keys[name.bucket + i], 0, name.key, owner);
        if (owner == 0 || owner == name.key) slot = name.bucket + i;
    }
    return slot;
}

// The slot of a cell that has at least this many samples, or NONE.
uint find_trained_cell(CellName name, float least_weight) {
    uint slot = find_cell(name);
    return slot != NONE && cache_cells[slot].weight >= least_weight ? slot : NONE;
}

// The cell that holds what `s` reflects towards `wo`, or NONE.
uint cell_at(Surface s, float3 wo) {
    CellPoint at = cell_point(s, s.position, wo, cell_width_at(distance(s.position, view.position)), false);
    uint slot = find_trained_cell(at.fine(), LEAST_FEEDBACK_WEIGHT);
    return slot != NONE ? slot : find_trained_cell(at.coarse(), LEAST_FEEDBACK_WEIGHT);
}

// Keeps a cell alive. True for the first thread to do so in this frame.
bool touch_cell(uint slot) {
    uint stamp = view.frame + 1, last_used = cache_uses[slot];
    if (last_used != stamp) InterlockedExchange(cache_uses[slot], stamp, last_used);
    return last_used != stamp;
}

// The slot that will hold a hit's light, or NONE. Now and then it has a path traced on from the hit. `u` is uniform.
uint use_cell(CellPoint at, Hit hit, Interior interior, float u) {
    uint fine = find_trained_cell(at.fine(), LEAST_FINE_WEIGHT);
    if (fine != NONE) touch_cell(fine);
    bool trains = u < cache.training_chance;
    if (fine != NONE && !trains) return fine;

    uint2 slots = uint2(claim_cell(at.coarse()), fine);
    if (slots.x == NONE) return fine;
    bool is_urgent = touch_cell(slots.x) && cache_cells[slots.x].weight < SETTLED_WEIGHT && fine == NONE;
    if (trains && fine == NONE) {
        slots.y = claim_cell(at.fine());
        if (slots.y != NONE) touch_cell(slots.y);
    }
    if (trains || is_urgent) {
        uint index;
        InterlockedAdd(cache_request_count[0], 1, index);
        CacheRequest request = {
            slots, innermost(interior), hit.barycentrics, hit.instance, hit.primitive, pack_direction(-at.wo), { 0, 0, 0 }
        };
        if (index < cache.max_requests) cache_requests[index] = request;
    }
    return fine != NONE ? fine : slots.x;
}
