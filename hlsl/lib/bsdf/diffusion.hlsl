// Reads the table of how far light travels under a surface. Radii are in mean free paths.
#pragma once
#include "gpu/DiffusionLayout.hlsl"
#include "lib/bsdf/tables.hlsl"

// The radius of a column.
float diffusion_radius(uint column) { return column == 0 ? 0 : DIFFUSION_FIRST_RADIUS * pow(DIFFUSION_GROWTH, column - 1.0); }

// Where light leaves a slab, for one albedo of a single collision.
struct DiffusionProfile {
    uint table;
    // Fractional.
    float row;

    // The share of the light that leaves within a column's radius.
    float within(uint column) {
        uint below = min(uint(row), DIFFUSION_ROWS - 2), first = table + below * DIFFUSION_COLUMNS + column;
        return lerp(material_tables[first].x, material_tables[first + DIFFUSION_COLUMNS].x, row - below);
    }

    // The share that leaves at all.
    float albedo() { return within(DIFFUSION_COLUMNS - 1); }

    // The radius within which the share `u` of that leaves.
    float radius(float u) {
        float target = u * albedo();
        uint column = 0;
        [loop] for (uint step = DIFFUSION_COLUMNS / 2; step > 0; step /= 2) {
            if (column + step < DIFFUSION_COLUMNS - 1 && within(column + step) <= target) column += step;
        }
        float beyond = saturate((target - within(column)) / max(within(column + 1) - within(column), 1e-30));
        return lerp(diffusion_radius(column), diffusion_radius(column + 1), beyond);
    }

    // The density per area of the points that `radius` gives.
    float density(float at) {
        float place = 1 + log2(max(at / DIFFUSION_FIRST_RADIUS, 1e-10)) / log2(DIFFUSION_GROWTH);
        if (!(place < DIFFUSION_COLUMNS - 1)) return 0;
        uint column = uint(max(place, 0));
        float ring = TWO_PI * at * (diffusion_radius(column + 1) - diffusion_radius(column));
        return max(within(column + 1) - within(column), 0) / max(ring * albedo(), 1e-20);
    }
};

// The row for the albedo of a single collision.
float diffusion_row(float albedo) {
    float place = -log(lerp(1, exp(-DIFFUSION_ALBEDO_CURVE), saturate(albedo))) / DIFFUSION_ALBEDO_CURVE;
    return saturate(place) * (DIFFUSION_ROWS - 1);
}

// The row from which this share of the light leaves, or else the last.
float diffusion_row_with(uint table, float albedo) {
    DiffusionProfile low = { table, 0 }, high = { table, DIFFUSION_ROWS - 1 };
    [loop] while (high.row - low.row > 1) {
        DiffusionProfile middle = { table, floor((low.row + high.row) / 2) };
        if (middle.albedo() <= albedo) low = middle;
        else high = middle;
    }
    return low.row + saturate((albedo - low.albedo()) / max(high.albedo() - low.albedo(), 1e-30));
}
