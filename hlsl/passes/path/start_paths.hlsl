// Starts a path in each of a wave's slots.
#include "passes/path/queues.hlsl"
#include "passes/path/walk.hlsl"

TRACE_KERNEL(uint2 thread) {
    uint slot = thread_index(thread);
    if (slot >= wave.sample_count * slots_per_sample()) return;
    uint2 pixel = slot_pixel(slot);
    if (pixel.y >= view.size.y) return;
    print_for_slot(slot);
    uint index = wave.first_sample + slot / slots_per_sample();
    Path path = start_path(pixel, sobol_sample(hash(uint3(pixel, view.seed)), index), wave.is_guided);
    path.slot = slot;
    slot_radiance[slot] = 0;
    queue_path(0, path);
}
