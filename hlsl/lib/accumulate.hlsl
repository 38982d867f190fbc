// Adds samples to their pixels, for a progressive pipeline. Bind `SampleBatch::bindings`.
#pragma once
#include "gpu/DroppedSamples.hlsl"
#include "gpu/SampleRun.hlsl"
#include "lib/image.hlsl"
#include "lib/math.hlsl"

// The pass takes `batch.count` samples of each pixel, whose numbers start at `batch.first`.
ConstantBuffer<SampleRun> batch;
RWTexture2D<float4> pixel_totals;
RWTexture2D<float4> pixel_compensations;
RWStructuredBuffer<DroppedSamples> dropped_samples;

// One pixel's samples so far.
struct PixelSum {
    uint2 pixel;
    float3 total;
    // What rounding has dropped from `total`.
    float3 compensation;
    uint dropped;

    // Adds a sample. One that is NaN or infinite counts as black, and is reported.
    void add(float3 radiance) {
        if (!is_finite(radiance)) {
            dropped++;
            return;
        }
        // Kahan's summation, which keeps full precision however many samples there are.
        precise float3 addend = radiance + compensation;
        precise float3 sum = total + addend;
        precise float3 lost = addend - (sum - total);
        total = sum;
        compensation = lost;
    }

    // Stores the sum. Call it for each pixel, even if the batch is empty.
    void store() {
        pixel_totals[pixel] = float4(total, 0);
        pixel_compensations[pixel] = float4(compensation, 0);
        if (dropped == 0) return;
        uint low;
        InterlockedAdd(dropped_samples[0].low, dropped, low);
        if (low + dropped < low) InterlockedAdd(dropped_samples[0].high, 1);
        InterlockedMax(dropped_samples[0].not_first_pixel, ~(pixel.y * size_of(pixel_totals).x + pixel.x));
    }
};

// The sum of a pixel's earlier samples, to add this batch's to.
PixelSum load_sum(uint2 pixel) {
    PixelSum sum = { pixel, float3(0, 0, 0), float3(0, 0, 0), 0 };
    if (batch.before > 0) {
        sum.total = pixel_totals[pixel].rgb;
        sum.compensation = pixel_compensations[pixel].rgb;
    }
    return sum;
}
