// What light paths add to pixels. Sums of floats would depend on the order of the threads, so a first pass finds each
// pixel's count and peak, and a second adds integers in a unit that those two decide.
#pragma once
#include "gpu/Splat.hlsl"
#include "passes/path/light/plan.hlsl"

// KEPT_VERTICES for each light path of each sample of the run.
RWStructuredBuffer<Splat> splats;
// SPLAT_SUM_WORDS for each pixel of each of their sweeps.
RWStructuredBuffer<uint> splat_sums;

static const uint SUM_COUNT = 0;
static const uint SUM_PEAK = 1;
static const uint SUM_CHANNELS = 2;
// No sum is larger than this many units.
static const float SPLAT_RANGE = 1 << 30;

uint splat_target(uint2 pixel, uint sweep) {
    uint in_run = sweep - light_run.first_sample / light_run.samples_per_sweep;
    return ((in_run * view.size.y + pixel.y) * view.size.x + pixel.x) * SPLAT_SUM_WORDS;
}

// No sum can be larger than this.
float greatest_sum(uint target) { return splat_sums[target + SUM_COUNT] * asfloat(splat_sums[target + SUM_PEAK]); }

void announce_splat(Splat splat) {
    InterlockedAdd(splat_sums[splat.target + SUM_COUNT], 1);
    // Positive floats are ordered as their bits are.
    InterlockedMax(splat_sums[splat.target + SUM_PEAK], asuint(max_component(abs(splat.radiance))));
}

void add_splat(Splat splat) {
    int3 units = int3(round(splat.radiance / greatest_sum(splat.target) * SPLAT_RANGE));
    [unroll] for (uint i = 0; i < 3; i++) InterlockedAdd(splat_sums[splat.target + SUM_CHANNELS + i], asuint(units[i]));
}

// The mean of a sweep's samples.
float3 splatted_radiance(uint2 pixel, uint sweep) {
    if (light_paths_per_sample() == 0) return 0;
    uint target = splat_target(pixel, sweep), first = target + SUM_CHANNELS;
    int3 units = asint(uint3(splat_sums[first], splat_sums[first + 1], splat_sums[first + 2]));
    return units / SPLAT_RANGE * greatest_sum(target) / light_run.samples_per_sweep;
}
