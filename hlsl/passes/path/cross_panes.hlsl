// Adds what is left of each light sample that has panes in its way.
#include "lib/trace.hlsl"
#include "lib/passage.hlsl"
#include "passes/path/queues.hlsl"

TRACE_KERNEL(uint2 thread) {
    if (!MEETS_PANES || HAS_INTERFACES) return;
    uint count = queued_crossings();
    for (uint index = thread_index(thread); index < count; index += wave.threads) {
        uint place = crossing_light(index);
        print_for_light(place);
        add_light(place, light_passage(light_ray(place), light_interior(place)).share);
    }
}
