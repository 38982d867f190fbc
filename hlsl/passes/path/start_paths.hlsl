// Starts a path in each of a wave's slots.
#include "passes/path/queues.hlsl"
#include "passes/path/walk.hlsl"
#include "passes/path/reuse/teams.hlsl"

Sobol numbers_of(uint slot) {
    Visit visit = slot_visit(slot);
    uint sequence = hash(uint3(slot_pixel(slot), view.seed)), index = visit.sweep * visit.count + visit.index;
    if (is_pilot()) {
        // Independent samples show their variance.
        sequence = hash(sequence + visit.sweep);
    } else if (wave.samples_per_sweep > 1) {
        // A team takes runs of one sequence, so that its paths are stratified together. The parts of a render may differ
        // in their counts, and must not then repeat each other's paths.
        uint key = team_key(slot), leader = team_leader(slot, key);
        sequence = hash(uint4(slot_pixel(team_member(slot, key, leader)), view.seed, visit.count));
        index += leader * wave.all_sweeps * visit.count;
    }
    return sobol_sample(sequence, index);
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
    Path path = start_path(pixel, numbers_of(slot), wave.is_guided);
    path.slot = slot;
    queue_path(0, path);
}
