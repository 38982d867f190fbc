// Lists the finished paths whose sources have found any light.
#include "passes/path/reuse/records.hlsl"

[numthreads(GROUP_SIDE, GROUP_SIDE, 1)]
void main(uint2 thread : SV_DispatchThreadID) {
    uint slot = thread_index(thread);
    if (slot >= wave_slots() || patch_words[slot][SOURCE] == 0) return;
    float3 sampled = slot_radiance[part(slot, ACCOUNT_SAMPLED)].rgb, beyond = slot_radiance[part(slot, ACCOUNT_BEYOND)].rgb;
    if (any(sampled != 0) || any(beyond != 0)) lenders[take_ticket(counter(0, COUNT_LENDERS))] = slot;
    else patch_words[slot][SOURCE] = 0;
}
