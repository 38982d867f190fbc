// What a medium that varies or glows is at one point. Only scenes that have such a medium include this file.
#pragma once
#include "gpu/FieldFeatures.hlsl"
#include "gpu/GpuField.hlsl"
#include "lib/scene.hlsl"
#include "lib/texture/noise.hlsl"

// Whether a field has one of these `FIELD_` bits. The code of those that the scene lacks compiles to nothing.
#define FIELD_HAS(field, bits) ((FIELD_FEATURES & (bits)) != 0 && (field.features & (bits)) != 0)

// A cube of BRICK_CELLS cells along each side.
struct Brick {
    // Its start in `voxel_values`, or NONE if it is all zeros.
    uint first_value;
    // Its greatest value.
    float majorant;
};

StructuredBuffer<GpuField> medium_fields;
StructuredBuffer<uint2> voxel_bricks;
StructuredBuffer<float> voxel_values;

// The numbers of pbrt's cloud: its octaves, the gain on their sum, and the wisps that displace them.
static const uint CLOUD_OCTAVES = 5, WISP_OCTAVES = 2;
static const float CLOUD_GAIN = 4.5, WISP_SIZE = 0.05, WISP_FREQUENCY = 10, WISP_SLOPE_STEP = 0.01;

// The field of a medium. One that has none gets a field with no features.
GpuField field_of(GpuMedium medium) {
    GpuField field = medium_fields[max(medium.field, 1) - 1];
    if (medium.field == 0) field.features = 0;
    return field;
}

// Whether the density differs from place to place.
bool varies(GpuField field) { return FIELD_HAS(field, FIELD_GRID | FIELD_COLOR_GRID | FIELD_CLOUD); }

// From world space to a grid's. `w` is 1 for a point and 0 for a vector.
float3 to_grid(GpuGrid grid, float3 v, float w) {
    return mul(float3x4(grid.rows[0], grid.rows[1], grid.rows[2]), float4(v, w));
}

// A brick, which is empty beyond the grid.
Brick brick_at(GpuGrid grid, int3 place) {
    uint2 words = uint2(NONE, 0);
    uint index = place.x + grid.bricks.x * (place.y + grid.bricks.y * place.z);
    if (all(uint3(place) < grid.bricks)) words = voxel_bricks[grid.first_brick + index];
    Brick brick = { words.x, asfloat(words.y) };
    return brick;
}

// The cell of a grid around one point.
struct Voxel {
    // Where its first corner is in `voxel_values`, or NONE if it is empty.
    uint first;
    uint channels;
    float3 within;

    // Interpolates one channel.
    float value(uint channel) {
        if (first == NONE) return 0;
        uint3 steps = channels * uint3(1, BRICK_CELLS + 1, square(BRICK_CELLS + 1));
        float4 rows;
        [unroll] for (uint i = 0; i < 4; i++) {
            uint row = first + channel + (i & 1) * steps.y + i / 2 * steps.z;
            rows[i] = lerp(voxel_values[row], voxel_values[row + steps.x], within.x);
        }
        float2 layers = lerp(rows.xz, rows.yw, within.y);
        return lerp(layers.x, layers.y, within.z);
    }

    // Three channels in a row.
    float3 color(uint channel) { return float3(value(channel), value(channel + 1), value(channel + 2)); }
};

// `position` is in world space.
Voxel voxel_at(GpuGrid grid, float3 position) {
    float3 p = to_grid(grid, position, 1);
    Voxel voxel = { NONE, grid.channels, frac(p) };
    if (!all(p >= grid.low) || !all(p <= grid.high)) return voxel;
    uint3 cell = uint3(p) % BRICK_CELLS;
    uint first = brick_at(grid, uint3(p) / BRICK_CELLS).first_value;
    uint index = cell.x + (BRICK_CELLS + 1) * (cell.y + (BRICK_CELLS + 1) * cell.z);
    if (first != NONE) voxel.first = first + grid.channels * index;
    return voxel;
}

// The gradient of the noise, by differences.
float3 noise_slope(float3 p) {
    float4 noise = 0;
    // A loop, so that the noise is compiled once.
    [loop] for (uint i = 0; i < 4; i++) {
        noise = float4(noise.yzw, perlin_noise(p + select(uint3(0, 1, 2) == i, WISP_SLOPE_STEP, 0.0)));
    }
    return (noise.xyz - noise.w) / WISP_SLOPE_STEP;
}

// From 0 to 1, at a point of the cloud's space.
float cloud_density(GpuField cloud, float3 p) {
    if (p.y <= 0) return 1;
    float3 displaced = cloud.frequency * p;
    float size = WISP_SIZE * cloud.wispiness, frequency = WISP_FREQUENCY;
    [loop] for (uint wisp = 0; wisp < WISP_OCTAVES && size > 0; wisp++, size /= 2, frequency *= LACUNARITY) {
        displaced += size * noise_slope(frequency * displaced);
    }
    float noise = 0, weight = 0.5;
    [loop] for (uint octave = 0; octave < CLOUD_OCTAVES; octave++, weight /= 2, displaced *= LACUNARITY) {
        noise += weight * perlin_noise(displaced);
    }
    return saturate(saturate((1 - p.y) * CLOUD_GAIN * cloud.cloud_density * noise) + max(1 - 2 * p.y, 0));
}

// What a medium does to light at one point, per world unit.
struct Coefficients {
    float3 absorption, scattering;
};

// `position` must lie within the bounds of the field's density.
Coefficients coefficients_at(GpuMedium medium, GpuField field, float3 position) {
    Coefficients here = { max(medium.sigma_t - medium.sigma_s, 0), medium.sigma_s };
    float density = 1;
    if (FIELD_HAS(field, FIELD_CLOUD)) {
        density = cloud_density(field, to_grid(field.density, position, 1));
    } else if (FIELD_HAS(field, FIELD_COLOR_GRID)) {
        Voxel voxel = voxel_at(field.density, position);
        here.absorption *= voxel.color(0);
        here.scattering *= voxel.color(3);
    } else if (FIELD_HAS(field, FIELD_GRID)) {
        density = voxel_at(field.density, position).value(0);
    }
    here.absorption *= density;
    here.scattering *= density;
    return here;
}

// The colour of a value of the field's `heat`.
float3 heat_color(GpuField field, float heat) {
    float place = clamp((heat - field.least_heat) * field.colors_per_heat, 0, field.color_count - 1);
    uint below = min(uint(place), field.color_count - 2);
    float3 color;
    [unroll] for (uint channel = 0; channel < 3; channel++) {
        uint first = field.first_color + 3 * below + channel;
        color[channel] = lerp(voxel_values[first], voxel_values[first + 3], place - below);
    }
    return color;
}

// The radiance of what absorbs at a point.
float3 field_radiance(GpuField field, float3 position) {
    float3 radiance = field.radiance;
    if (FIELD_HAS(field, FIELD_GLOW)) {
        Voxel voxel = voxel_at(field.glow, position);
        if (voxel.channels >= 3) radiance *= voxel.color(0);
        else radiance *= voxel.value(0);
    }
    if (FIELD_HAS(field, FIELD_HEAT)) radiance *= heat_color(field, voxel_at(field.heat, position).value(0));
    return radiance;
}
