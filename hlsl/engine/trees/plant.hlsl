// Puts the nodes of trees that the CPU has built among the others, and links each node and leaf to its parent.
#include "engine/trees/leaf.hlsl"
#include "engine/trees/node.hlsl"
#include "gpu/NodeLink.hlsl"

StructuredBuffer<BvhNode> planted_nodes;
StructuredBuffer<uint> planted_items;
RWStructuredBuffer<BvhNode> nodes;
RWStructuredBuffer<NodeLink> node_links;
RWStructuredBuffer<uint2> leaf_links;

[numthreads(BATCH_GROUP_SIZE, 1, 1)]
void main(uint2 thread : SV_DispatchThreadID) {
    uint index = thread_index(thread);
    if (index >= batch.thread_count) return;
    TreeJob job = jobs[find_job(index)];
    uint place = node_index(job, index - job.first);
    BvhNode node = planted_nodes[index];
    node.first_child += job.first_node;
    node.first_leaf += job.first_leaf;
    nodes[place] = node;
    node_links[place].awaited = 0;
    if (place == job.root) node_links[place].parent = NONE;

    for (uint slot = 0; slot < NODE_SLOTS; slot++) {
        if (holds_node(node, slot)) {
            node_links[child_in(node, slot)].parent = place;
            continue;
        }
        for (uint i = 0; i < leaf_count_in(node, slot); i++) {
            uint leaf = first_leaf_in(node, slot) + i;
            leaf_links[leaf] = uint2(place, planted_items[job.first_planted + leaf - job.first_leaf]);
        }
    }
}
