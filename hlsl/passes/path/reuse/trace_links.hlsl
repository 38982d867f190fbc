// Finds the members of each lender's team that do not see its source. Neighbouring threads take rays to the same
// source from nearly the same place, which costs much less than rays that scatter.
#include "lib/light/sample.hlsl"
#include "lib/trace.hlsl"
#include "passes/path/reuse/records.hlsl"

TRACE_KERNEL(uint2 thread) {
    uint others = team_size() - 1, jobs = counters[counter(0, COUNT_LENDERS)] * others;
    for (uint job = thread_index(thread); job < jobs; job += wave.threads) {
        uint lender = lenders[job / others], slot = lender % wave.capacity, role = lender / wave.capacity;
        uint member = 1 + job % others, other = team_member(slot, team_key(slot), member);
        print_for_slot(other);
        Patch receiver = load_patch(other, RECEIVER), source = load_patch(slot, role);
        if (link_between(receiver, source).density == 0) continue;
        float3 offset = source.offset_from(receiver.position);
        float distance = source.is_distant ? FAR_AWAY : length(offset) * (1 - SHADOW_GAP);
        // Not a shadow ray, since it must meet just what the receiver's own ray would have.
        Hit hit = trace_closest(make_ray(receiver.position, normalize(offset), distance));
        if (hit.instance != NONE) InterlockedOr(patch_words[slot][role], 1u << (PATCH_UPPER_SHIFT + member));
    }
}
