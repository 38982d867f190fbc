// Takes each queued path through one vertex, and queues its light sample and its next ray.
#include "gpu/QueuedLight.hlsl"
#include "passes/path/queued_path.hlsl"

RWStructuredBuffer<PathState> next_states;
RWStructuredBuffer<QueuedRay> next_rays;
RWStructuredBuffer<QueuedLight> light_samples;

TRACE_KERNEL(uint2 thread) {
    uint place = thread_index(thread);
    if (place >= queued_paths()) return;
    Path path = queued_path(place);
    Step step = advance(path, queued_hit(place));
    if (any(step.emitted != 0)) slot_radiance[path.state.slot] += float4(step.emitted, 0);
    if (any(step.light.radiance != 0)) {
        QueuedLight light;
        light.ray = queued(step.light.ray);
        light.radiance = step.light.radiance;
        light.slot = path.state.slot;
        light_samples[take_ticket(counter(wave.stage + 1, COUNT_LIGHTS))] = light;
    }
    if (step.goes_on) {
        uint next = take_ticket(counter(wave.stage + 1, COUNT_PATHS));
        next_states[next] = path.state;
        next_rays[next] = queued(path.ray);
    }
}
