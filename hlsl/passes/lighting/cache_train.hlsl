// Traces a path on from each hit that asked for one, and adds the light that it finds to the hit's cells.
#define WALK_SCATTERS 1
#include "lib/print.hlsl"
#include "passes/lighting/lib/cache.hlsl"
#include "passes/lighting/lib/noise.hlsl"
#include "passes/lighting/lib/walk.hlsl"

static const uint BOUNCES_BEFORE_ROULETTE = 2;
// Until its last bounce, only a lobe wider than this may end in a cell, which blurs it.
static const float MIN_FEEDBACK_ALPHA = 0.3;
// A new fine cell starts with its coarse one's mean, as this many samples.
static const uint INHERITED_SAMPLES = 3;
// A cell averages over directions, so it loses nothing by lobes this wide, over its steps of direction.
static const float LEAST_ALPHA = 0.28;

// Vulkan has no atomic sum of floats without an extension.
void add_to_sum(uint slot, uint channel, float value) {
    uint seen = cache_cells[slot].sum[channel], expected;
    [loop] do {
        expected = seen;
        InterlockedCompareExchange(cache_cells[slot].sum[channel], expected, asuint(asfloat(expected) + value), seen);
    } while (seen != expected);
}

// Returns how many samples the cell had got in this frame before.
uint add_to_cell(uint slot, float3 radiance, uint samples) {
    [unroll] for (uint channel = 0; channel < 3; channel++) {
        if (radiance[channel] > 0) add_to_sum(slot, channel, radiance[channel]);
    }
    uint before;
    InterlockedAdd(cache_cells[slot].count, samples, before);
    return before;
}

// Adds a path's light to its coarse cell and its fine one.
void add_to_cells(uint2 slots, float3 radiance) {
    add_to_cell(slots.x, radiance, 1);
    if (slots.y == NONE) return;
    bool is_first = add_to_cell(slots.y, radiance, 1) == 0 && cache_cells[slots.y].weight == 0;
    uint inherited = min(uint(cache_cells[slots.x].weight), INHERITED_SAMPLES);
    if (is_first) add_to_cell(slots.y, inherited * cache_cells[slots.x].radiance, inherited);
}

// The cell in which a path may end after so many bounces, or NONE. The pass lasts as long as its longest path. So one
// that has found no cell by its last bounce takes the one that it started from, as the light of those surroundings.
uint final_cell(Surface s, float3 wo, uint bounces, float alpha, uint own_slot) {
    if (bounces < cache.first_feedback) return NONE;
    bool is_last = bounces >= cache.last_bounce;
    uint slot = is_last || alpha > MIN_FEEDBACK_ALPHA ? cell_at(s, wo) : NONE;
    bool takes_own = is_last && slot == NONE && cache_cells[own_slot].weight >= LEAST_FEEDBACK_WEIGHT;
    return takes_own ? own_slot : slot;
}

KERNEL(uint index) {
    if (index >= min(cache_request_count[0], cache.max_requests)) return;
    print_for_no_pixel();
    CacheRequest request = cache_requests[index];
    Hit hit = { request.instance, request.primitive, request.barycentrics, 0 };
    Surface s = surface_at(hit);
    Random random = random_at(uint2(request.slots.x, hash(request.direction)), STREAM_DIFFUSE);
    Walk walk = (Walk)0;
    walk.ray.direction = unpack_direction(request.direction);
    walk.interior = interior_in(request.media);
    walk.throughput = 1;
    [loop] for (uint bounce = 1; ; bounce++) {
        float alpha;
        set_footprint(s, walk.ray.direction, cell_width_at(distance(s.position, view.position)) / 4);
        if (!scatter(walk, s, LEAST_ALPHA / cache.direction_steps, random, alpha)) break;
        if (bounce >= BOUNCES_BEFORE_ROULETTE && !survives(walk, random)) break;
        if (!advance(walk, random, hit, s) || bounce == cache.max_bounces) break;
        uint slot = cache.has_feedback ? final_cell(s, -walk.ray.direction, bounce, alpha, request.slots.x) : NONE;
        if (slot == NONE) continue;
        walk.radiance += walk.throughput * cache_cells[slot].radiance;
        break;
    }
    if (is_finite(walk.radiance)) add_to_cells(request.slots, walk.radiance);
}
