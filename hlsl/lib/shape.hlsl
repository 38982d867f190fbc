// From a procedural mesh to the functions of its shape's type. Only the types in the scene are compiled.
#pragma once
#include "lib/scene.hlsl"
#include "lib/shape/types.hlsl"

#if HAS_PROCEDURALS
#include "generated/shapes.hlsl"
#define SHAPE_TYPE(ID, Type, shapes) StructuredBuffer<Type> shapes;
SHAPE_TYPES
#undef SHAPE_TYPE
#define IS_SHAPE(mesh, ID) (SHAPE_TYPE_COUNT == 1 || mesh.shape == ID)
#endif

// A ray that goes on from a hit skips this share of the shape's box, so that it does not find that hit again.
static const float REHIT_GAP = 1e-5;

// Whether rays meet a shape's own surface, and not the mesh's triangles.
bool is_procedural(MeshInfo mesh) {
#if HAS_PROCEDURALS
    return mesh.shape != SHAPE_TRIANGLES;
#else
    return false;
#endif
}

// Whether the mesh's triangles are only the box around such a shape.
bool is_boxed(MeshInfo mesh) {
#if HAS_BOXED_SHAPES
    return mesh.flags & MESH_BOX;
#else
    return false;
#endif
}

// A ray in the space of a procedural mesh.
ShapeRay shape_ray(MeshInfo mesh, float3 origin, float3 direction, float t_max) {
    ShapeRay ray = { origin, direction, 0, t_max, mesh.bounds_min, mesh.bounds_max };
    return ray;
}

// The `t_min` from which the ray finds what lies behind its hit at `t`.
float past_hit(ShapeRay ray, float t) { return t * (1 + 4 * EPSILON) + REHIT_GAP * ray.box_length(); }

// Finds the ray's first hit on a procedural mesh.
bool intersect_shape(MeshInfo mesh, ShapeRay ray, out ShapeHit hit) {
    hit = no_shape_hit();
#if HAS_PROCEDURALS
#define SHAPE_TYPE(ID, Type, shapes) if (IS_SHAPE(mesh, ID)) hit = shape_intersect(shapes[mesh.shape_index], ray);
    SHAPE_TYPES
#undef SHAPE_TYPE
#endif
    return ray.spans(hit.t);
}

// The point of a procedural mesh that has a hit's coordinates.
ShapePoint point_of_shape(MeshInfo mesh, float3 coordinates) {
    ShapePoint p = (ShapePoint)0;
#if HAS_PROCEDURALS
#define SHAPE_TYPE(ID, Type, shapes) if (IS_SHAPE(mesh, ID)) p = shape_point(shapes[mesh.shape_index], coordinates);
    SHAPE_TYPES
#undef SHAPE_TYPE
#endif
    return p;
}

// Coordinates that are uniform over the area of a procedural mesh, which must have stated that area.
float3 sample_shape(MeshInfo mesh, float2 u) {
    float3 coordinates = 0;
#if HAS_PROCEDURALS
#define SHAPE_TYPE(ID, Type, shapes) if (IS_SHAPE(mesh, ID)) coordinates = shape_sample(shapes[mesh.shape_index], u);
    SAMPLED_SHAPE_TYPES
#undef SHAPE_TYPE
#endif
    return coordinates;
}
