// Starts a path in each of a wave's slots.
#include "passes/path/queues.hlsl"
#include "passes/path/walk.hlsl"

Sobol pixel_numbers(uint2 pixel, Visit visit) {
    uint sequence = hash(uint3(pixel, view.seed));
    // The parts of a render may differ in their visits, and must not then repeat each other's paths.
    if (wave.samples_per_sweep > 1) sequence = hash(sequence + visit.count);
    // A pilot's samples are independent, so that they show their variance.
    if (is_pilot()) sequence = hash(sequence + visit.sweep);
    return sobol_sample(sequence, visit.sweep * visit.count + visit.index);
}

TRACE_KERNEL(uint2 thread) {
    uint slot = thread_index(thread);
    if (slot >= wave_slots()) return;
    slot_radiance[slot] = 0;
#if REUSES_PATHS
    patch_words[slot] = 0;
#endif
    uint2 pixel = slot_pixel(slot);
    if (any(pixel >= view.size)) return;
    print_for_slot(slot);
    Path path = start_path(pixel, pixel_numbers(pixel, slot_visit(slot)), wave.is_guided);
    path.slot = slot;
    queue_path(0, path);
}
