// `age` runs before a frame's rays: it fades each cell's old samples, and frees cells that have gone unused.
// `resolve` runs after training: it folds the new samples into each cell's mean.
#include "gpu/Changes.hlsl"
#include "passes/lighting/lib/cache.hlsl"

StructuredBuffer<Changes> changes;

static const uint MAX_IDLE_FRAMES = 32;

[numthreads(256, 1, 1)]
void age(uint slot : SV_DispatchThreadID) {
    if (slot == 0) cache_request_count[0] = 0;
    if (slot >= cache.slots || cache_keys[slot] == 0) return;
    if (view.frame - cache_uses[slot] + 1 > MAX_IDLE_FRAMES) {
        cache_keys[slot] = 0;
        cache_cells[slot] = (CacheCell)0;
    } else {
        cache_cells[slot].weight *= changes[0].cache_retention;
    }
}

[numthreads(256, 1, 1)]
void resolve(uint slot : SV_DispatchThreadID) {
    if (slot >= cache.slots || cache_keys[slot] == 0) return;
    CacheCell cell = cache_cells[slot];
    if (cell.count == 0) return;
    cell.radiance = (cell.radiance * cell.weight + asfloat(cell.sum)) / (cell.weight + cell.count);
    cell.weight += cell.count;
    cell.sum = 0;
    cell.count = 0;
    cache_cells[slot] = cell;
}
