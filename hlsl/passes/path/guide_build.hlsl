// From the training tallies to each cell's probabilities. One thread takes a cell.
#include "gpu/GuideCell.hlsl"
#include "gpu/GuideGrid.hlsl"
#include "lib/light/sample.hlsl"
#include "passes/path/guide_bins.hlsl"
#include "passes/path/guide_tallies.hlsl"

ConstantBuffer<GuideGrid> guide_grid;
StructuredBuffer<uint> tallies;
RWStructuredBuffer<GuideCell> guide_cells;
RWStructuredBuffer<float> guide_directions;
RWStructuredBuffer<float> guide_lights;

// A cell with fewer visits is not used.
static const float MIN_VISITS = 32;
// The visits at which a cell's directions are trusted by half.
static const float HALF_TRUST_VISITS = 400;
// The share of light samples that ignores what was learnt, however many the visits.
static const float EXPLORATION = 0.1;
// The share of a bin's tally that goes to each of its four neighbours.
static const float BLUR = 0.1;

// The map's edges fold back on themselves.
float bin_count(uint cell, int2 bin) {
    int2 inside = clamp(bin, 0, int(GUIDE_SIDE) - 1);
    if (bin.x != inside.x) inside.y = GUIDE_SIDE - 1 - inside.y;
    else if (bin.y != inside.y) inside.x = GUIDE_SIDE - 1 - inside.x;
    return tallies[bin_tally(cell, bin_number(inside))];
}

float blurred_count(uint cell, uint index) {
    int2 bin = bin_place(index);
    float around = bin_count(cell, bin + int2(1, 0)) + bin_count(cell, bin - int2(1, 0))
            + bin_count(cell, bin + int2(0, 1)) + bin_count(cell, bin - int2(0, 1));
    return (1 - 4 * BLUR) * bin_count(cell, bin) + BLUR * around;
}

// Turns running sums into running shares that end at exactly 1.
void normalize_sums(RWStructuredBuffer<float> sums, uint first, uint count, float total) {
    for (uint i = first; i < first + count; i++) sums[i] = sums[i] < total ? sums[i] / total : 1;
}

// Returns the total of the tallies.
float build_directions(uint cell) {
    float total = 0;
    for (uint bin = 0; bin < GUIDE_BINS; bin++) {
        total += blurred_count(cell, bin);
        guide_directions[cell * GUIDE_BINS + bin] = total;
    }
    normalize_sums(guide_directions, cell * GUIDE_BINS, GUIDE_BINS, total);
    return total;
}

void build_lights(uint cell, float visits) {
    float learnt = 1, total = 0;
    for (uint cluster = 0; cluster < LIGHT_CLUSTERS; cluster++) learnt += tallies[cluster_tally(cell, cluster)];
    float explored = learnt * (EXPLORATION + MIN_VISITS / visits) / countbits(light_set.clusters);
    for (uint next = 0; next < LIGHT_CLUSTERS; next++) {
        if (light_set.clusters >> next & 1) total += tallies[cluster_tally(cell, next)] + explored;
        guide_lights[cell * LIGHT_CLUSTERS + next] = total;
    }
    normalize_sums(guide_lights, cell * LIGHT_CLUSTERS, LIGHT_CLUSTERS, total);
}

[numthreads(32, 1, 1)]
void main(uint cell : SV_DispatchThreadID) {
    if (cell >= guide_grid.cell_count) return;
    float visits = tallies[visits_tally(cell)];
    GuideCell result = (GuideCell)0;
    if (visits >= MIN_VISITS && light_set.clusters != 0) {
        result.knows_lights = true;
        build_lights(cell, visits);
        if (build_directions(cell) > 0) {
            result.direction_share = guide_grid.direction_share * visits / (visits + HALF_TRUST_VISITS);
        }
    }
    guide_cells[cell] = result;
}
