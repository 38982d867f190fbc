// Traces given rays, and then a second ray from each hit.
#include "gpu/Probe.hlsl"
#include "gpu/ProbeResult.hlsl"
#include "lib/trace.hlsl"

StructuredBuffer<Probe> probes;
RWStructuredBuffer<ProbeResult> results;

TRACE_KERNEL(uint2 thread) {
    uint count, stride;
    probes.GetDimensions(count, stride);
    if (thread.x >= count || thread.y > 0) return;
    Probe probe = probes[thread.x];
    Ray ray = make_ray(probe.origin, probe.direction);
    ray.cull_back = probe.cull_back;
    Hit hit = trace_closest(ray);
    ProbeResult result = { hit.instance, hit.t, trace_shadow(ray), 0 };
    if (hit.instance != NONE) {
        Surface s = surface_at(hit);
        result.bounce_blocked = trace_shadow(ray_from(s, reflect(ray.direction, s.normal)));
    }
    results[thread.x] = result;
}
