// Adds what is left of each light sample that has panes in its way. A plain shadow ray does not see invisible
// boundaries, so in a scene with those it takes every light sample.
#include "lib/trace.hlsl"
#include "lib/passage.hlsl"
#include "passes/path/queues.hlsl"

TRACE_KERNEL(uint2 thread) {
    if (!LIGHT_CROSSES_SURFACES) return;
    uint count = HAS_INTERFACES ? queued_lights() : queued_crossings();
    for (uint index = thread_index(thread); index < count; index += wave.threads) {
        uint place = HAS_INTERFACES ? index : crossing_light(index);
        print_for_light(place);
        add_light(place, light_passage(light_ray(place), light_interior(place)).share);
    }
}
