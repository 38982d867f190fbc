// Adds the splats that `trace_light_paths.hlsl` has announced. One thread takes a light path.
#include "passes/path/light/splats.hlsl"
#include "passes/path/threads.hlsl"

[numthreads(GROUP_SIDE, GROUP_SIDE, 1)]
void main(uint2 thread : SV_DispatchThreadID) {
    uint path = thread_index(thread);
    if (path >= light_run.sample_count * light_paths_per_sample()) return;
    for (uint i = 0; i < KEPT_VERTICES; i++) {
        Splat splat = splats[path * KEPT_VERTICES + i];
        if (splat.target == NONE) break;
        add_splat(splat);
    }
}
