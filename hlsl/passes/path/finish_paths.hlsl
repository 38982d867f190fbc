// Follows the queued paths to their ends, when too few are left to fill more stages. A thread takes another path as
// soon as its own ends.
#include "passes/path/queues.hlsl"
#include "passes/path/walk.hlsl"

TRACE_KERNEL(uint2 thread) {
    Path path = (Path)0;
    Hit hit = (Hit)0;
    bool alive = false;
    for (uint taken = 0; taken < wave.jobs_per_thread; taken += !alive) {
        if (alive) {
            hit = trace_closest(path.ray);
        } else {
            uint place = take_ticket(counter(wave.stage, TAKEN_PATHS));
            if (place >= queued_paths()) break;
            path = load_path(place);
            hit = load_hit(place);
        }
        Step step = advance(path, hit);
        add_radiance(part(path.slot, step.account), step.emitted, step.merged);
        add_radiance(part(path.slot, step.connection_account), unblocked_radiance(step));
        alive = step.goes_on;
    }
}
