// Lists the sources of the finished paths that have found any light, and drops the others.
#include "passes/path/reuse/records.hlsl"

bool has_light(uint slot, uint account) { return any(slot_radiance[part(slot, account)].rgb != 0); }

void list(uint slot, uint role, bool is_lit) {
    if (is_lit) lenders[take_ticket(counter(0, COUNT_LENDERS))] = uint2(slot | role << LENDER_ROLE_SHIFT, team_key(slot));
    else patch_words[slot][role] = 0;
}

[numthreads(GROUP_SIDE, GROUP_SIDE, 1)]
void main(uint2 thread : SV_DispatchThreadID) {
    uint slot = thread_index(thread);
    if (slot >= wave_slots()) return;
    uint4 own_words = patch_words[slot];
    if (own_words[RAY_SOURCE] != 0) list(slot, RAY_SOURCE, has_light(slot, ACCOUNT_SAMPLED) || has_light(slot, ACCOUNT_BEYOND));
    if (own_words[LAMP_SOURCE] != 0) list(slot, LAMP_SOURCE, has_light(slot, ACCOUNT_LAMP));
}
