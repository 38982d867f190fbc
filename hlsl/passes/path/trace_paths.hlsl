// Finds the hit of each queued path's ray, and adds the radiance of each light sample that nothing blocks.
#include "gpu/QueuedLight.hlsl"
#include "lib/trace.hlsl"
#include "passes/path/wave.hlsl"

StructuredBuffer<QueuedRay> rays;
StructuredBuffer<QueuedLight> light_samples;
RWStructuredBuffer<QueuedHit> hits;

// Jobs count through the paths, and then through the light samples.
Ray job_ray(uint job, uint paths) {
    if (job < paths) return unqueued(rays[job]);
    return unqueued(light_samples[job - paths].ray);
}

void keep_hit(uint job, Hit hit) {
    QueuedHit record = (QueuedHit)0;
    record.instance = hit.instance;
    record.primitive = hit.primitive;
    record.barycentrics = hit.barycentrics;
    record.t = hit.t;
    hits[job] = record;
}

void add_light(uint index) { slot_radiance[light_samples[index].slot] += float4(light_samples[index].radiance, 0); }

#if TRACER_PIPELINE || TRACER_QUERY

TRACE_KERNEL(uint2 thread) {
    uint paths = counters[counter(wave.stage, COUNT_PATHS)], jobs = paths + counters[counter(wave.stage, COUNT_LIGHTS)];
    for (uint job = thread_index(thread); job < jobs; job += wave.threads) {
        Ray ray = job_ray(job, paths);
        if (job < paths) keep_hit(job, trace_closest(ray));
        else if (!trace_shadow(ray)) add_light(job - paths);
    }
}

#else

// Rays differ widely in length. When no more than this share of a wave's threads are still busy, the idle ones take
// new rays (Aila and Laine 2009).
static const float BUSY_SHARE = 0.6;

TRACE_KERNEL(uint2 thread) {
    uint paths = counters[counter(wave.stage, COUNT_PATHS)], jobs = paths + counters[counter(wave.stage, COUNT_LIGHTS)];
    uint least_busy = uint(BUSY_SHARE * WaveGetLaneCount()), job = 0;
    Traversal traversal = (Traversal)0;
    bool busy = false;
    for (uint taken = 0; taken < wave.jobs_per_thread; taken += !busy) {
        if (!busy) {
            job = take_ticket(counter(wave.stage, TAKEN_RAYS));
            if (job >= jobs) break;
            traversal = begin_traversal(job_ray(job, paths), job >= paths);
        }
        do busy = traversal.step();
        while (busy && WaveActiveCountBits(true) > least_busy);
        if (!busy && job < paths) keep_hit(job, traversal.hit);
        if (!busy && job >= paths && traversal.hit.instance == NONE) add_light(job - paths);
    }
}

#endif
