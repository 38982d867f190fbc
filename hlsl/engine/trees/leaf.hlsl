// What the passes that make trees share: their jobs, and each item's leaf and box as the scene has them now.
#pragma once
#include "engine/batch.hlsl"
#include "gpu/BvhLeaf.hlsl"
#include "gpu/LeafFlags.hlsl"
#include "gpu/MergedPart.hlsl"
#include "gpu/TreeBatch.hlsl"
#include "gpu/TreeConstants.hlsl"
#include "gpu/TreeJob.hlsl"
#include "lib/scene.hlsl"

ConstantBuffer<TreeBatch> batch;
StructuredBuffer<TreeJob> jobs;
StructuredBuffer<MergedPart> merged_parts;
StructuredBuffer<uint> mesh_roots;

// Nothing is traced beyond this coordinate, so that the size of any box is finite.
static const float FARTHEST_COORDINATE = 1e37;
static const uint TRACED_INSTANCE_FLAGS = INSTANCE_CULL_BACK | INSTANCE_CUTOUT | INSTANCE_INTERFACE;

struct Box {
    float3 low, high;

    bool is_empty() { return low.x > high.x; }
    float3 center() { return (low + high) / 2; }

    float half_area() {
        float3 size = high - low;
        return dot(size, size.yzx);
    }
};

Box box_between(float3 low, float3 high) {
    Box box = { low, high };
    return box;
}

Box empty_box() { return box_between(2 * FARTHEST_COORDINATE, -2 * FARTHEST_COORDINATE); }
Box box_around(Box one, Box other) { return box_between(min(one.low, other.low), max(one.high, other.high)); }

uint find_job(uint thread) { return find_run(jobs, batch.job_count, thread); }

// A tree's node, counted from its root, as an index into the nodes of all trees.
uint node_index(TreeJob job, uint node) { return node == 0 ? job.root : job.first_node + node; }

BvhLeaf empty_leaf() {
    BvhLeaf leaf = (BvhLeaf)0;
    leaf.flags = LEAF_EMPTY;
    return leaf;
}

// The operations are pinned, so that triangles agree exactly on a shared corner, and with the CPU's builder.
float3 corner_in_world(Instance instance, float3 p) {
    float3x3 columns = transpose(linear_part(instance));
    precise float3 corner = columns[0] * p.x + columns[1] * p.y + columns[2] * p.z + translation(instance);
    return corner;
}

BvhLeaf triangle_leaf(MeshInfo mesh, uint primitive) {
    uint3 corners = mesh.first_vertex + triangle_corners(mesh, primitive);
    BvhLeaf leaf = {
        vertices[corners.x].position, NONE, vertices[corners.y].position, primitive, vertices[corners.z].position, 0
    };
    return leaf;
}

// The leaf of a whole instance, with a box that holds it whatever the rounding.
BvhLeaf whole_leaf(uint slot, Instance instance, MeshInfo mesh) {
    float3x3 stretch = abs(linear_part(instance));
    float3 center = point_to_world(instance, (mesh.bounds_min + mesh.bounds_max) / 2);
    float3 rounding = 8 * EPSILON * (mul(stretch, max(abs(mesh.bounds_min), abs(mesh.bounds_max))) + abs(center));
    float3 half_extent = mul(stretch, mesh.bounds_max - mesh.bounds_min) / 2 + rounding;
    BvhLeaf leaf = {
        center - half_extent, slot, center + half_extent, 0, center, instance.flags & TRACED_INSTANCE_FLAGS
    };
    if (mesh.shape == SHAPE_TRIANGLES) leaf.primitive = mesh_roots[instance.mesh];
    leaf.flags |= mesh.shape == SHAPE_TRIANGLES ? LEAF_INSTANCE : LEAF_PROCEDURAL;
    return leaf;
}

BvhLeaf merged_leaf(uint item) {
    MergedPart part = merged_parts[find_run(merged_parts, batch.part_count, item)];
    if (part.instance == NONE) return empty_leaf();
    Instance instance = instances[part.instance];
    MeshInfo mesh = meshes[instance.mesh];
    if (mesh.shape != SHAPE_TRIANGLES) return whole_leaf(part.instance, instance, mesh);
    BvhLeaf leaf = triangle_leaf(mesh, item - part.first);
    leaf.a = corner_in_world(instance, leaf.a);
    leaf.b = corner_in_world(instance, leaf.b);
    leaf.c = corner_in_world(instance, leaf.c);
    leaf.instance = part.instance;
    leaf.flags = (instance.flags & TRACED_INSTANCE_FLAGS) | (handedness(instance) < 0 ? LEAF_MIRRORED : 0);
    return leaf;
}

BvhLeaf instance_leaf(uint slot) {
    Instance instance = instances[slot];
    if (!(instance.flags & INSTANCE_ALIVE)) return empty_leaf();
    return whole_leaf(slot, instance, meshes[instance.mesh]);
}

bool is_in_range(float3 p) { return is_finite(p) && all(abs(p) < FARTHEST_COORDINATE); }

// An item is a triangle of the job's mesh, a primitive of the merged parts, or an instance's slot.
BvhLeaf leaf_of(TreeJob job, uint item) {
    BvhLeaf leaf;
    if (job.kind == TREE_OF_MESH) leaf = triangle_leaf(meshes[job.mesh], item);
    else if (job.kind == TREE_OF_MERGED) leaf = merged_leaf(item);
    else leaf = instance_leaf(item);
    if (is_in_range(leaf.a) && is_in_range(leaf.b) && is_in_range(leaf.c)) return leaf;
    return empty_leaf();
}

// Grown by the rounding error of a ray's test of a triangle.
Box box_of(BvhLeaf leaf) {
    if (leaf.flags & LEAF_EMPTY) return empty_box();
    float3 low = min(leaf.a, min(leaf.b, leaf.c)), high = max(leaf.a, max(leaf.b, leaf.c));
    float3 margin = 2 * EPSILON * max(abs(low), abs(high));
    return box_between(low - margin, high + margin);
}
