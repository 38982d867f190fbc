// From the pilot's moments to each block's mean relative variance. A group takes a block, and a thread a pixel.
#include "gpu/EffortPlan.hlsl"
#include "lib/view.hlsl"
#include "passes/path/blocks.hlsl"

ConstantBuffer<EffortPlan> plan;
StructuredBuffer<float2> moments;
RWStructuredBuffer<float> block_variances;

// A pixel's brightness is taken from those within this many of it.
static const int REACH = 2;
// Below this share of the image's brightness, a darker pixel's noise shows no more.
static const float DARK_SHARE = 0.5;

groupshared float2 terms[LARGE_BLOCK_PIXELS];

// Each thread of the group must call it.
float2 group_sum(uint place, float2 term) {
    GroupMemoryBarrierWithGroupSync();
    terms[place] = term;
    for (uint step = LARGE_BLOCK_PIXELS / 2; step > 0; step /= 2) {
        GroupMemoryBarrierWithGroupSync();
        if (place < step) terms[place] += terms[place + step];
    }
    GroupMemoryBarrierWithGroupSync();
    return terms[0];
}

float2 mean_moments(int2 pixel) {
    uint2 inside = clamp(pixel, 0, int2(view.size) - 1);
    return moments[inside.y * view.size.x + inside.x] / plan.pilot_samples;
}

float brightness_around(int2 pixel) {
    const int SIDE = 2 * REACH + 1;
    float sum = 0;
    for (int i = 0; i < square(SIDE); i++) sum += mean_moments(pixel + int2(i % SIDE, i / SIDE) - REACH).x;
    return sum / square(SIDE);
}

// The geometric mean over a grid of points, without those that are black.
float image_brightness(uint place) {
    float2 spot = (uint2(place % LARGE_BLOCK_SIDE, place / LARGE_BLOCK_SIDE) + 0.5) / LARGE_BLOCK_SIDE;
    float brightness = brightness_around(int2(spot * view.size));
    float2 sum = group_sum(place, brightness > 0 ? float2(log2(brightness), 1) : 0);
    return exp2(sum.x / max(sum.y, 1));
}

[numthreads(LARGE_BLOCK_PIXELS, 1, 1)]
void main(uint2 group : SV_GroupID, uint2 thread : SV_GroupThreadID) {
    uint block = group.y * blocks.count.x + group.x, place = thread.x;
    uint2 pixel = block_pixel(block, place);
    float2 mean = mean_moments(pixel);
    float variance = max(mean.y - square(mean.x), 0);
    float relative = variance / (square(brightness_around(pixel)) + square(DARK_SHARE * image_brightness(place)));
    float sum = group_sum(place, all(pixel < view.size) && is_finite(relative) ? relative : 0).x;
    if (place == 0) block_variances[block] = sum / LARGE_BLOCK_PIXELS;
}
