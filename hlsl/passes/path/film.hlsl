// The path tracer's pixels: where their samples fall, and their sums.
#pragma once
#include "lib/math.hlsl"

// For x and then for y: the edges of equally likely pieces of the filter, each with the weight of the piece after it.
StructuredBuffer<float2> filter_table;
RWTexture2D<float4> sum;
// What rounding has dropped from `sum`.
RWTexture2D<float4> compensation;
RWTexture2D<float4> mean;

// The pixel filter already averages textures over a pixel, so each sample filters them over only this share of it.
static const float TEXTURE_SHARPNESS = 0.5;

struct FilterSample {
    // From the pixel's centre.
    float2 offset;
    float weight;
};

FilterSample sample_filter(float2 u) {
    uint entries, stride;
    filter_table.GetDimensions(entries, stride);
    FilterSample result = { float2(0, 0), 1 };
    [unroll] for (uint axis = 0; axis < 2; axis++) {
        float place = u[axis] * (entries / 2 - 1);
        uint piece = axis * entries / 2 + uint(place);
        result.offset[axis] = lerp(filter_table[piece].x, filter_table[piece + 1].x, frac(place));
        result.weight *= filter_table[piece].y;
    }
    return result;
}

void clear_film(uint2 pixel) {
    sum[pixel] = 0;
    compensation[pixel] = 0;
}

// Kahan's summation, which keeps full precision however many samples there are.
void add_to_film(uint2 pixel, float3 radiance) {
    if (!is_finite(radiance)) return;
    float3 before = sum[pixel].rgb;
    precise float3 step = radiance + compensation[pixel].rgb;
    precise float3 after = before + step;
    precise float3 dropped = step - (after - before);
    sum[pixel] = float4(after, 0);
    compensation[pixel] = float4(dropped, 0);
}

void resolve_film(uint2 pixel, uint samples) { mean[pixel] = float4(sum[pixel].rgb / max(samples, 1), 1); }
