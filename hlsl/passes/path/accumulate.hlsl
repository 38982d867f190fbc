// Adds a wave's samples to their pixels, in the order of their numbers. One thread takes a pixel.
#include "lib/accumulate.hlsl"
#include "passes/path/wave.hlsl"
#if LIGHT_PATHS
#include "passes/path/light/splats.hlsl"
#endif

// For each pixel, the sum of the visits of its sweep that earlier waves held.
RWStructuredBuffer<float4> sweep_sums;

// How many of the batch's samples a sweep stands for.
uint samples_in(uint sweep) {
    uint first = sweep * wave.samples_per_sweep;
    return min(first + wave.samples_per_sweep, batch.first + batch.count) - max(first, batch.first);
}

[numthreads(GROUP_SIDE, GROUP_SIDE, 1)]
void main(uint2 thread : SV_DispatchThreadID) {
    uint index = thread_index(thread), place = index % block_pixels(), block = slot_visit(0).block + index / block_pixels();
    if (block >= block_count()) return;
    uint2 pixel = block_pixel(block, place);
    uint first = first_visit_of(block), end = first_visit_of(block + 1), wave_end = wave.first_visit + wave.visit_count;
    if (first >= wave_end || any(pixel >= view.size)) return;
    print_for_pixel(pixel);
    PixelSum sum = load_sum(pixel);
    for (uint i = 0; i < wave.sweep_count; i++) {
        float3 total = 0;
        if (first < wave.first_visit) total = sweep_sums[pixel.y * view.size.x + pixel.x].rgb;
        for (uint visit = max(first, wave.first_visit); visit < min(end, wave_end); visit++) {
            total += slot_radiance[slot_at(i, visit, place)].rgb;
        }
        if (end > wave_end) {
            sweep_sums[pixel.y * view.size.x + pixel.x] = float4(total, 0);
            return;
        }
        float3 radiance = total / (end - first);
#if LIGHT_PATHS
        radiance += splatted_radiance(pixel, wave.first_sweep + i);
#endif
        for (uint left = samples_in(wave.first_sweep + i); left > 0; left--) sum.add(radiance);
    }
    sum.store();
}
