// Builds a binary tree over sorted items, after H-PLOC (Benthin, Meister, Barczak, Mehalwal, Tsakok and Kensler 2024).
//
// Threads climb the tree that the Morton codes imply (Apetrei 2014). Each range of items carries a short list of clusters
// up with it. Where two ranges meet, the first thread to arrive ends, and the second joins their lists and merges the
// closest clusters until the list is short again. The paper shares that search among a wave. Here one thread does it, so
// the size of a wave does not matter, no thread waits, and the tree is the same in every run.
#include "engine/trees/leaf.hlsl"
#include "gpu/TreeCluster.hlsl"
#include "gpu/TreeSortKey.hlsl"
#include "gpu/WideningTask.hlsl"

StructuredBuffer<TreeSortKey> keys;
// The items' clusters, and then one for each merge.
globallycoherent RWStructuredBuffer<TreeCluster> clusters;
globallycoherent RWStructuredBuffer<uint> cluster_sizes;
// A range's list lies at its start. An entry is a cluster, and an unused one for a merge to take.
globallycoherent RWStructuredBuffer<uint2> lists;
// For each item, the far end of the first range to reach the gap after it.
RWStructuredBuffer<uint> meetings;
RWStructuredBuffer<WideningTask> tasks;

// The most clusters that a range carries up. More give a better tree, in more time.
static const uint CARRIED_CLUSTERS = 4;

static uint2 entries[2 * CARRIED_CLUSTERS];
static Box boxes[2 * CARRIED_CLUSTERS];
static uint entry_count;

void load_list(uint start, uint end) {
    for (uint i = start; i < min(end, start + CARRIED_CLUSTERS); i++) {
        uint2 entry = lists[i];
        entries[entry_count] = entry;
        boxes[entry_count++] = box_between(clusters[entry.x].low, clusters[entry.x].high);
    }
}

// Merges the two clusters whose joint box has the least area.
void merge_closest() {
    uint2 best = uint2(0, 1);
    float least_area = FAR_AWAY;
    for (uint first = 0; first + 1 < entry_count; first++) {
        for (uint second = first + 1; second < entry_count; second++) {
            float area = box_around(boxes[first], boxes[second]).half_area();
            if (area < least_area) {
                least_area = area;
                best = uint2(first, second);
            }
        }
    }
    Box box = box_around(boxes[best.x], boxes[best.y]);
    TreeCluster merged = { box.low, entries[best.x].x, box.high, entries[best.y].x };
    uint index = entries[best.y].y;
    clusters[index] = merged;
    cluster_sizes[index] = cluster_sizes[merged.left] + cluster_sizes[merged.right];
    entries[best.x].x = index;
    boxes[best.x] = box;
    entry_count--;
    entries[best.y] = entries[entry_count];
    boxes[best.y] = boxes[entry_count];
}

// Joins the lists of two neighbouring ranges into one of at most `kept` clusters.
void join_lists(uint start, uint middle, uint end, uint kept) {
    if (end - start <= kept) return;
    entry_count = 0;
    load_list(start, middle);
    load_list(middle, end);
    while (entry_count > kept) merge_closest();
    for (uint i = 0; i < kept; i++) lists[start + i] = entries[i];
}

// How far apart the codes are on the two sides of the gap after an item. Places stand in for equal codes.
uint3 gap_after(uint item) {
    return uint3(keys[item].high ^ keys[item + 1].high, keys[item].low ^ keys[item + 1].low, item ^ (item + 1));
}

bool is_narrower(uint3 gap, uint3 other) {
    return gap.x != other.x ? gap.x < other.x : gap.y != other.y ? gap.y < other.y : gap.z < other.z;
}

[numthreads(BATCH_GROUP_SIZE, 1, 1)]
void main(uint2 thread : SV_DispatchThreadID) {
    uint index = thread_index(thread);
    if (index >= batch.thread_count) return;
    uint tree = keys[index].tree;
    TreeJob job = jobs[tree];
    uint tree_end = job.first + job.count;
    lists[index] = uint2(keys[index].cluster, batch.thread_count + index);

    uint start = index, end = index + 1;
    while (end - start < job.count) {
        bool grows_right = start == job.first;
        if (!grows_right && end < tree_end) grows_right = is_narrower(gap_after(end - 1), gap_after(start - 1));
        uint middle = grows_right ? end : start, far_end;
        DeviceMemoryBarrier();
        InterlockedExchange(meetings[middle - 1], grows_right ? start : end, far_end);
        if (far_end == NONE) return;
        DeviceMemoryBarrier();
        if (grows_right) end = far_end;
        else start = far_end;
        join_lists(start, middle, end, end - start == job.count ? 1 : CARRIED_CLUSTERS);
    }
    WideningTask root = { tree, job.root, NONE, job.first_leaf, lists[start].x, 0, job.count, 0 };
    tasks[tree] = root;
}
