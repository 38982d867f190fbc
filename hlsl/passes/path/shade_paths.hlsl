// Takes each queued path through one vertex, and queues its light sample and its next ray.
#include "passes/path/queues.hlsl"
#include "passes/path/walk.hlsl"

TRACE_KERNEL(uint2 thread) {
    uint place = thread_index(thread);
    if (place >= queued_paths()) return;
    Path path = load_path(place);
    Step step = advance(path, load_hit(place));
    add_radiance(part(path.slot, step.account), step.emitted, step.merged);
    uint light_slot = part(path.slot, step.connection_account);
    if (step.is_traced) add_radiance(light_slot, step.connection.radiance);
    else if (any(step.connection.radiance != 0)) queue_light(wave.stage + 1, step.connection, light_slot);
    if (step.goes_on) queue_path(wave.stage + 1, path);
}
