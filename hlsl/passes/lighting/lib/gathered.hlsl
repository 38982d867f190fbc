// What a diffuse or specular ray found, and how that is kept until the radiance cache has been trained.
#pragma once
#include "gpu/PackedRay.hlsl"
#include "lib/packing.hlsl"
#include "lib/ray.hlsl"

struct GatheredRay {
    float3 radiance;
    // The slot of the cache that holds the rest of its light, or NONE, and the factor on that light.
    uint cell;
    float3 throughput;
    // The distance to its first hit, as a share of the whole path from the camera.
    float distance_share;
    // The way that it left.
    float3 direction;
};

static const uint CELL_BITS = 24;
static const uint NO_PACKED_CELL = (1u << CELL_BITS) - 1;

// A byte for each channel, under the exponent of the largest. `dither` is uniform, so rounding is right on average.
uint pack_dithered(float3 color, float dither) {
    const uint LARGEST_EXPONENT = 253;
    uint exponent = clamp(asuint(max_component(color) * (256.0 / 255)) >> 23, 8, LARGEST_EXPONENT);
    uint3 bytes = uint3(clamp(color / asfloat((exponent - 7) << 23) + dither, 0, 255));
    return exponent << 24 | bytes.b << 16 | bytes.g << 8 | bytes.r;
}

float3 unpack_dithered(uint packed) { return bytes_of(packed).rgb * asfloat(((packed >> 24) - 7) << 23); }

PackedRay pack_ray(GatheredRay ray, float dither) {
    PackedRay packed = { uint4(
        pack_dithered(ray.radiance, dither), pack_dithered(ray.throughput, dither), pack_direction(ray.direction),
        min(ray.cell, NO_PACKED_CELL) | uint(round(255 * ray.distance_share)) << CELL_BITS
    ) };
    return packed;
}

GatheredRay unpack_ray(PackedRay packed) {
    uint4 words = packed.words;
    uint cell = words.w & NO_PACKED_CELL;
    GatheredRay ray = {
        unpack_dithered(words.x), cell == NO_PACKED_CELL ? NONE : cell, unpack_dithered(words.y),
        (words.w >> CELL_BITS) / 255.0, unpack_direction(words.z)
    };
    return ray;
}
