// Light from infinitely far away.
#pragma once
#include "gpu/GpuEnvironment.hlsl"
#include "lib/bindless.hlsl"
#include "lib/light/sample.hlsl"
#include "lib/sphere_layout.hlsl"

StructuredBuffer<GpuEnvironment> environments;
// Running sums over an equal-area grid of world directions, `light_set.environment_cells` on a side: one run for each
// row, then one over the rows. Each has one value more than it has cells, and goes from 0 to 1.
StructuredBuffer<float> environment_sums;

float3 map_radiance(GpuEnvironment map, float3 direction) {
    float3 local = normalize(float3(dot(map.rows[0].xyz, direction), dot(map.rows[1].xyz, direction),
            dot(map.rows[2].xyz, direction)));
    float2 uv = map.equal_area ? equal_area_uv(local) : lat_long_uv(local);
    SamplerState filter = samplers[NonUniformResourceIndex(map.sampler_index)];
    return map.radiance * textures[NonUniformResourceIndex(map.texture_index)].SampleLevel(filter, uv, 0).rgb;
}

// The radiance that arrives from `direction` if nothing is in the way.
float3 environment_radiance(float3 direction) {
    float3 radiance = light_set.uniform_radiance;
#if HAS_ENVIRONMENT_MAPS
    for (uint i = 0; i < light_set.environment_count; i++) radiance += map_radiance(environments[i], direction);
#endif
    return radiance;
}

// Inverts one run of sums. Gives a place in [0, cells), and the probability of its cell.
float invert_sums(uint run, float u, float u_fine, out float probability) {
    uint first = run * (light_set.environment_cells + 1), cell = 0;
    for (uint step = light_set.environment_cells / 2; step > 0; step /= 2) {
        if (environment_sums[first + cell + step] <= u) cell += step;
    }
    float below = environment_sums[first + cell];
    probability = environment_sums[first + cell + 1] - below;
    return cell + refill((u - below) / probability, u_fine, probability);
}

float cell_probability(uint run, uint cell) {
    uint first = run * (light_set.environment_cells + 1);
    return environment_sums[first + cell + 1] - environment_sums[first + cell];
}

float environment_pdf(float3 normal, float3 direction) {
#if HAS_ENVIRONMENT_MAPS
    uint cells = light_set.environment_cells;
    uint2 cell = min(uint2(equal_area_uv(direction) * cells), cells - 1);
    return cell_probability(cells, cell.y) * cell_probability(cell.y, cell.x) * square(cells) / (4 * PI);
#else
    return all(normal == 0) ? 1 / (4 * PI) : max(dot(normal, direction), 0) / PI;
#endif
}

LightSample sample_environment(float3 normal, float u_fine, float2 u) {
    LightSample result = no_light();
#if HAS_ENVIRONMENT_MAPS
    uint cells = light_set.environment_cells;
    float2 place, probability;
    place.y = invert_sums(cells, u.y, u_fine, probability.y);
    place.x = invert_sums(min(uint(place.y), cells - 1), u.x, u_fine, probability.x);
    result.direction = equal_area_direction(place / cells);
    result.pdf = probability.x * probability.y * square(cells) / (4 * PI);
#else
    result.direction = all(normal == 0) ? sample_sphere(u) : frame_around(normal).to_world(sample_cosine_hemisphere(u));
    result.pdf = environment_pdf(normal, result.direction);
#endif
    result.distance = FAR_AWAY;
    result.radiance = environment_radiance(result.direction);
    return result;
}
