// From a texel of a visibility image, which names a triangle or a shape, to the point of it that the pixel shows.
#pragma once
#include "gpu/MirrorConstants.hlsl"
#include "lib/surface.hlsl"
#include "lib/view.hlsl"

// The scene as it was in the last frame.
StructuredBuffer<Instance> previous_instances;
StructuredBuffer<Vertex> previous_vertices;

// A shape lies within this share of its box's diagonal from its stand-in, along any ray.
static const float STAND_IN_REACH = 0.05;
// Motion that is longer than any image, for a point that the last frame could not see.
static const float MOTION_OFF_SCREEN = 16384;

// A texel holds the instance plus one, so that zero is nothing, and the primitive.
uint2 make_ids(uint instance, uint primitive) { return uint2(instance + 1, primitive); }
bool ids_hit(uint2 ids) { return ids.x != 0; }
uint ids_instance(uint2 ids) { return ids.x - 1; }

// A texel may show a procedural shape itself, and not triangles that stand in for it. It has no room for coordinates, so
// it holds this bit and the `t_min` from which the pixel's ray finds the hit.
static const uint EXACT_SHAPE = 1u << 31;
uint2 make_shape_ids(uint instance, float t_min) { return make_ids(instance, asuint(t_min) | EXACT_SHAPE); }
bool ids_show_shape(uint2 ids) { return HAS_PROCEDURALS && (ids.y & EXACT_SHAPE); }

// The offset of a point of an instance. The camera's position is taken off the larger of the point and the translation
// first, so that little is lost to rounding.
float3 point_from_camera(Instance instance, float3 p) {
    precise float3 turned = vector_to_world(instance, p), moved = translation(instance);
    bool3 is_moved_more = abs(moved) > abs(turned);
    precise float3 offset = select(is_moved_more, moved - view.position + turned, turned - view.position + moved);
    return offset;
}

// The camera's ray through a pixel, in the space of a procedural mesh. Its t is in world units.
ShapeRay pixel_shape_ray(uint2 pixel, Instance instance, MeshInfo mesh) {
    Ray ray = relative_ray(jittered_center(pixel), 0.5, view.near);
    float3 origin = vector_to_object(instance, ray.origin - point_from_camera(instance, 0));
    return shape_ray(mesh, origin, vector_to_object(instance, ray.direction), ray.t_max);
}

// The point of a shape that a pixel's ray finds from `t_min` on.
ShapePoint shape_point_at(uint2 pixel, Instance instance, MeshInfo mesh, float t_min) {
    ShapeRay ray = pixel_shape_ray(pixel, instance, mesh);
    ray.t_min = t_min;
    ShapeHit hit;
    if (intersect_shape(mesh, ray, hit)) return point_of_shape(mesh, hit.coordinates);
    // On the outline, a ray that hit in one shader may miss in another.
    float3 to_center = (mesh.bounds_min + mesh.bounds_max) / 2 - ray.origin;
    return make_shape_point(ray.at(dot(to_center, ray.direction) / length_squared(ray.direction)), -ray.direction);
}

// Moves a point of a stand-in along a ray to the shape itself, which is what rays meet. Other surfaces stay.
void snap_to_shape(inout Surface s, float3 direction) {
#if HAS_PROCEDURALS
    Instance instance = instances[s.instance];
    MeshInfo mesh = meshes[instance.mesh];
    if (!is_procedural(mesh)) return;
    ShapeRay ray = shape_ray(mesh, point_to_object(instance, s.position), vector_to_object(instance, direction), 0);
    ray.t_max = STAND_IN_REACH * ray.box_length();
    // Both ways start a little early, so that a stand-in which lies on the shape finds it.
    ray.t_min = -REHIT_GAP * ray.box_length();
    ShapeHit nearest = no_shape_hit();
    [loop] for (uint way = 0; way < 2; way++) {
        ShapeHit hit;
        if (intersect_shape(mesh, ray, hit)) {
            nearest = hit;
            ray.t_max = hit.t;
        }
        ray.direction = -ray.direction;
    }
    if (nearest.t <= ray.t_min) return;
    float footprint = s.footprint;
    s = procedural_surface(s.instance, instance, mesh, point_of_shape(mesh, nearest.coordinates));
    s.footprint = footprint;
#endif
}

