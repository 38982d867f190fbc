// One round of a stable merge sort of each tree's keys. It joins each SORT_WAYS sorted runs into one. A key's new place
// is the number of keys before it, which a binary search in each of the other runs gives.
#include "engine/trees/leaf.hlsl"
#include "gpu/TreeSortKey.hlsl"

StructuredBuffer<TreeSortKey> keys;
RWStructuredBuffer<TreeSortKey> sorted_keys;

// How many of the keys from `start` to `end` come before `key`.
uint count_before(uint start, uint end, TreeSortKey key, bool wins_ties) {
    uint low = start, high = end;
    while (low < high) {
        uint middle = (low + high) / 2;
        uint2 other = uint2(keys[middle].high, keys[middle].low);
        bool is_before = other.x != key.high ? other.x < key.high : other.y != key.low ? other.y < key.low : !wins_ties;
        if (is_before) low = middle + 1;
        else high = middle;
    }
    return low - start;
}

[numthreads(BATCH_GROUP_SIZE, 1, 1)]
void main(uint2 thread : SV_DispatchThreadID) {
    uint index = thread_index(thread);
    if (index >= batch.thread_count) return;
    TreeSortKey key = keys[index];
    uint first = jobs[key.tree].first, end = first + jobs[key.tree].count;
    uint run_length = batch.round, own_run = (index - first) / run_length;
    uint first_run = own_run - own_run % SORT_WAYS;

    uint place = first + first_run * run_length + (index - first) % run_length;
    for (uint run = first_run; run < first_run + SORT_WAYS; run++) {
        uint start = min(first + run * run_length, end);
        if (run != own_run) place += count_before(start, min(start + run_length, end), key, run > own_run);
    }
    sorted_keys[place] = key;
}
