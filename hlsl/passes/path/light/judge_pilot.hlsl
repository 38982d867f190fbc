// Tallies how much of each of the pilot's samples has come from light paths.
#include "passes/path/light/pilot.hlsl"
#include "passes/path/light/splats.hlsl"
#include "passes/path/wave.hlsl"

[numthreads(64, 1, 1)]
void main(uint slot : SV_DispatchThreadID) {
    uint2 pixel = slot_pixel(slot);
    if (slot >= wave.sample_count * slots_per_sample() || pixel.y >= view.size.y) return;
    float splatted = average(splatted_radiance(pixel, wave.first_sample + slot / slots_per_sample()));
    float share = (splatted + slot_radiance[slot].w) / (splatted + average(slot_radiance[slot].rgb));
    // The square, so that only the samples count which light paths dominate.
    if (share > 0) InterlockedAdd(pilot_tallies[image_share_tally()], uint(round(FULL_HIT * square(saturate(share)))));
}
