// Sample points that are well spread both over neighbouring pixels and over frames, which is what a denoiser averages.
#pragma once
#include "lib/random.hlsl"
#include "lib/view.hlsl"

// One Sobol sequence runs over the frames, and another along the image's Z-order curve shifts it for each pixel.
struct Noise {
    Sobol in_time, in_space;

    float next() { return frac(in_time.next() + in_space.next()); }
    float2 next2() { return frac(in_time.next2() + in_space.next2()); }
};

// Puts a zero above each of the low 16 bits.
uint2 spread_bits(uint2 x) {
    x = (x | x << 8) & 0x00ff00ff;
    x = (x | x << 4) & 0x0f0f0f0f;
    x = (x | x << 2) & 0x33333333;
    return (x | x << 1) & 0x55555555;
}

// Each use of noise in a frame has its own stream.
static const uint STREAM_LIGHT_CHOICE = 0;
static const uint STREAM_SOFT_SHADOWS = 1;
static const uint STREAM_SAMPLED_LIGHTS = 2;
static const uint STREAM_DIFFUSE = 3;
static const uint STREAM_SPECULAR = 4;
static const uint STREAM_OCCLUSION = 5;
static const uint STREAM_LENS = 6;
static const uint STREAM_MEDIA = 7;
static const uint STREAM_COUNT = 8;

// A pixel's point number `index`. Indices should count up from frame to frame.
Noise noise_at(uint2 pixel, uint stream, uint index) {
    uint2 spread = spread_bits(pixel);
    uint seed = hash(uint2(view.seed, stream));
    Noise noise = { sobol_sample(seed, index), sobol_sample(hash(seed), spread.x | spread.y << 1) };
    return noise;
}

// Independent numbers, for one thread of one frame.
Random random_at(uint2 thread, uint stream) {
    return random_from(hash(uint4(thread, view.frame, hash(uint2(view.seed, stream)))));
}
