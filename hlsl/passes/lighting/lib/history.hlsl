// What the denoiser keeps of a signal at each pixel, and what its passes hand on.
#pragma once
#include "lib/layer/guide.hlsl"

StructuredBuffer<uint> history;

// A signal over the frames so far.
struct Moments {
    float3 mean;
    // The standard deviation of one sample, over all channels.
    float deviation;
    // The number of samples. It is 0 where there is no history.
    float age;
    // The mean of the signal's distance share.
    float distance_share;
};

static const uint HISTORY_WORDS = 3;
static const float STEPS_PER_AGE = 4;

// Each word has a plane of its own, so that a pass which needs one loads no other.
uint history_place(uint2 pixel, uint word) { return (word * view.size.y + pixel.y) * view.size.x + pixel.x; }

uint3 load_history(uint2 pixel) {
    return uint3(history[history_place(pixel, 0)], history[history_place(pixel, 1)], history[history_place(pixel, 2)]);
}

void store_history(RWStructuredBuffer<uint> target, uint2 pixel, uint3 words) {
    [unroll] for (uint i = 0; i < HISTORY_WORDS; i++) target[history_place(pixel, i)] = words[i];
}

uint3 pack_moments(Moments moments) {
    uint counts = pack_bytes(float4(0, 0, moments.age * STEPS_PER_AGE / 255, moments.distance_share));
    return uint3(pack_color(moments.mean), pack_magnitudes(float4(moments.deviation, 0, 0, 0)).x | counts);
}

Moments unpack_moments(uint3 words) {
    uint4 bytes = bytes_of(words.z);
    Moments moments = { unpack_color(words.xy), unpack_magnitudes(words.zz).x, bytes.z / STEPS_PER_AGE, bytes.w / 255.0 };
    return moments;
}

// An estimate is a mean and its standard deviation. It is all zeros where the signal is absent, as outside any image.
static const uint2 NO_ESTIMATE = 0;

uint2 pack_estimate(float4 estimate) {
    uint2 packed = pack_magnitudes(estimate);
    return uint2(packed.x, max(packed.y, 1));
}

bool is_estimate(uint2 packed) { return packed.y != 0; }
