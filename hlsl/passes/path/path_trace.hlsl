// Traces and accumulates paths. Each thread takes one pixel's samples in turn, and starts the next as soon as one
// ends, so that short paths do not wait for long ones.
#include "gpu/PathBatch.hlsl"
#include "passes/path/film.hlsl"
#include "passes/path/walk.hlsl"

ConstantBuffer<PathBatch> batch;

TRACE_KERNEL(uint2 pixel) {
    if (any(pixel >= view.size)) return;
    if (batch.samples_before == 0) clear_film(pixel);
    Path path = (Path)0;
    bool alive = false;
    for (uint taken = 0; taken < batch.sample_count; taken += !alive) {
        uint index = batch.first_sample + taken;
        if (!alive) path = start_path(pixel, sobol_sample(hash(uint3(pixel, view.seed)), index));
        Lesson unused;
        alive = extend(path, index >= batch.first_guided_sample, unused);
        if (!alive) add_to_film(pixel, path.radiance);
    }
    resolve_film(pixel, batch.samples_before + batch.sample_count);
}
