// Adds a wave's samples to their pixels, in the order of their numbers, and writes the means.
#include "passes/path/wave.hlsl"

RWTexture2D<float4> sum;
// What rounding has dropped from `sum`.
RWTexture2D<float4> compensation;
RWTexture2D<float4> mean;

[numthreads(64, 1, 1)]
void main(uint first_slot : SV_DispatchThreadID) {
    uint2 pixel = slot_pixel(first_slot);
    if (first_slot >= slots_per_sample() || pixel.y >= view.size.y) return;
    precise float3 total = wave.samples_before > 0 ? sum[pixel].rgb : 0;
    precise float3 dropped = wave.samples_before > 0 ? compensation[pixel].rgb : 0;
    for (uint i = 0; i < wave.sample_count; i++) {
        float3 radiance = slot_radiance[first_slot + i * slots_per_sample()].rgb;
        if (!is_finite(radiance)) continue;
        // Kahan's summation, which keeps full precision however many samples there are.
        precise float3 before = total, addend = radiance + dropped;
        total = before + addend;
        dropped = addend - (total - before);
    }
    sum[pixel] = float4(total, 0);
    compensation[pixel] = float4(dropped, 0);
    mean[pixel] = float4(total / max(wave.samples_before + wave.sample_count, 1), 1);
}
