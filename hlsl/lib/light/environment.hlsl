// Light from infinitely far away.
#pragma once
#include "gpu/GpuEnvironment.hlsl"
#include "lib/bindless.hlsl"
#include "lib/light/portal.hlsl"
#include "lib/light/sample.hlsl"
#include "lib/sphere_layout.hlsl"

#ifndef HAS_PORTALS
#define HAS_PORTALS 0
#endif
// In place of a receiver's position, it leaves portals out.
static const float3 ANYWHERE = FAR_AWAY;
// The share of a map's samples that are aimed at its portal. The rest follow its brightness, and so find a sun.
static const float PORTAL_SHARE = 0.75;

StructuredBuffer<GpuEnvironment> environments;
// For each map, running sums over a grid on its square: one run for each row, then one over the rows. Each has one
// value more than it has cells, and goes from 0 to 1.
StructuredBuffer<float> environment_sums;

float3x3 to_map(GpuEnvironment map) { return float3x3(map.rows[0].xyz, map.rows[1].xyz, map.rows[2].xyz); }

// `local` is a unit vector in the map's own space.
float2 map_uv(GpuEnvironment map, float3 local) { return map.equal_area ? equal_area_uv(local) : lat_long_uv(local); }

float3 map_radiance(GpuEnvironment map, float3 direction) {
    float2 uv = map_uv(map, normalize(mul(to_map(map), direction)));
    SamplerState filter = samplers[NonUniformResourceIndex(map.sampler_index)];
    return map.radiance * textures[NonUniformResourceIndex(map.texture_index)].SampleLevel(filter, uv, 0).rgb;
}

// Whether a map's light reaches `position` only through its portal.
bool is_behind_portal(GpuEnvironment map, float3 position) {
    return HAS_PORTALS && map.has_portal && position.x != ANYWHERE.x;
}

Portal portal_of(GpuEnvironment map) {
    Portal portal = { map.portal[0].xyz, map.portal[1].xyz, map.portal[2].xyz };
    return portal;
}

// The radiance that arrives at `position` from `direction` if nothing is in the way.
float3 environment_radiance(float3 direction, float3 position = ANYWHERE) {
    float3 radiance = light_set.uniform_radiance;
#if HAS_ENVIRONMENT_MAPS
    for (uint i = 0; i < light_set.environment_count; i++) {
        GpuEnvironment map = environments[i];
        if (is_behind_portal(map, position) && portal_of(map).pdf(position, direction) == 0) continue;
        radiance += map_radiance(map, direction);
    }
#endif
    return radiance;
}

// Where a row's run starts. The run over the rows comes after the last.
uint first_of_run(GpuEnvironment map, uint row) { return map.first_sum + row * (map.cells.x + 1); }

float cell_probability(uint first, uint cell) {
    return environment_sums[first + cell + 1] - environment_sums[first + cell];
}

// Inverts the run of sums that starts at `first`, and gives a place in [0, cells).
float invert_sums(uint first, uint cells, float u, float u_fine) {
    uint cell = 0;
    for (uint step = cells / 2; step > 0; step /= 2) {
        if (environment_sums[first + cell + step] <= u) cell += step;
    }
    float probability = cell_probability(first, cell);
    return cell + refill((u - environment_sums[first + cell]) / probability, u_fine, probability);
}

float3 sample_map(GpuEnvironment map, float u_fine, float2 u) {
    float2 place;
    place.y = invert_sums(first_of_run(map, map.cells.y), map.cells.y, u.y, u_fine);
    place.x = invert_sums(first_of_run(map, min(uint(place.y), map.cells.y - 1)), map.cells.x, u.x, u_fine);
    float3 local = map.equal_area ? equal_area_direction(place / map.cells) : lat_long_direction(place / map.cells);
    return normalize(determinant(to_map(map)) * mul(local, cofactors(to_map(map))));
}

// The density of `sample_map`.
float map_pdf(GpuEnvironment map, float3 direction) {
    float3 local = mul(to_map(map), direction);
    float stretch = length(local);
    local /= stretch;
    uint2 cell = min(uint2(map_uv(map, local) * map.cells), map.cells - 1);
    float probability = cell_probability(first_of_run(map, map.cells.y), cell.y)
            * cell_probability(first_of_run(map, cell.y), cell.x);
    // The solid angle that the whole square would cover at this point's scale.
    float solid_angle = map.equal_area ? 4 * PI : TWO_PI * PI * max(length(local.xy), EPSILON);
    return probability * map.cells.x * map.cells.y / (solid_angle * stretch * stretch * stretch);
}

float environment_pdf(float3 normal, float3 direction, float3 position = ANYWHERE) {
#if HAS_ENVIRONMENT_MAPS
    float pdf = light_set.uniform_share / (4 * PI);
    for (uint i = 0; i < light_set.environment_count; i++) {
        GpuEnvironment map = environments[i];
        float own = map_pdf(map, direction);
        if (is_behind_portal(map, position)) own = lerp(own, portal_of(map).pdf(position, direction), PORTAL_SHARE);
        pdf += map.share * own;
    }
    return pdf;
#else
    return all(normal == 0) ? 1 / (4 * PI) : max(dot(normal, direction), 0) / PI;
#endif
}

LightSample sample_environment(float3 normal, float u_fine, float2 u, float3 position = ANYWHERE) {
    LightSample result = no_light();
#if HAS_ENVIRONMENT_MAPS
    // Each map in turn may replace the choice so far, by its share of the light so far.
    uint chosen = NONE;
    float shares = light_set.uniform_share;
    for (uint i = 0; i < light_set.environment_count; i++) {
        shares += environments[i].share;
        if (shares > 0 && choose(u.x, environments[i].share / shares)) chosen = i;
    }
    if (chosen == NONE) {
        result.direction = sample_sphere(u);
    } else if (is_behind_portal(environments[chosen], position) && choose(u.x, PORTAL_SHARE)) {
        result.direction = portal_of(environments[chosen]).sample(position, u);
    } else {
        result.direction = sample_map(environments[chosen], u_fine, u);
    }
#else
    result.direction = all(normal == 0) ? sample_sphere(u) : frame_around(normal).to_world(sample_cosine_hemisphere(u));
#endif
    result.pdf = environment_pdf(normal, result.direction, position);
    result.distance = FAR_AWAY;
    result.radiance = environment_radiance(result.direction, position);
    return result;
}
