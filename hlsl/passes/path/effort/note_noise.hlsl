// Adds a wave of the pilot to each pixel's moments. One thread takes a pixel.
#include "passes/path/wave.hlsl"

// For each pixel, the sum of its samples' brightness, and of their squares.
RWStructuredBuffer<float2> moments;

[numthreads(GROUP_SIDE, GROUP_SIDE, 1)]
void main(uint2 thread : SV_DispatchThreadID) {
    uint slot = thread_index(thread), slots_per_sweep = wave.visit_count * block_pixels();
    uint2 pixel = slot_pixel(slot);
    if (slot >= slots_per_sweep || any(pixel >= view.size)) return;
    for (; slot < wave_slots(); slot += slots_per_sweep) {
        float brightness = average(abs(slot_radiance[slot].rgb));
        if (is_finite(square(brightness))) moments[pixel.y * view.size.x + pixel.x] += float2(brightness, square(brightness));
    }
}
