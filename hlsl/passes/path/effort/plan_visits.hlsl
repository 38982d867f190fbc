// Deals a sweep's visits to the blocks: one to each, and the rest by their standard deviations, which makes the sum of
// the variances least. One group does it all, and each thread takes a run of blocks.
#include "gpu/EffortPlan.hlsl"
#include "lib/math.hlsl"
#include "passes/path/blocks.hlsl"

ConstantBuffer<EffortPlan> plan;
StructuredBuffer<float> block_variances;
RWStructuredBuffer<uint> visit_blocks;
RWStructuredBuffer<uint> first_visits;

static const uint THREADS = 256;
// A claim is an integer, so that sums of claims are exact. An average block has this one, and none has more than the other.
static const float MEAN_CLAIM = 256;
static const float GREATEST_CLAIM = 16 * MEAN_CLAIM;

groupshared float run_deviations[THREADS];
groupshared uint run_claims[THREADS];

// The pilot is short, so a block's variance is mixed with its neighbours'.
float deviation_of(uint block) {
    int2 center = int2(block % blocks.count.x, block / blocks.count.x);
    float around = 0;
    for (int i = 0; i < 9; i++) {
        int2 near = clamp(center + int2(i % 3, i / 3) - 1, 0, int2(blocks.count) - 1);
        around += block_variances[near.y * blocks.count.x + near.x] / 9;
    }
    return sqrt((block_variances[block] + around) / 2);
}

uint claim_of(uint block, float mean_deviation) {
    return 1 + uint(mean_deviation > 0 ? min(MEAN_CLAIM * deviation_of(block) / mean_deviation, GREATEST_CLAIM) : 0);
}

// The first visit of a block, when those before it have these claims.
uint first_visit(uint block, uint claims_before, uint all_claims) {
    uint spare = plan.visits - block_count();
    return block + (claims_before < all_claims ? min(uint(claims_before * (float(spare) / all_claims)), spare) : spare);
}

[numthreads(THREADS, 1, 1)]
void main(uint thread : SV_GroupThreadID) {
    uint run = (block_count() + THREADS - 1) / THREADS, first = thread * run, end = min(first + run, block_count());
    run_deviations[thread] = 0;
    for (uint i = first; i < end; i++) run_deviations[thread] += deviation_of(i);
    GroupMemoryBarrierWithGroupSync();

    float mean_deviation = 0;
    for (uint j = 0; j < THREADS; j++) mean_deviation += run_deviations[j] / block_count();
    // Each claim is worked out once, and kept where the block's first visit will be.
    run_claims[thread] = 0;
    for (uint k = first; k < end; k++) {
        first_visits[k] = claim_of(k, mean_deviation);
        run_claims[thread] += first_visits[k];
    }
    GroupMemoryBarrierWithGroupSync();

    uint claims_before = 0, all_claims = 0;
    for (uint other = 0; other < THREADS; other++) {
        if (other == thread) claims_before = all_claims;
        all_claims += run_claims[other];
    }
    for (uint block = first; block < end; block++) {
        uint visit = first_visit(block, claims_before, all_claims);
        claims_before += first_visits[block];
        first_visits[block] = visit;
        for (; visit < first_visit(block + 1, claims_before, all_claims); visit++) visit_blocks[visit] = block;
    }
    if (thread == 0) first_visits[block_count()] = plan.visits;
}
