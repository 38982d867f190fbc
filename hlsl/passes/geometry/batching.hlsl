// Gives each batch that has candidates an empty draw in both phases, and room in the lists of instances.
#include "gpu/Culling.hlsl"
#include "gpu/CullingConstants.hlsl"
#include "lib/scene.hlsl"

ConstantBuffer<Culling> culling;
// Each batch's size is replaced by the index of its draw.
RWStructuredBuffer<uint> counters;
RWStructuredBuffer<uint> early_draws, late_draws;
// The groups that take one candidate in each thread.
RWStructuredBuffer<uint> selection_groups;

[numthreads(CULLING_GROUP_SIZE, 1, 1)]
void main(uint batch : SV_DispatchThreadID) {
    if (batch == 0) {
        uint count = counters[COUNTER_CANDIDATES];
        selection_groups[0] = (min(count, CULLING_ROW_LENGTH) + CULLING_GROUP_SIZE - 1) / CULLING_GROUP_SIZE;
        selection_groups[1] = (count + CULLING_ROW_LENGTH - 1) / CULLING_ROW_LENGTH;
        selection_groups[2] = 1;
    }
    if (batch >= culling.mesh_capacity * CLASS_COUNT) return;
    uint size = counters[COUNTER_BATCHES + batch];
    if (size == 0) return;

    uint draw_class = batch % CLASS_COUNT, draw, first_instance;
    InterlockedAdd(counters[COUNTER_DRAWS + draw_class], 1, draw);
    InterlockedAdd(counters[COUNTER_PLACES], size, first_instance);
    draw += draw_class * culling.mesh_capacity;
    counters[COUNTER_BATCHES + batch] = draw;

    MeshInfo mesh = meshes[batch / CLASS_COUNT];
    uint command[DRAW_WORDS] = { 3 * mesh.triangle_count, 0, mesh.first_index, mesh.first_vertex, first_instance };
    [unroll] for (uint word = 0; word < DRAW_WORDS; word++) {
        early_draws[draw * DRAW_WORDS + word] = command[word];
        late_draws[draw * DRAW_WORDS + word] = command[word];
    }
}
