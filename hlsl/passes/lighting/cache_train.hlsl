// Traces a path on from each hit that asked for one, and adds the light that it finds to the hit's cell.
#define WALK_SCATTERS 1
#include "lib/print.hlsl"
#include "passes/lighting/lib/cache.hlsl"
#include "passes/lighting/lib/noise.hlsl"
#include "passes/lighting/lib/walk.hlsl"

// A path may end in a settled cell after this many bounces. Each one weakens the cache's feedback on itself.
static const uint BOUNCES_BEFORE_FEEDBACK = 3;
static const uint BOUNCES_BEFORE_ROULETTE = 2;
// Only a lobe wider than this may end in a cell, which has no direction.
static const float MIN_FEEDBACK_ALPHA = 0.3;

// A cell averages over directions, so it loses nothing by lobes this wide.
static const float LEAST_ALPHA = 0.15;

// Vulkan has no atomic sum of floats without an extension.
void add_to_sum(uint slot, uint channel, float value) {
    uint seen = cache_cells[slot].sum[channel], expected;
    [loop] do {
        expected = seen;
        InterlockedCompareExchange(cache_cells[slot].sum[channel], expected, asuint(asfloat(expected) + value), seen);
    } while (seen != expected);
}

// Ends the walk in the cell at `s`, if that has settled.
bool end_in_cache(inout Walk walk, Surface s) {
    float width = cell_width_at(distance(s.position, view.position));
    uint slot = find_cell(cell_name(s, s.position, -walk.ray.direction, width));
    if (slot == NONE || cache_cells[slot].weight < SETTLED_WEIGHT / 2) return false;
    walk.radiance += walk.throughput * cache_cells[slot].radiance;
    return true;
}

KERNEL(uint2 thread) {
    uint index = thread.y * cache.request_columns + thread.x;
    if (thread.x >= cache.request_columns || index >= min(cache_request_count[0], cache.max_requests)) return;
    print_for_no_pixel();
    CacheRequest request = cache_requests[index];
    Hit hit = { request.instance, request.primitive, request.barycentrics, 0 };
    Surface s = surface_at(hit);
    Random random = random_at(uint2(request.slot, hash(request.direction)), STREAM_DIFFUSE);
    Walk walk = (Walk)0;
    walk.ray.direction = unpack_direction(request.direction);
    walk.interior = interior_in(request.media);
    walk.throughput = 1;
    [loop] for (uint bounce = 1; ; bounce++) {
        float alpha;
        set_footprint(s, walk.ray.direction, cell_width_at(distance(s.position, view.position)) / 4);
        if (!scatter(walk, s, LEAST_ALPHA, random, alpha)) break;
        if (bounce >= BOUNCES_BEFORE_ROULETTE) {
            float survival = saturate(2 * max_component(walk.throughput));
            if (random.next() >= survival) break;
            walk.throughput /= survival;
        }
        if (!advance(walk, random, hit, s) || bounce == cache.max_bounces) break;
        bool may_end = cache.has_feedback && bounce >= BOUNCES_BEFORE_FEEDBACK && alpha > MIN_FEEDBACK_ALPHA;
        if (may_end && end_in_cache(walk, s)) break;
    }
    if (!is_finite(walk.radiance)) return;
    [unroll] for (uint channel = 0; channel < 3; channel++) add_to_sum(request.slot, channel, walk.radiance[channel]);
    InterlockedAdd(cache_cells[request.slot].count, 1);
}
