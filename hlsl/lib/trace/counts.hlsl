// Counts a pass's rays and their work, for profiles. Without COUNT_RAYS, all of it compiles to nothing.
#pragma once
#include "gpu/CountedKinds.hlsl"

#if COUNT_RAYS
// The low and the high word of each sum.
RWStructuredBuffer<uint> pass_counters;
static uint thread_counts[COUNTED_KINDS] = (uint[COUNTED_KINDS])0;
#endif

// Counts one of a `COUNTED_` kind.
void count_traced(uint kind) {
#if COUNT_RAYS
    thread_counts[kind]++;
#endif
}

// Counts a ray of either kind.
void count_ray(bool shadow) {
#if COUNT_RAYS
    thread_counts[COUNTED_CLOSEST_RAYS] += !shadow;
    thread_counts[COUNTED_SHADOW_RAYS] += shadow;
#endif
}

// Adds the thread's counts to the pass's. `TRACE_KERNEL` calls it last.
void store_trace_counts() {
#if COUNT_RAYS
    [unroll] for (uint kind = 0; kind < COUNTED_KINDS; kind++) {
        uint count = thread_counts[kind], before = 0;
        if (count > 0) InterlockedAdd(pass_counters[2 * kind], count, before);
        if (before + count < before) InterlockedAdd(pass_counters[2 * kind + 1], 1);
    }
#endif
}
