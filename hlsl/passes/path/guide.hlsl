// The guide: for each cell of a hashed grid, which directions and which lights have given light to the image.
// It only shapes densities, so cells that collide, and any other error in it, add noise and never bias.
#pragma once
#include "gpu/GuideCell.hlsl"
#include "gpu/GuideConstants.hlsl"
#include "gpu/GuideGrid.hlsl"
#include "lib/light.hlsl"
#include "lib/random.hlsl"
#include "lib/view.hlsl"

ConstantBuffer<GuideGrid> guide_grid;
StructuredBuffer<GuideCell> guide_cells;
// For each cell, the running sums of its bins' probabilities. A bin is a square of the equal-area map.
StructuredBuffer<float> guide_directions;
// For each cell, the running sums of the light clusters' probabilities.
StructuredBuffer<float> guide_lights;

// Lobes narrower than this find their own light.
static const float MIN_GUIDED_ALPHA = 0.25;

// Cells look about equally large from the camera, and surfaces that face different ways do not share them.
uint guide_cell(float3 position, float3 normal) {
    float3 relative = position - view.position;
    float level = round(log2(max(guide_grid.cell_pixels * pixel_width_at(length(relative)), 1e-20)));
    int3 place = grid_cell(relative, level);
    int facing = dot(int3(round(0.9 * normal)), int3(1, 3, 9));
    return hash(asuint(int4(place, facing + 27 * int(level)))) & (guide_grid.cell_count - 1);
}

uint direction_bin(float3 direction) {
    uint2 bin = min(uint2(equal_area_uv(direction) * GUIDE_SIDE), GUIDE_SIDE - 1);
    return bin.y * GUIDE_SIDE + bin.x;
}

float entry_probability(StructuredBuffer<float> sums, uint first, uint entry) {
    return sums[first + entry] - (entry > 0 ? sums[first + entry - 1] : 0);
}

// Picks one of `count` entries, a power of two, and stretches what is left of `u`.
uint choose_entry(StructuredBuffer<float> sums, uint first, uint count, inout float u, out float probability) {
    uint entry = 0;
    float2 span = float2(0, 1);
    [unroll] for (uint step = count / 2; step > 0; step /= 2) {
        float middle = sums[first + entry + step - 1];
        span = middle <= u ? float2(middle, span.y) : float2(span.x, middle);
        entry += middle <= u ? step : 0;
    }
    probability = span.y - span.x;
    u = min((u - span.x) / probability, ONE_MINUS_EPSILON);
    return entry;
}

// In place of a cell: the path never follows the guide.
static const uint UNGUIDED = NONE - 1;

// Samples as `PlainSampling` does, but with what a cell has learnt.
struct GuidedSampling {
    // NONE where the guide knows nothing, or UNGUIDED.
    uint cell;

    bool knows() { return GUIDED && cell < UNGUIDED; }

    GuidedSampling moved_to(uint next) {
        GuidedSampling there = { cell };
        if (cell != UNGUIDED) there.cell = GUIDED && guide_cells[next].knows_lights ? next : NONE;
        return there;
    }

    LightSample pick_light(float3 position, float3 horizon, float u_fine, float2 u) {
        LightChoice choice;
        if (knows()) {
            choice.cluster = choose_entry(guide_lights, cell * LIGHT_CLUSTERS, LIGHT_CLUSTERS, u.x, choice.probability);
        } else {
            choice = choose_group(position, horizon, true, u.x);
        }
        return sample_cluster(choice, position, horizon, u_fine, u);
    }

    float emitter_density(float3 position, float3 horizon, Surface emitter) {
        uint rank = light_rank(emitter);
        if (rank == NONE) return 0;
        LightChoice choice = { CLUSTER_WHOLE_TREE, group_probabilities(position, horizon, true).x };
        if (knows()) {
            choice.cluster = lights[rank].cluster;
            choice.probability = entry_probability(guide_lights, cell * LIGHT_CLUSTERS, choice.cluster);
        }
        return cluster_pdf(choice, position, horizon, emitter, rank);
    }

    float environment_density(float3 position, float3 horizon, float3 direction) {
        if (!knows()) return environment_light_pdf(position, horizon, direction);
        return entry_probability(guide_lights, cell * LIGHT_CLUSTERS, CLUSTER_ENVIRONMENT)
                * environment_pdf(horizon, direction, position);
    }

    float direction_share() { return knows() ? guide_cells[cell].direction_share : 0; }

    float3 pick_direction(float2 u) {
        float probability;
        uint bin = choose_entry(guide_directions, cell * GUIDE_BINS, GUIDE_BINS, u.x, probability);
        return equal_area_direction((uint2(bin % GUIDE_SIDE, bin / GUIDE_SIDE) + u) / GUIDE_SIDE);
    }

    float direction_density(float3 direction) {
        return entry_probability(guide_directions, cell * GUIDE_BINS, direction_bin(direction)) * GUIDE_BINS / (4 * PI);
    }
};
