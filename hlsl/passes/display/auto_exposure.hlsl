// Finds the exposure that shows the image's middle tones as middle grey, and moves towards it. One group does it all.
#include "gpu/AutoExposure.hlsl"
#include "lib/image.hlsl"

ConstantBuffer<AutoExposure> constants;
Texture2D<float> cells;
RWStructuredBuffer<float> exposure;  // The factor on radiance. Zero until there has been something to meter.

static const uint THREADS = 256;
// The histogram spans all that a float can hold.
static const uint BINS = 1024;
static const float LOWEST_STOP = -128;
static const float BINS_PER_STOP = 4;
static const float MIDDLE_GREY = 0.18;
// Deep shadows and lamps are left out: only cells between these ranks are averaged.
static const float2 METERED_RANKS = float2(0.4, 0.9);

groupshared uint histogram[BINS];
groupshared uint metered_cells, first_bin, last_bin;

// A cell is shared between two bins in steps of this many, so that the result is smooth in the scene's brightness.
static const uint CELL_WEIGHT = 64;

// Returns the lower of those bins.
uint add_to_histogram(float cell_luminance) {
    float place = clamp((log2(cell_luminance) - LOWEST_STOP) * BINS_PER_STOP, 0, BINS - 2);
    uint upper_share = uint(frac(place) * CELL_WEIGHT + 0.5);
    InterlockedAdd(histogram[uint(place)], CELL_WEIGHT - upper_share);
    InterlockedAdd(histogram[uint(place) + 1], upper_share);
    return uint(place);
}

float mean_metered_stop() {
    float2 limits = METERED_RANKS * metered_cells * CELL_WEIGHT;
    float below = 0, sum = 0;
    for (uint bin = first_bin; bin <= last_bin; bin++) {
        float above = below + histogram[bin];
        sum += max(min(above, limits.y) - max(below, limits.x), 0) * bin;
        below = above;
    }
    return sum / (limits.y - limits.x) / BINS_PER_STOP + LOWEST_STOP;
}

[numthreads(THREADS, 1, 1)]
void main(uint thread : SV_GroupIndex) {
    for (uint bin = thread; bin < BINS; bin += THREADS) histogram[bin] = 0;
    if (thread == 0) {
        metered_cells = last_bin = 0;
        first_bin = BINS;
    }
    GroupMemoryBarrierWithGroupSync();

    uint2 grid = size_of(cells);
    uint lit = 0, lowest = BINS, highest = 0;
    for (uint index = thread; index < grid.x * grid.y; index += THREADS) {
        float value = cells[uint2(index % grid.x, index / grid.x)];
        // An empty background says nothing about the subject.
        if (value > 0 && isfinite(value)) {
            uint lower = add_to_histogram(value);
            lowest = min(lowest, lower);
            highest = max(highest, lower + 1);
            lit++;
        }
    }
    InterlockedAdd(metered_cells, lit);
    InterlockedMin(first_bin, lowest);
    InterlockedMax(last_bin, highest);
    GroupMemoryBarrierWithGroupSync();
    if (thread != 0 || metered_cells == 0) return;

    float wanted = log2(MIDDLE_GREY) - mean_metered_stop() + constants.compensation;
    float current = exposure[0];
    exposure[0] = exp2(current > 0 ? lerp(log2(current), wanted, constants.adaptation) : wanted);
}
