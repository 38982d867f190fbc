// The view is cut into clusters: tiles of the image, by shells of distance from the camera. Each cluster has a bit for
// every point and spot light, so none can overflow, and a summary bit for each word of those.
#pragma once
#include "gpu/ClusterGrid.hlsl"
#include "lib/view.hlsl"

ConstantBuffer<ClusterGrid> grid;

// Shells repeat after this many, so the grid needs no near or far limit. A repeat only adds lights that are too far.
static const float SHELLS_PER_OCTAVE = 9;
// Points this many pixels outside a tile may still use it.
static const float TILE_MARGIN = 1;

int shell_at(float distance) { return int(floor(log2(max(distance, 1e-30)) * SHELLS_PER_OCTAVE)); }

// Where a cluster's words start: `grid.summary_words` of summary, then `grid.light_words` of lights.
uint cluster_start(uint2 tile, int shell) {
    uint cluster = (tile.y * grid.tiles.x + tile.x) * grid.shells + (uint(shell) & (grid.shells - 1));
    return cluster * (grid.summary_words + grid.light_words);
}

// Whether some cluster holds the point with this offset. One that is seen in a mirror may lie outside the view.
bool is_clustered(float3 offset) {
    float4 clip = mul(view.steady_offset_to_clip, float4(offset, 1));
    float2 pixel = pixel_of_clip(clip);
    return !view_is_spherical() && clip.w > 0 && all(pixel >= -TILE_MARGIN) && all(pixel <= view.size + TILE_MARGIN);
}

// The start of the cluster that holds it.
uint cluster_at(float3 offset) {
    float2 pixel = pixel_of_clip(mul(view.steady_offset_to_clip, float4(offset, 1))) + view.first_pixel;
    uint2 tile = min(uint2(max(pixel, 0)) / grid.tile_size, grid.tiles - 1);
    return cluster_start(tile, shell_at(length(offset)));
}
