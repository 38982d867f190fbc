// Follows the queued paths to their ends, when too few are left to fill more stages. A thread takes another path as
// soon as its own ends.
#include "passes/path/queues.hlsl"
#include "passes/path/walk.hlsl"

TRACE_KERNEL(uint2 thread) {
    Path path = (Path)0;
    Hit hit = (Hit)0;
    float4 radiance = 0;
    bool alive = false;
    for (uint taken = 0; taken < wave.jobs_per_thread; taken += !alive) {
        if (alive) {
            hit = trace_closest(path.ray);
        } else {
            uint place = take_ticket(counter(wave.stage, TAKEN_PATHS));
            if (place >= queued_paths()) break;
            path = load_path(place);
            hit = load_hit(place);
            radiance = 0;
        }
        Step step = advance(path, hit);
        radiance += float4(step.emitted + unblocked_radiance(step), step.merged);
        alive = step.goes_on;
        if (!alive) add_radiance(path.slot, radiance.rgb, radiance.w);
    }
}
