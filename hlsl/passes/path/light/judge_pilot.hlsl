// Tallies how much of each of the pilot's samples has come from light paths.
#include "passes/path/light/pilot.hlsl"
#include "passes/path/light/splats.hlsl"
#include "passes/path/wave.hlsl"

[numthreads(GROUP_SIDE, GROUP_SIDE, 1)]
void main(uint2 thread : SV_DispatchThreadID) {
    uint slot = thread_index(thread);
    uint2 pixel = slot_pixel(slot);
    if (slot >= wave_slots() || any(pixel >= view.size)) return;
    float splatted = average(splatted_radiance(pixel, slot_visit(slot).sweep));
    float share = (splatted + slot_radiance[slot].w) / (splatted + average(slot_radiance[slot].rgb));
    // The square, so that only the samples count which light paths dominate.
    if (share > 0) InterlockedAdd(pilot_tallies[image_share_tally()], uint(round(FULL_HIT * square(saturate(share)))));
}
