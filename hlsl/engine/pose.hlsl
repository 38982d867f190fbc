// Morphs and then skins meshes, by linear blending. One thread takes each vertex.
#include "engine/batch.hlsl"
#include "gpu/ActiveMorph.hlsl"
#include "gpu/PoseBatch.hlsl"
#include "gpu/PoseJob.hlsl"
#include "gpu/RestVertex.hlsl"
#include "gpu/VertexOffset.hlsl"
#include "lib/packed_vertex.hlsl"
#include "lib/scene.hlsl"

ConstantBuffer<PoseBatch> batch;
StructuredBuffer<PoseJob> jobs;
StructuredBuffer<ActiveMorph> morphs;
// Three rows for each joint.
StructuredBuffer<float4> joint_rows;
StructuredBuffer<RestVertex> rest_vertices;
// A joint's place among those of its job, and the bits of its weight.
StructuredBuffer<uint2> influences;
StructuredBuffer<VertexOffset> morph_offsets;
RWStructuredBuffer<Vertex> posed_vertices;
RWStructuredBuffer<VertexDetail> posed_details;

// A morph lists only the vertices that it moves.
float3 offset_of(ActiveMorph morph, uint vertex) {
    uint low = morph.first_offset, high = low + morph.offset_count;
    while (low < high) {
        uint middle = (low + high) / 2;
        VertexOffset listed = morph_offsets[middle];
        if (listed.vertex == vertex) return listed.offset;
        if (listed.vertex < vertex) low = middle + 1;
        else high = middle;
    }
    return 0;
}

float3x4 blended_joints(PoseJob job, RestVertex rest) {
    float3x4 sum = 0;
    for (uint i = 0; i < rest.influence_count; i++) {
        uint2 influence = influences[rest.first_influence + i];
        uint row = 3 * (job.first_joint + influence.x);
        sum += asfloat(influence.y) * float3x4(joint_rows[row], joint_rows[row + 1], joint_rows[row + 2]);
    }
    return sum;
}

[numthreads(BATCH_GROUP_SIZE, 1, 1)]
void main(uint2 thread : SV_DispatchThreadID) {
    uint index = thread_index(thread);
    if (index >= batch.vertex_count) return;
    PoseJob job = jobs[find_run(jobs, batch.job_count, index)];
    uint vertex = index - job.first;
    RestVertex rest = rest_vertices[job.first_rest + vertex];

    float3 position = rest.position, normal = rest.normal, tangent = rest.tangent;
    for (uint i = 0; i < job.morph_count; i++) {
        ActiveMorph morph = morphs[job.first_morph + i];
        float3 offset = offset_of(morph, vertex);
        position += morph.weights.x * offset;
        normal += morph.weights.y * offset;
        tangent += morph.weights.z * offset;
    }
    if (job.first_joint != NONE && rest.influence_count > 0) {
        float3x4 transform = blended_joints(job, rest);
        float3x3 linear_map = (float3x3)transform;
        position = mul(transform, float4(position, 1));
        normal = sign_not_zero(determinant(linear_map)) * mul(cofactors(linear_map), normal);
        tangent = mul(linear_map, tangent);
    }

    Vertex posed = { position, pack_any_direction(normal) };
    posed_vertices[job.first_vertex + vertex] = posed;
    if (job.first_detail != NONE) {
        // The lowest bit is the bitangent's sign, which no pose changes.
        uint sign_bit = posed_details[job.first_detail + vertex].tangent & 1;
        posed_details[job.first_detail + vertex].tangent = (pack_any_direction(tangent) & ~1u) | sign_bit;
    }
}
