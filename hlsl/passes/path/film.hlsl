// The sums of each pixel's samples.
#pragma once
#include "lib/math.hlsl"

RWTexture2D<float4> sum;
// What rounding has dropped from `sum`.
RWTexture2D<float4> compensation;
RWTexture2D<float4> mean;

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