// The `triangle_weights` of the point at which a `relative_ray` meets a primitive.
float2 weights_along(Ray ray, Instance instance, MeshInfo mesh, uint primitive) {
    uint3 corners = mesh.first_vertex + triangle_corners(mesh, primitive);
    float3 first = vertices[corners.x].position;
    float3 edge1 = vector_to_world(instance, vertices[corners.y].position - first);
    float3 edge2 = vector_to_world(instance, vertices[corners.z].position - first);
    return triangle_weights(edge1, edge2, ray.origin - point_from_camera(instance, first), ray.direction);
}

// The hit that a pixel's ray has on the triangle that its `ids` name, or none if they name a shape or its stand-in.
Hit visible_hit(uint2 pixel, uint2 ids) {
    Ray ray = relative_ray(jittered_center(pixel));
    Instance instance = instances[ids_instance(ids)];
    MeshInfo mesh = meshes[instance.mesh];
    if (is_procedural(mesh)) return no_hit(ray);
    Hit hit = { ids_instance(ids), ids.y, weights_along(ray, instance, mesh, ids.y), 0 };
    return hit;
}

// In pixels, from where a point is to where it was. Each is an offset with w = 1, or a direction with w = 0.
float2 motion_between(float4 now, float4 before) {
    if (view_is_spherical()) return 0;
    float4 clip = mul(view.steady_offset_to_clip, now), previous_clip = mul(view.offset_to_previous_clip, before);
    if (clip.w <= 0) return 0;
    if (previous_clip.w <= 0) return MOTION_OFF_SCREEN;
    return clamp(pixel_of_clip(previous_clip) - pixel_of_clip(clip), -MOTION_OFF_SCREEN, MOTION_OFF_SCREEN);
}

// The point of a triangle with these weights, in object space.
float3 triangle_point(StructuredBuffer<Vertex> source, MeshInfo mesh, uint primitive, float2 weights) {
    uint3 corners = mesh.first_vertex + triangle_corners(mesh, primitive);
    return interpolate(source[corners.x].position, source[corners.y].position, source[corners.z].position, weights);
}

// How far a point of an instance has moved since the last frame, in world space, given where it is and was in object
// space. A new instance has not moved.
float3 displacement(Instance instance, Instance previous, float3 now, float3 before) {
    if ((previous.flags ^ instance.flags) & (INSTANCE_ALIVE | INSTANCE_GENERATION)) return 0;
    precise float3 turned = vector_to_world(instance, now) - vector_to_world(previous, before);
    precise float3 moved = turned + (translation(instance) - translation(previous));
    return moved;
}

// The surface at a pixel whose `ids` hit, with its footprint. `wo` points to the camera, and `motion` is as the
// G-buffer's.
Surface visible_surface(uint2 pixel, uint2 ids, out float3 wo, out float2 motion) {
    Ray ray = relative_ray(jittered_center(pixel));
    uint index = ids_instance(ids);
    Instance instance = instances[index];
    MeshInfo mesh = meshes[instance.mesh];
    Instance previous = previous_instances[index];
    Surface s;
    float3 now, before;
    if (ids_show_shape(ids)) {
        ShapePoint p = shape_point_at(pixel, instance, mesh, asfloat(ids.y & ~EXACT_SHAPE));
        s = procedural_surface(index, instance, mesh, p);
        now = before = p.position;
    } else {
        float2 weights = weights_along(ray, instance, mesh, ids.y);
        s = triangle_surface(index, instance, mesh, ids.y, weights);
        now = before = triangle_point(vertices, mesh, ids.y, weights);
#if HAS_DEFORMATION
        if (previous.mesh == instance.mesh) before = triangle_point(previous_vertices, mesh, ids.y, weights);
#endif
    }
    float3 offset = s.position - view.position;
    motion = motion_between(float4(offset, 1), float4(offset - displacement(instance, previous, now, before), 1));
    wo = -ray.direction;
    set_footprint(s, ray.direction, final_pixel_width_at(camera_distance(offset)));
    return s;
}

Surface visible_surface(uint2 pixel, uint2 ids) {
    float3 wo;
    float2 motion;
    return visible_surface(pixel, ids, wo, motion);
}
