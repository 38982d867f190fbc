// Starts a build: makes each item a cluster of its own, and finds its place on a Morton curve.
#include "engine/trees/leaf.hlsl"
#include "gpu/TreeCluster.hlsl"
#include "gpu/TreeSortKey.hlsl"

StructuredBuffer<uint> instance_slots;
RWStructuredBuffer<TreeCluster> clusters;
RWStructuredBuffer<uint> cluster_sizes;
RWStructuredBuffer<TreeSortKey> keys;
RWStructuredBuffer<uint> meetings;

// Each of a code's two words holds this many bits of each axis.
static const uint BITS_PER_WORD = 10;

uint interleave(uint3 cell) {
    uint code = 0;
    [unroll] for (uint bit = 0; bit < BITS_PER_WORD; bit++) code |= dot(cell >> bit & 1, uint3(4, 2, 1)) << 3 * bit;
    return code;
}

[numthreads(BATCH_GROUP_SIZE, 1, 1)]
void main(uint2 thread : SV_DispatchThreadID) {
    uint index = thread_index(thread);
    if (index >= batch.thread_count) return;
    uint tree = find_job(index);
    TreeJob job = jobs[tree];
    uint item = index - job.first;
    if (job.kind == TREE_OF_INSTANCES) item = instance_slots[item];

    // The build only compares boxes. In the unit cube, their areas are in range at any scale.
    Box box = box_of(leaf_of(job, item));
    if (box.is_empty()) box = box_between(job.grid_origin, job.grid_origin);
    box = box_between(saturate((box.low - job.grid_origin) * job.grid_scale),
            saturate((box.high - job.grid_origin) * job.grid_scale));
    TreeCluster cluster = { box.low, item, box.high, NONE };
    clusters[index] = cluster;
    cluster_sizes[index] = 1;

    uint3 cell = uint3(box.center() * ((1u << 2 * BITS_PER_WORD) - 1));
    TreeSortKey key = { interleave(cell >> BITS_PER_WORD), interleave(cell), index, tree };
    keys[index] = key;
    meetings[index] = NONE;
}
