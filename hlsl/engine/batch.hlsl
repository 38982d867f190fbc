// One dispatch that does many jobs, each of which has a run of threads.
#pragma once
#include "gpu/BatchConstants.hlsl"

uint thread_index(uint2 thread) { return thread.y * BATCH_ROW_LENGTH + thread.x; }

// The last of `count` runs whose `first` is not past `index`.
template <typename Run> uint find_run(StructuredBuffer<Run> runs, uint count, uint index) {
    uint low = 0, high = count;
    while (high - low > 1) {
        uint middle = (low + high) / 2;
        if (runs[middle].first <= index) low = middle;
        else high = middle;
    }
    return low;
}
