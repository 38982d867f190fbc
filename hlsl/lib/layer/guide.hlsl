// What the denoiser knows of a layer's surfaces: where each lies, and where it was.
#pragma once
#include "lib/image.hlsl"
#include "lib/packing.hlsl"
#include "lib/view.hlsl"

// What a filter needs of a surface, to tell whether two pixels show the same one.
struct Guide {
    // From the camera of its own frame.
    float3 offset;
    float3 normal;
    float roughness;
    bool exists;
};

static const float GUIDE_NORMAL_STEPS = 2047;

// The offset, then twelve bits for each octahedral coordinate and eight for the roughness. All zeros is no surface.
uint4 pack_guide(float3 offset, float3 normal, float roughness) {
    uint2 direction = uint2(round((to_octahedral(normal) + 1) * GUIDE_NORMAL_STEPS)) + 1;
    return uint4(asuint(offset), direction.x << 20 | direction.y << 8 | uint(round(saturate(roughness) * 255)));
}

// Decodes a texel of a layer's `guides`, or of its `previous_guides`, which are those of the last frame.
Guide unpack_guide(uint4 packed) {
    float2 direction = (float2(packed.w >> 20, packed.w >> 8 & 0xfff) - 1) / GUIDE_NORMAL_STEPS - 1;
    Guide guide = { asfloat(packed.xyz), from_octahedral(direction), (packed.w & 0xff) / 255.0, packed.w != 0 };
    return guide;
}

// Whether a pixel lies within the view.
bool is_in_image(int2 pixel) { return all(uint2(pixel) < view.size); }
// The nearest pixel that does.
uint2 clamp_to_image(int2 pixel) { return clamp(pixel, 0, int2(view.size) - 1); }

// A texel of a layer's `tracks`: the motion in pixels to the last frame, the length of the camera's path, and the point's
// `rounding`. To fit half floats, lengths are stored as octaves from the scene's size.
float4 pack_track(float2 motion, float path_length, float rounding) {
    const float SHORTEST = 1e-37, LARGEST_HALF = 65504;
    float2 octaves = log2(max(float2(path_length, rounding), SHORTEST)) - log2(view.scene_size);
    return float4(clamp(motion, -LARGEST_HALF, LARGEST_HALF), octaves);
}

float2 track_motion(float4 track) { return track.xy; }
float track_length(float4 track) { return exp2(track.z + log2(view.scene_size)); }
float track_rounding(float4 track) { return exp2(track.w + log2(view.scene_size)); }
// Whether the first track's path is the shorter.
bool is_nearer(float4 track, float4 other) { return track.z < other.z; }

// The motion that the camera alone gives to the point at `distance` along a pixel's ray.
float2 camera_motion(uint2 pixel, float distance) {
    if (view_is_spherical()) return 0;
    Ray ray = relative_ray(jittered_center(pixel));
    float4 offset = float4(ray.origin + distance * ray.direction, 1);
    float4 before = mul(view.offset_to_previous_clip, offset);
    if (before.w <= 0) return view.size;
    return pixel_of_clip(before) - pixel_of_clip(mul(view.steady_offset_to_clip, offset));
}

// How far the normal turns from one pixel to the next, given those to the left, to the right, above and below.
// On each axis the smaller turn counts, so that an edge is not taken for a curve.
float normal_turn(float3 center, float3 around[4]) {
    float across = min(length(around[0] - center), length(around[1] - center));
    return max(across, min(length(around[2] - center), length(around[3] - center)));
}

static const int2 FOUR_NEIGHBORS[4] = { int2(-1, 0), int2(1, 0), int2(0, -1), int2(0, 1) };

// The curvature of a layer's surface, in radians for each unit of length.
float guide_curvature(Texture2D<uint4> guides, int2 pixel, float pixel_width) {
    float3 around[4];
    [unroll] for (uint i = 0; i < 4; i++) {
        around[i] = unpack_guide(guides[clamp(pixel + FOUR_NEIGHBORS[i], 0, int2(size_of(guides)) - 1)]).normal;
    }
    return normal_turn(unpack_guide(guides[pixel]).normal, around) / pixel_width;
}

// How far behind a convex mirror the image of something `distance` in front of it lies.
float image_distance(float distance, float curvature) { return distance / (1 + 2 * curvature * distance); }
