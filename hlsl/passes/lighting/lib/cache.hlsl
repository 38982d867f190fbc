// A hash table of the radiance that surfaces reflect, in cells of world space that grow with distance from the camera.
//
// A cell learns only from points that rays have asked about, in the directions that they asked from. So it holds the
// mean of what those rays would have found, and nothing from the far side of a wall that they cannot reach.
#pragma once
#include "gpu/CacheCell.hlsl"
#include "gpu/CacheRequest.hlsl"
#include "gpu/CacheSettings.hlsl"
#include "lib/interior.hlsl"
#include "lib/random.hlsl"
#include "lib/surface.hlsl"
#include "lib/view.hlsl"

ConstantBuffer<CacheSettings> cache;
// A second hash of each slot's cell, or 0 if the slot is free.
RWStructuredBuffer<uint> cache_keys;
RWStructuredBuffer<CacheCell> cache_cells;
RWStructuredBuffer<CacheRequest> cache_requests;
RWStructuredBuffer<uint> cache_request_count;

// A cell may take any slot of one bucket.
static const uint BUCKET_SLOTS = 8;
// A cell with fewer samples than this gets one in each frame that uses it.
static const float SETTLED_WEIGHT = 4;

// The usual width of cells at this distance from the camera.
float cell_width_at(float distance) { return cache.width + cache.spread * distance; }

// A cell's first slot and its key.
struct CellName {
    uint bucket, key;
};

// Names the cell at `position`, for a surface seen from `wo`. It is `width` wide, rounded up to a power of two.
CellName cell_name(Surface s, float3 position, float3 wo, float width) {
    int level = int(ceil(log2(width)));
    uint3 place = asuint(grid_cell(position, level));
    float3 normal = face_forward(s.normal, wo), size = abs(normal);
    uint axis = size.x > max(size.y, size.z) * 1.1 ? 0 : size.y > size.z * 1.1 ? 1 : 2;
    uint kind = s.material << 11 | (level & 0xff) << 3 | axis << 1 | uint(normal[axis] > 0);
    CellName name = { hash(uint4(place, kind)) & (cache.slots - BUCKET_SLOTS), hash(uint4(kind, place)) | 1 };
    return name;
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

// Keeps a cell alive, and now and then has a path traced on from this hit to train it. `u` is uniform.
void use_cell(uint slot, Hit hit, float3 direction, Interior interior, float u) {
    uint stamp = view.frame + 1, last_used = cache_cells[slot].last_used;
    if (last_used != stamp) InterlockedExchange(cache_cells[slot].last_used, stamp, last_used);
    bool is_needed = last_used != stamp && cache_cells[slot].weight < SETTLED_WEIGHT;
    if (!is_needed && u >= cache.training_chance) return;
    uint index;
    InterlockedAdd(cache_request_count[0], 1, index);
    CacheRequest request = {
        pack_direction(direction), slot, innermost(interior), hit.barycentrics, hit.instance, hit.primitive
    };
    if (index < cache.max_requests) cache_requests[index] = request;
}
