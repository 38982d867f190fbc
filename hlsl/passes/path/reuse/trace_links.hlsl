// Finds the members of each lender's team that do not see its source. Neighbouring threads take rays to the same
// source from nearly the same place, which costs much less than rays that scatter.
#include "lib/light/sample.hlsl"
#include "lib/trace.hlsl"
#include "passes/path/reuse/records.hlsl"

// A link must meet just what the receiver's own ray would have. Cut-outs and boundaries treat a shadow ray otherwise.
bool meets_anything(Ray ray) {
    if (HAS_CUTOUTS || HAS_INTERFACES) return trace_closest(ray).instance != NONE;
    return trace_shadow(ray);
}

TRACE_KERNEL(uint2 thread) {
    uint others = team_size() - 1, jobs = counters[counter(0, COUNT_LENDERS)] * others;
    for (uint job = thread_index(thread); job < jobs; job += wave.threads) {
        uint2 lender = lenders[job / others];
        uint slot = lender.x % (1u << LENDER_ROLE_SHIFT), role = lender.x >> LENDER_ROLE_SHIFT;
        uint member = 1 + job % others, other = team_member(slot, lender.y, member);
        print_for_slot(other);
        Patch receiver = load_patch(other, RECEIVER), source = load_patch(slot, role);
        if (link_between(receiver, source).density == 0) continue;
        float3 offset = source.offset_from(receiver.position);
        float distance = source.is_distant ? FAR_AWAY : length(offset) * (1 - SHADOW_GAP);
        bool is_blocked = meets_anything(make_ray(receiver.position, normalize(offset), distance));
        if (is_blocked) InterlockedOr(patch_words[slot][role], 1u << (PATCH_UPPER_SHIFT + member));
    }
}
