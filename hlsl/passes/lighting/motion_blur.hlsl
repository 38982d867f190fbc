// Smears a frame along its motion (McGuire et al. 2012, with the weights of Jimenez 2014). Each pixel looks along the
// longest motion that can reach it, and takes what would have covered it for a part of the exposure.
#include "gpu/MotionBlur.hlsl"
#include "gpu/MotionConstants.hlsl"
#include "lib/image.hlsl"
#include "lib/layer/guide.hlsl"
#include "lib/random.hlsl"

ConstantBuffer<MotionBlur> constants;
// The tracks are smaller than the radiance if that has been upscaled.
Texture2D<float4> radiance, tracks;
RWTexture2D<float4> target;
// For each tile, its longest `reach_of`.
Texture2D<float2> tiles;
RWTexture2D<float2> tiles_target;

// A smear ends at this many tiles to each side.
static const int MAX_TILES = 8;
// A shorter reach stays within its pixel.
static const float LEAST_REACH = 0.5;
// A line gets a tap for each pixel, within these limits.
static const float2 TAP_LIMITS = float2(8, 64);

float2 upscaling() { return float2(size_of(radiance)) / size_of(tracks); }
float4 track_at(uint2 pixel) { return tracks[uint2((pixel + 0.5) / upscaling())]; }
float2 longer(float2 first, float2 second) { return dot(first, first) >= dot(second, second) ? first : second; }

// How far a point moves in half of the exposure, in pixels.
float2 reach_of(float4 track) {
    float2 reach = track_motion(track) * upscaling() * constants.frames_per_half_exposure;
    return reach * min(1, MAX_TILES * MOTION_TILE / max(length(reach), LEAST_REACH));
}

[numthreads(8, 8, 1)]
void measure(uint2 tile : SV_DispatchThreadID) {
    uint2 first = tile * MOTION_TILE, end = min(first + MOTION_TILE, size_of(radiance));
    if (any(first >= end)) return;
    float2 longest = 0;
    for (uint y = first.y; y < end.y; y++) {
        for (uint x = first.x; x < end.x; x++) longest = longer(longest, reach_of(track_at(uint2(x, y))));
    }
    tiles_target[tile] = longest;
}

// Gives each tile the longest motion whose line passes it.
[numthreads(8, 8, 1)]
void spread(uint2 tile : SV_DispatchThreadID) {
    int2 last = int2(size_of(tiles)) - 1;
    if (any(int2(tile) > last)) return;
    float2 longest = 0;
    for (int i = 0; i < square(2 * MAX_TILES + 1); i++) {
        int2 other = clamp(int2(tile) + int2(i % (2 * MAX_TILES + 1), i / (2 * MAX_TILES + 1)) - MAX_TILES, 0, last);
        float2 reach = tiles[other], offset = (other - int2(tile)) * float(MOTION_TILE);
        float along = clamp(dot(offset, reach) / max(dot(reach, reach), 1e-6), -1, 1);
        if (distance(offset, along * reach) < 1.5 * MOTION_TILE) longest = longer(longest, reach);
    }
    tiles_target[tile] = longest;
}

[numthreads(8, 8, 1)]
void blur(uint2 pixel : SV_DispatchThreadID) {
    int2 size = size_of(radiance);
    if (any(int2(pixel) >= size)) return;
    float2 longest = tiles[pixel / MOTION_TILE];
    float4 own = track_at(pixel), color = radiance[pixel], change = 0;
    uint count = length(longest) < LEAST_REACH ? 0 : uint(clamp(2 * length(longest), TAP_LIMITS.x, TAP_LIMITS.y));
    float within = unit_float(hash(uint3(pixel, view.frame)));
    for (uint i = 0; i < count; i++) {
        float2 offset = longest * (2 * (i + within) / count - 1);
        uint2 other = clamp(int2(floor(pixel + 0.5 + offset)), 0, size - 1);
        // Either the tap moves over this pixel, or this pixel moves away and shows something like the tap.
        float4 track = track_at(other), front = is_nearer(track, own) ? track : own;
        if (length(reach_of(front)) >= length(offset)) change += (radiance[other] - color) / count;
    }
    target[pixel] = color + change;
}
