// Lists the instances that may cover a pixel, and counts them for each batch: one mesh in one class of draw.
#include "drawn.hlsl"
#include "gpu/Culling.hlsl"
#include "gpu/CullingConstants.hlsl"
#include "lib/shape.hlsl"
#include "screen_box.hlsl"

ConstantBuffer<Culling> culling;
// Each has an instance and its batch.
RWStructuredBuffer<uint2> candidates;
// The `COUNTER_` values, then the size of each batch.
RWStructuredBuffer<uint> counters;

uint class_of(Instance instance) {
    if (is_transparent(instance.flags)) return CLASS_TRANSPARENT;
    if ((instance.flags & INSTANCE_CUTOUT) || is_boxed(meshes[instance.mesh])) return CLASS_TESTED;
    if (!(instance.flags & INSTANCE_CULL_BACK)) return CLASS_TWO_SIDED;
    return handedness(instance) > 0 ? CLASS_ONE_SIDED : CLASS_TESTED;
}

[numthreads(CULLING_GROUP_SIZE, 1, 1)]
void main(uint2 thread : SV_DispatchThreadID) {
    uint index = thread.y * CULLING_ROW_LENGTH + thread.x;
    if (index >= culling.instance_count) return;
    Instance instance = instances[index];
    if (!is_drawn(instance.flags)) return;
    if (culling.test_frustum) {
        ClipBox box = clip_box(instance);
        if (box.is_outside_frustum()) return;
        if (screen_box(box).is_empty()) return;
    }
    uint batch = instance.mesh * CLASS_COUNT + class_of(instance), place;
    InterlockedAdd(counters[COUNTER_CANDIDATES], 1, place);
    InterlockedAdd(counters[COUNTER_BATCHES + batch], 1);
    candidates[place] = uint2(index, batch);
}
