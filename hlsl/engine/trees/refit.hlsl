// Brings leaves up to date with the scene, and fits the nodes above them. A thread takes each leaf in both passes.
//
// `write_leaves` counts how many of each node's children will change. In `fit_nodes`, the thread that brings a node's last
// such child fits it and goes on to its parent, so that no thread ever waits (Karras 2012).
#include "engine/trees/leaf.hlsl"
#include "engine/trees/node.hlsl"
#include "gpu/NodeLink.hlsl"

// Each leaf's node, and its item.
StructuredBuffer<uint2> leaf_links;
StructuredBuffer<uint> moved_slots;
// By slot, each instance's leaf.
RWStructuredBuffer<uint> instance_leaves;
RWStructuredBuffer<BvhLeaf> leaves;
RWStructuredBuffer<BvhNode> nodes;
globallycoherent RWStructuredBuffer<NodeLink> node_links;

static const uint MANTISSA_BITS = 23;
// The exponent bits of a power of two and of its reciprocal add up to this.
static const uint TWICE_EXPONENT_BIAS = 254;

uint leaf_of_thread(TreeJob job, uint index) {
    if (job.flags & JOB_MOVED_SLOTS) return instance_leaves[moved_slots[index - job.first]];
    return job.first_leaf + index - job.first;
}

[numthreads(BATCH_GROUP_SIZE, 1, 1)]
void write_leaves(uint2 thread : SV_DispatchThreadID) {
    uint index = thread_index(thread);
    if (index >= batch.thread_count) return;
    TreeJob job = jobs[find_job(index)];
    uint leaf = leaf_of_thread(job, index), node = leaf_links[leaf].x, item = leaf_links[leaf].y;
    leaves[leaf] = leaf_of(job, item);
    if (job.kind == TREE_OF_INSTANCES && !(job.flags & JOB_MOVED_SLOTS)) instance_leaves[item] = leaf;
    if (!(job.flags & JOB_FITS_NODES)) return;
    while (node != NONE) {
        uint earlier;
        InterlockedAdd(node_links[node].awaited, 1, earlier);
        node = earlier == 0 ? node_links[node].parent : NONE;
    }
}

Box slot_box(BvhNode node, uint slot) {
    if (holds_node(node, slot)) {
        uint child = child_in(node, slot);
        return box_between(node_links[child].low, node_links[child].high);
    }
    Box box = empty_box();
    for (uint i = 0; i < leaf_count_in(node, slot); i++) {
        box = box_around(box, box_of(leaves[first_leaf_in(node, slot) + i]));
    }
    return box;
}

// Puts a node's children on a new grid of bytes, and returns its box.
Box fit(inout BvhNode node) {
    Box boxes[NODE_SLOTS], whole = empty_box();
    [unroll] for (uint i = 0; i < NODE_SLOTS; i++) {
        boxes[i] = slot_box(node, i);
        whole = box_around(whole, boxes[i]);
    }
    node.origin = whole.is_empty() ? 0 : whole.low;
    // The power of two just above the ideal step. One step is spare, for the rounding of the division.
    float3 ideal_step = whole.is_empty() ? 0 : (whole.high - whole.low) / (GRID_STEPS - 1);
    uint3 exponents = (asuint(ideal_step) >> MANTISSA_BITS & 0xff) + 1;
    float3 per_step = asfloat((TWICE_EXPONENT_BIAS - exponents) << MANTISSA_BITS);
    node.exponents_and_inner = exponents.x | exponents.y << 8 | exponents.z << 16 | inner_slots(node) << 24;
    node.x = node.y = node.z = 0;
    [unroll] for (uint slot = 0; slot < NODE_SLOTS; slot++) {
        // An empty box stays inside out.
        bool is_empty = boxes[slot].is_empty();
        uint3 low = is_empty ? GRID_STEPS : floor((boxes[slot].low - node.origin) * per_step);
        uint3 high = is_empty ? 0 : ceil((boxes[slot].high - node.origin) * per_step);
        node.x = uint4(with_byte(node.x.xy, slot, low.x), with_byte(node.x.zw, slot, high.x));
        node.y = uint4(with_byte(node.y.xy, slot, low.y), with_byte(node.y.zw, slot, high.y));
        node.z = uint4(with_byte(node.z.xy, slot, low.z), with_byte(node.z.zw, slot, high.z));
    }
    return whole;
}

[numthreads(BATCH_GROUP_SIZE, 1, 1)]
void fit_nodes(uint2 thread : SV_DispatchThreadID) {
    uint index = thread_index(thread);
    if (index >= batch.thread_count) return;
    TreeJob job = jobs[find_job(index)];
    if (!(job.flags & JOB_FITS_NODES)) return;
    for (uint place = leaf_links[leaf_of_thread(job, index)].x; place != NONE; place = node_links[place].parent) {
        uint awaited;
        InterlockedAdd(node_links[place].awaited, asuint(-1), awaited);
        if (awaited > 1) return;
        DeviceMemoryBarrier();
        BvhNode node = nodes[place];
        Box box = fit(node);
        nodes[place] = node;
        node_links[place].low = box.low;
        node_links[place].high = box.high;
        DeviceMemoryBarrier();
    }
}
