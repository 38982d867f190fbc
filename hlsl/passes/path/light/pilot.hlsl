// Counts what the pilot's light paths reach. The tallies are integers, so they do not depend on the order of the threads.
#pragma once
#include "passes/path/light/tallies.hlsl"

RWStructuredBuffer<uint> pilot_tallies;

static const float MOST_HITS_AT_ONCE = 8;

// It does nothing for a sample of the image.
void tally_hits(uint bin, float hits, uint sample) {
    if (sample < FIRST_PILOT_SAMPLE || !(hits > 0)) return;
    uint amount = uint(ceil(FULL_HIT * min(hits, MOST_HITS_AT_ONCE)));
    InterlockedAdd(pilot_tallies[bin], amount);
    InterlockedAdd(pilot_tallies[cluster_hits_tally(bin / AIM_BINS)], amount);
}
