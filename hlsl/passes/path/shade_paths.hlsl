// Takes each queued path through one vertex, and queues its light sample and its next ray.
#include "passes/path/queues.hlsl"
#include "passes/path/walk.hlsl"

TRACE_KERNEL(uint2 thread) {
    uint place = thread_index(thread);
    if (place >= queued_paths()) return;
    Path path = load_path(place);
    Step step = advance(path, load_hit(place));
    Connection connection = step.connection;
    if (step.is_traced) step.emitted += connection.radiance;
    else if (any(connection.radiance != 0)) queue_light(wave.stage + 1, connection, path.slot);
    if (any(step.emitted != 0)) add_radiance(path.slot, step.emitted, step.merged);
    if (step.goes_on) queue_path(wave.stage + 1, path);
}
