// The scene's packed buffers, and the transforms of its instances.
#pragma once
#include "gpu/InstanceOptics.hlsl"
#include "gpu/Instance.hlsl"
#include "gpu/MeshInfo.hlsl"
#include "gpu/PackingConstants.hlsl"
#include "gpu/SceneConstants.hlsl"
#include "gpu/Vertex.hlsl"
#include "gpu/VertexDetail.hlsl"
#include "lib/math.hlsl"

StructuredBuffer<Instance> instances;
StructuredBuffer<InstanceOptics> extras;
StructuredBuffer<MeshInfo> meshes;
StructuredBuffer<uint> indices;
StructuredBuffer<Vertex> vertices;
StructuredBuffer<float2> uvs;
StructuredBuffer<VertexDetail> vertex_details;

// A triangle's corners, counted from the mesh's first vertex.
uint3 triangle_corners(MeshInfo mesh, uint primitive) {
    uint first = mesh.first_index + 3 * primitive;
    return uint3(indices[first], indices[first + 1], indices[first + 2]);
}

float3x3 linear_part(Instance instance) {
    return float3x3(instance.rows[0].xyz, instance.rows[1].xyz, instance.rows[2].xyz);
}
float3 translation(Instance instance) { return float3(instance.rows[0].w, instance.rows[1].w, instance.rows[2].w); }
float3 vector_to_world(Instance instance, float3 v) { return mul(linear_part(instance), v); }
float3 point_to_world(Instance instance, float3 p) { return vector_to_world(instance, p) + translation(instance); }

// The transpose of the inverse, times the determinant. It takes cross products to cross products.
float3x3 cofactors(float3x3 m) { return float3x3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1])); }

// A factor on an instance's linear part that keeps its determinant within a float's range.
float steadying_factor(Instance instance) {
#if HAS_ODD_SCALES
    float3x3 m = abs(linear_part(instance));
    return 1 / max_component(max(m[0], max(m[1], m[2])));
#else
    return 1;
#endif
}

// -1 if the transform mirrors, else 1.
float handedness(Instance instance) {
    return sign_not_zero(determinant(steadying_factor(instance) * linear_part(instance)));
}

// Its length is the factor by which areas grow, times the length of `normal`.
float3 normal_to_world(Instance instance, float3 normal) {
    return handedness(instance) * mul(cofactors(linear_part(instance)), normal);
}

float3 vector_to_object(Instance instance, float3 v) {
    float factor = steadying_factor(instance);
    float3x3 m = factor * linear_part(instance);
    float3x3 c = cofactors(m);
    return factor * mul(v, c) / dot(m[0], c[0]);
}

float3 point_to_object(Instance instance, float3 p) { return vector_to_object(instance, p - translation(instance)); }
