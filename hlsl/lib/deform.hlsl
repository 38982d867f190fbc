// The vertices of one mesh, for the shaders of a `VertexPass`. All is in the mesh's own space.
#pragma once
#include "gpu/DeformedMesh.hlsl"
#include "lib/packed_vertex.hlsl"

// Has `vertex_count`, `triangle_count`, and the box from `bounds_min` to `bounds_max` that vertices stay within.
ConstantBuffer<DeformedMesh> deformed_mesh;
RWStructuredBuffer<Vertex> deformed_vertices;
StructuredBuffer<uint> deformed_indices;

// Until a pass stores it, a vertex is where the mesh, its morph weights and its skeleton put it. An index past the last
// vertex gives the last.
Vertex load_vertex(uint vertex) {
    return deformed_vertices[deformed_mesh.first_vertex + min(vertex, deformed_mesh.vertex_count - 1)];
}

float3 load_position(uint vertex) { return load_vertex(vertex).position; }

// Zero if the mesh has no normals.
float3 load_normal(uint vertex) { return vertex_normal(load_vertex(vertex)); }

// A triangle's vertices.
uint3 load_triangle(uint primitive) {
    uint first = deformed_mesh.first_index + 3 * primitive;
    return uint3(deformed_indices[first], deformed_indices[first + 1], deformed_indices[first + 2]);
}

// The normal may have any length. It does nothing past the mesh's last vertex, or if the position is not finite.
void store_vertex(uint vertex, float3 position, float3 normal) {
    if (vertex >= deformed_mesh.vertex_count || !is_finite(position)) return;
    Vertex stored = { clamp(position, deformed_mesh.bounds_min, deformed_mesh.bounds_max), pack_any_direction(normal) };
    deformed_vertices[deformed_mesh.first_vertex + vertex] = stored;
}
