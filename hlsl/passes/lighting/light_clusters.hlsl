// Marks each point and spot light in the clusters that it reaches. A thread tests one word of lights on one tile.
#include "lib/light/punctual.hlsl"
#include "passes/lighting/lib/clusters.hlsl"

RWStructuredBuffer<uint> clusters;

// Holds a tile's rays: at distance t along `axis`, its radius is `width + spread * t`.
struct Cone {
    Ray axis;
    float width, spread;
};

Cone tile_cone(uint2 tile) {
    float2 center = (tile + 0.5) * grid.tile_size;
    Cone cone = { relative_ray(center), 0, 0 };
    for (uint corner = 0; corner < 4; corner++) {
        float2 towards = float2(corner & 1, corner >> 1) * 2 - 1;
        Ray ray = relative_ray(center + towards * (grid.tile_size / 2.0 + TILE_MARGIN));
        cone.width = max(cone.width, distance(ray.origin, cone.axis.origin));
        cone.spread = max(cone.spread, distance(ray.direction, cone.axis.direction));
    }
    return cone;
}

// The least and greatest distance from the camera at which a sphere may meet the cone. Empty if x > y.
// The centre is an offset.
float2 overlap(Cone cone, float3 center, float radius) {
    float from_camera = length(center);
    float2 limits = float2(max(from_camera - radius, 0), from_camera + radius);
    float along = dot(center - cone.axis.origin, cone.axis.direction);
    float off_axis = distance(center, cone.axis.origin + along * cone.axis.direction);
    float reach = radius + cone.width + cone.spread * limits.y;
    if (off_axis > reach) return float2(1, 0);
    if (view.projection != PROJECTION_PERSPECTIVE) return limits;
    // The cone starts at a point of the lens, and distances count from its centre.
    float half_chord = sqrt(square(reach) - square(off_axis)) + length(cone.axis.origin);
    return float2(max(limits.x, along - half_chord), min(limits.y, along + half_chord));
}

[numthreads(64, 1, 1)]
void main(uint2 thread : SV_DispatchThreadID) {
    if (thread.x >= grid.tiles.x * grid.tiles.y) return;
    uint2 tile = uint2(thread.x % grid.tiles.x, thread.x / grid.tiles.x);
    uint word = thread.y;
    Cone cone = tile_cone(tile);
    for (uint bit = 0; bit < 32 && 32 * word + bit < light_set.punctual_count; bit++) {
        PunctualLight light = punctual_lights[32 * word + bit];
        int2 shells = int2(0, grid.shells - 1);
        if (light.range < sqrt(FAR_AWAY)) {
            float2 span = overlap(cone, light.position - view.position, light.range);
            if (span.x > span.y) continue;
            shells.y = shell_at(span.y);
            shells.x = max(shell_at(span.x), shells.y - int(grid.shells) + 1);
        }
        for (int shell = shells.x; shell <= shells.y; shell++) {
            uint start = cluster_start(tile, shell);
            InterlockedOr(clusters[start + word / 32], 1u << word % 32);
            InterlockedOr(clusters[start + grid.summary_words + word], 1u << bit);
        }
    }
}
