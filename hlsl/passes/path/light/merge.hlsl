// The light that a camera path takes from the photons around its junction. It blurs over a radius, which shrinks from
// sample to sample.
#pragma once
#include "passes/path/light/photons.hlsl"
#include "passes/path/light/pilot.hlsl"
#include "passes/path/light/weights.hlsl"

// Photons on a surface that is turned further than this cosine are round a corner.
static const float SAME_SURFACE = 0.7;
// A merge reaches into no more cells than this along an axis.
static const int MOST_CELLS_ACROSS = 3;

struct Merge {
    PathVertex<GuidedSampling> vertex;
    uint sample;
    // The most bounces that a photon may have made.
    uint most_bounces;
    float radius, area;
    // How many hits of a pixel one photon is worth to the pilot.
    float worth;

    bool accepts(Photon photon, int4 cell) {
        bool in_medium = photon.flags & PHOTON_IN_MEDIUM;
        if (length_squared(photon.position - vertex.surface.position) > square(radius)) return false;
        if (in_medium != vertex.is_volume() || (photon.flags & PHOTON_BOUNCES) > most_bounces) return false;
        if (!in_medium && abs(dot(unpack_direction(photon.normal), vertex.surface.normal)) < SAME_SURFACE) return false;
        // Two cells may share their buckets.
        return all(photon_cell(photon.position, in_medium, sample) == cell);
    }

    // The weighted intensity that the vertex scatters of `count` such photons.
    float3 scattered(Photon photon, float count) {
        float3 wi = unpack_direction(photon.to_source);
        BsdfValue value = vertex.evaluate_own(wi);
        float density = projected_density(vertex, wi, value.pdf);
        if (density > BROAD_DENSITY && (photon.flags & PHOTON_BLURRED)) return 0;
        float4 power_and_contrast = unpack_magnitudes(photon.power_and_contrast);
        float weight = count * light_path_weight(catchment(area, density), power_and_contrast.w);
        if (any(value.f_cos > 0)) tally_hits(photon.flags >> PHOTON_BIN_SHIFT, worth * weight, sample);
        return weight * power_and_contrast.rgb * value.f_cos / vertex.flat_cosine(wi);
    }

    float3 scattered_in(int4 cell) {
        float3 sum = 0;
        uint first = first_bucket(cell, sample);
        [loop] for (uint i = 0; i < BUCKETS_PER_CELL; i++) {
            uint2 bucket = photon_buckets[first + i];
            if (bucket.x == 0) continue;
            Photon photon = photon_with_ticket(bucket.y, sample);
            if (accepts(photon, cell)) sum += scattered(photon, bucket.x);
        }
        return sum;
    }

    float3 scattered_at(float level) {
        int3 first = grid_cell(vertex.surface.position - radius, level);
        int3 span = clamp(grid_cell(vertex.surface.position + radius, level) - first + 1, 1, MOST_CELLS_ACROSS);
        float3 sum = 0;
        [loop] for (int i = 0; i < span.x * span.y * span.z; i++) {
            int3 step = int3(i % span.x, i / span.x % span.y, i / (span.x * span.y));
            sum += scattered_in(int4(first + step, level));
        }
        return sum;
    }
};

// What photons add to a path at this vertex. Where the camera sees the vertex itself, they have been connected to it.
float3 merged_radiance(Path path, PathVertex<GuidedSampling> vertex, uint max_depth) {
    bool may_be_junction = !path.junction.is_final && vertex.has_smooth_lobes();
    if (!may_be_junction || (path.bounces == 0 && reaches_lens(vertex)) || path.bounces + 1 >= max_depth) return 0;
    if (light_paths_per_sample() == 0) return 0;
    float3 position = vertex.surface.position, sigma_s = scattering_at(path.interior, position);
    bool in_medium = vertex.is_volume();
    float distance = distance_from_camera(position);
    Merge merge;
    merge.vertex = vertex;
    merge.sample = path.sample;
    merge.most_bounces = max_depth - 1 - path.bounces;
    merge.radius = merge_radius(distance, in_medium, merge.sample);
    merge.area = merge_area(vertex, path.interior, merge.sample);
    merge.worth = max_component(abs(path.throughput)) * path.worth * pixel_area_at(position) / merge.area;

    // The photons within the radius may lie on two levels.
    float nearest = photon_level(distance - merge.radius, in_medium, merge.sample);
    uint levels = photon_level(distance + merge.radius, in_medium, merge.sample) > nearest ? 2 : 1;
    float3 intensity = 0;
    [loop] for (uint i = 0; i < levels; i++) intensity += merge.scattered_at(nearest + i);
    // Both paths have been weighted by the scattering coefficient, and each channel has a cross-section of its own.
    if (in_medium) intensity *= select(sigma_s > 0, average(sigma_s) / sigma_s, 0);
    return path.throughput * intensity / (merge.area * light_paths_per_sample());
}
