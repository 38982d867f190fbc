// Adds a wave's samples to their pixels, in the order of their numbers.
#include "lib/accumulate.hlsl"
#include "passes/path/wave.hlsl"
#if LIGHT_PATHS
#include "passes/path/light/splats.hlsl"
#endif

[numthreads(64, 1, 1)]
void main(uint first_slot : SV_DispatchThreadID) {
    uint2 pixel = slot_pixel(first_slot);
    if (first_slot >= slots_per_sample() || pixel.y >= view.size.y) return;
    print_for_pixel(pixel);
    PixelSum sum = load_sum(pixel);
    for (uint i = 0; i < batch.count; i++) {
        float3 radiance = slot_radiance[first_slot + i * slots_per_sample()].rgb;
#if LIGHT_PATHS
        radiance += splatted_radiance(pixel, batch.first + i);
#endif
        sum.add(radiance);
    }
    sum.store();
}
