// Finds the hit of each queued path's ray, and adds the radiance of each light sample that nothing blocks.
// Those that a pane may have stopped are left to `cross_panes.hlsl`, and so are all in a scene with invisible boundaries.
#include "lib/trace.hlsl"
#include "passes/path/queues.hlsl"

// Jobs count through the paths, and then through the light samples.
uint job_count() { return queued_paths() + (HAS_INTERFACES ? 0 : queued_lights()); }

Ray job_ray(uint job, uint path_count) {
#if HAS_PRINTF
    if (job < path_count) print_for_path(job);
    else print_for_light(job - path_count);
#endif
    if (job < path_count) return path_ray(job);
    return light_ray(job - path_count);
}

void add_unblocked_light(uint place) {
    // It is never reached there, and this keeps the code of media out of the shader.
    if (HAS_INTERFACES) return;
    Ray ray = light_ray(place);
    add_light(place, medium_passage(light_interior(place), ray, ray.t_max));
}

#if TRACER_PIPELINE || TRACER_QUERY

TRACE_KERNEL(uint2 thread) {
    uint path_count = queued_paths(), jobs = job_count();
    for (uint job = thread_index(thread); job < jobs; job += wave.threads) {
        Ray ray = job_ray(job, path_count);
        if (job < path_count) store_hit(job, trace_closest(ray));
        else if (!trace_shadow(ray)) add_unblocked_light(job - path_count);
        else if (MEETS_PANES) queue_crossing(job - path_count);
    }
}

#else

// Rays differ widely in length. When no more than this share of a wave's threads are still busy, the idle ones take
// new rays (Aila and Laine 2009).
static const float BUSY_SHARE = 0.7;

// A blended surface behind a pane must get only one alpha test, so that is left to `cross_panes.hlsl` too.
bool may_pass(uint blocker) { return is_pane(instances[blocker].flags) || (instances[blocker].flags & INSTANCE_BLEND); }

TRACE_KERNEL(uint2 thread) {
    uint path_count = queued_paths(), jobs = job_count();
    uint least_busy = uint(BUSY_SHARE * WaveGetLaneCount()), job = 0;
    Traversal traversal = (Traversal)0;
    bool busy = false;
    for (uint taken = 0; taken < wave.jobs_per_thread; taken += !busy) {
        if (!busy) {
            job = take_ticket(counter(wave.stage, TAKEN_RAYS));
            if (job >= jobs) break;
            traversal = begin_traversal(job_ray(job, path_count), job >= path_count);
        }
        do busy = traversal.step();
        while (busy && WaveActiveCountBits(true) > least_busy);
        if (!busy && job < path_count) store_hit(job, traversal.hit);
        bool has_shadow = !busy && job >= path_count;
        if (has_shadow && traversal.hit.instance == NONE) add_unblocked_light(job - path_count);
        else if (MEETS_PANES && has_shadow && may_pass(traversal.hit.instance)) queue_crossing(job - path_count);
    }
}

#endif
