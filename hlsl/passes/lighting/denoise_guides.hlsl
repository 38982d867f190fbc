// Makes a layer's guides into those of the denoiser's filter.
#include "passes/lighting/lib/tap_guide.hlsl"

Texture2D<uint4> guides;
Texture2D<float4> tracks;
RWTexture2D<uint2> tap_guides;
// How the nearness changes from one pixel to the next along each axis, in units of `nearness_per_width`.
RWTexture2D<float2> slants;

// A surface is taken to recede by no more than this many widths in a pixel.
static const float STEEPEST_SLANT = 32;

float nearness_at(int2 pixel) {
    float3 origin, direction;
    pinhole_ray(jittered_center(pixel), origin, direction);
    float3 offset = unpack_guide(guides[clamp_to_image(pixel)]).offset;
    // In units of the scene's size, so that its square stays within a float's range.
    float depth = camera_distance(offset / view.scene_size) / length(direction);
    return view.projection == PROJECTION_ORTHOGRAPHIC ? depth : 1 / max(depth, 1 / FAR_AWAY);
}

// Of the steps to a pixel and from it, the smaller, so that an edge is not taken for a slant.
float smaller_step(int2 pixel, int2 axis, float here) {
    float to = is_in_image(pixel - axis) ? here - nearness_at(pixel - axis) : FAR_AWAY;
    float from = is_in_image(pixel + axis) ? nearness_at(pixel + axis) - here : FAR_AWAY;
    return abs(to) < abs(from) ? to : from;
}

[numthreads(16, 8, 1)]
void main(uint2 pixel : SV_DispatchThreadID) {
    if (any(pixel >= view.size)) return;
    Guide guide = unpack_guide(guides[pixel]);
    tap_guides[pixel] = 0;
    slants[pixel] = 0;
    if (!guide.exists) return;
    float nearness = nearness_at(pixel);
    float2 steps = float2(smaller_step(pixel, int2(1, 0), nearness), smaller_step(pixel, int2(0, 1), nearness));
    float unit = max(nearness_per_width(nearness, track_length(tracks[pixel])), 1 / FAR_AWAY);
    tap_guides[pixel] = pack_tap_guide(nearness, guide);
    slants[pixel] = clamp(steps / unit, -STEEPEST_SLANT, STEEPEST_SLANT);
}
