// Makes one level of wide nodes from the binary tree. They get their boxes later, from a refit.
#include "engine/trees/leaf.hlsl"
#include "engine/trees/node.hlsl"
#include "gpu/NodeLink.hlsl"
#include "gpu/TreeCluster.hlsl"
#include "gpu/WideningTask.hlsl"

StructuredBuffer<TreeCluster> clusters;
StructuredBuffer<uint> cluster_sizes;
StructuredBuffer<WideningTask> tasks;
RWStructuredBuffer<WideningTask> next_tasks;
// How many nodes each tree has below its root, and then how many each level has below the first.
RWStructuredBuffer<uint> counters;
RWStructuredBuffer<BvhNode> nodes;
RWStructuredBuffer<NodeLink> node_links;
RWStructuredBuffer<uint2> leaf_links;

// Some of a cluster's items, which are counted from left to right.
struct ItemRun {
    uint cluster, first, count;
};

// The node's children. One with no items is an empty slot.
static ItemRun children[NODE_SLOTS];

ItemRun whole_cluster(uint cluster) {
    ItemRun run = { cluster, 0, cluster_sizes[cluster] };
    return run;
}

Box cluster_box(uint cluster) { return box_between(clusters[cluster].low, clusters[cluster].high); }

uint nth_item(uint cluster, uint rank) {
    while (clusters[cluster].right != NONE) {
        uint left = clusters[cluster].left, left_size = cluster_sizes[left];
        bool is_left = rank < left_size;
        cluster = is_left ? left : clusters[cluster].right;
        rank -= is_left ? 0 : left_size;
    }
    return clusters[cluster].left;
}

// Replaces the child of largest area with its two halves, until the slots are full or all children are single items.
void open_largest(uint cluster) {
    float areas[NODE_SLOTS];
    for (uint slot = 0; slot < NODE_SLOTS; slot++) children[slot] = (ItemRun)0;
    children[0] = whole_cluster(cluster);
    areas[0] = 0;
    for (uint count = 1; count < NODE_SLOTS; count++) {
        uint largest = NONE;
        float largest_area = -1;
        for (uint i = 0; i < count; i++) {
            if (children[i].count > 1 && areas[i] > largest_area) {
                largest = i;
                largest_area = areas[i];
            }
        }
        if (largest == NONE) break;
        TreeCluster opened = clusters[children[largest].cluster];
        children[largest] = whole_cluster(opened.left);
        children[count] = whole_cluster(opened.right);
        areas[largest] = cluster_box(opened.left).half_area();
        areas[count] = cluster_box(opened.right).half_area();
    }
}

// Rays take slots in an order that follows the signs of their direction, so each child should be in the slot whose
// corner of the node it lies towards. The best pair of a child and a slot is settled first (Ylitie et al. 2017).
void sort_into_slots(float3 center) {
    ItemRun unsorted[NODE_SLOTS];
    float3 offsets[NODE_SLOTS];
    uint waiting = 0, taken = 0;
    for (uint i = 0; i < NODE_SLOTS; i++) {
        unsorted[i] = children[i];
        offsets[i] = cluster_box(children[i].cluster).center() - center;
        waiting |= uint(children[i].count > 0) << i;
        children[i] = (ItemRun)0;
    }
    while (waiting != 0) {
        uint2 best = uint2(firstbitlow(waiting), firstbitlow(~taken));
        float best_fit = -FAR_AWAY;
        for (uint rest = waiting; rest != 0; rest &= rest - 1) {
            uint child = firstbitlow(rest);
            float3 offset = offsets[child];
            [unroll] for (uint slot = 0; slot < NODE_SLOTS; slot++) {
                float fit = dot(offset, select((slot & uint3(4, 2, 1)) != 0, 1.0, -1.0));
                if (!(taken >> slot & 1) && fit > best_fit) {
                    best_fit = fit;
                    best = uint2(child, slot);
                }
            }
        }
        children[best.y] = unsorted[best.x];
        waiting ^= 1u << best.x;
        taken |= 1u << best.y;
    }
}

void split_evenly(WideningTask task) {
    uint first = task.first_item;
    for (uint slot = 0; slot < NODE_SLOTS; slot++) {
        ItemRun run = { task.cluster, first, (task.item_count + slot) / NODE_SLOTS };
        children[slot] = run;
        first += run.count;
    }
}

// Follows the binary tree, unless a child would have more items than the levels that are left can hold. So no tree is
// deeper than a ray's stack allows for.
void choose_children(WideningTask task, uint slot_size) {
    bool fits = task.item_count == cluster_sizes[task.cluster];
    if (fits) {
        open_largest(task.cluster);
        for (uint i = 0; i < NODE_SLOTS; i++) fits = fits && children[i].count <= slot_size * batch.slots_below;
    }
    if (fits) sort_into_slots(cluster_box(task.cluster).center());
    else split_evenly(task);
}

[numthreads(BATCH_GROUP_SIZE, 1, 1)]
void main(uint2 thread : SV_DispatchThreadID) {
    uint index = thread_index(thread), level = batch.round;
    if (index >= (level == 0 ? batch.job_count : counters[batch.job_count + level - 1])) return;
    WideningTask task = tasks[index];
    TreeJob job = jobs[task.tree];
    uint slot_size = job.kind == TREE_OF_INSTANCES ? INSTANCES_IN_SLOT : TRIANGLES_IN_SLOT;
    choose_children(task, slot_size);

    BvhNode node = (BvhNode)0;
    node.first_leaf = task.first_leaf;
    uint leaf_count = 0;
    for (uint slot = 0; slot < NODE_SLOTS; slot++) {
        ItemRun child = children[slot];
        if (child.count > slot_size) {
            put_node(node, slot);
        } else if (child.count > 0) {
            put_leaves(node, slot, leaf_count, child.count);
            for (uint i = 0; i < child.count; i++) {
                leaf_links[task.first_leaf + leaf_count++] = uint2(task.node, nth_item(child.cluster, child.first + i));
            }
        }
    }

    uint inner_count = countbits(inner_slots(node)), earlier_nodes = 0, next_task = 0;
    if (inner_count > 0) {
        InterlockedAdd(counters[task.tree], inner_count, earlier_nodes);
        InterlockedAdd(counters[batch.job_count + level], inner_count, next_task);
    }
    node.first_child = node_index(job, 1 + earlier_nodes);
    for (uint rest = inner_slots(node); rest != 0; rest &= rest - 1) {
        uint inner = firstbitlow(rest);
        ItemRun child = children[inner];
        WideningTask below = {
            task.tree, child_in(node, inner), task.node, task.first_leaf + leaf_count, child.cluster, child.first,
            child.count, 0
        };
        next_tasks[next_task++] = below;
        leaf_count += child.count;
    }
    nodes[task.node] = node;
    node_links[task.node].parent = task.parent;
    node_links[task.node].awaited = 0;
}
