// From a texel of a visibility image, which names a triangle, to the point of it that the pixel shows.
#pragma once
#include "gpu/MirrorConstants.hlsl"
#include "lib/surface.hlsl"
#include "lib/view.hlsl"

// The scene as it was in the last frame.
StructuredBuffer<Instance> previous_instances;
StructuredBuffer<Vertex> previous_vertices;

// Motion that is longer than any image, for a point that the last frame could not see.
static const float MOTION_OFF_SCREEN = 16384;

// A texel holds the instance plus one, so that zero is nothing, and the primitive.
uint2 make_ids(uint instance, uint primitive) { return uint2(instance + 1, primitive); }
bool ids_hit(uint2 ids) { return ids.x != 0; }
uint ids_instance(uint2 ids) { return ids.x - 1; }

// Rays meet a quadric itself. Its texel then holds the texture coordinates, in place of a primitive.
bool shows_exact_quadric(MeshInfo mesh) { return HAS_QUADRICS && view_is_spherical() && mesh.shape != SHAPE_TRIANGLES; }

uint2 ids_of_hit(Hit hit) {
    uint2 uv = uint2(saturate(hit.barycentrics) * 0xffff + 0.5);
    bool is_quadric = shows_exact_quadric(meshes[instances[hit.instance].mesh]);
    return make_ids(hit.instance, is_quadric ? uv.x | uv.y << 16 : hit.primitive);
}

// The offset of a point of an instance. The camera's position is taken off the larger of the point and the translation
// first, so that little is lost to rounding.
float3 point_from_camera(Instance instance, float3 p) {
    precise float3 turned = vector_to_world(instance, p), moved = translation(instance);
    bool3 is_moved_more = abs(moved) > abs(turned);
    precise float3 offset = select(is_moved_more, moved - view.position + turned, turned - view.position + moved);
    return offset;
}

// The `triangle_weights` of the point at which a `relative_ray` meets a primitive.
float2 weights_along(Ray ray, Instance instance, MeshInfo mesh, uint primitive) {
    uint3 corners = mesh.first_vertex + triangle_corners(mesh, primitive);
    float3 first = vertices[corners.x].position;
    float3 edge1 = vector_to_world(instance, vertices[corners.y].position - first);
    float3 edge2 = vector_to_world(instance, vertices[corners.z].position - first);
    return triangle_weights(edge1, edge2, ray.origin - point_from_camera(instance, first), ray.direction);
}

// In pixels, from where a point is to where it was. Each is an offset with w = 1, or a direction with w = 0.
float2 motion_between(float4 now, float4 before) {
    if (view_is_spherical()) return 0;
    float4 clip = mul(view.steady_offset_to_clip, now), previous_clip = mul(view.offset_to_previous_clip, before);
    if (clip.w <= 0) return 0;
    if (previous_clip.w <= 0) return MOTION_OFF_SCREEN;
    return clamp(pixel_of_clip(previous_clip) - pixel_of_clip(clip), -MOTION_OFF_SCREEN, MOTION_OFF_SCREEN);
}

// How far a point of a triangle has moved since the last frame, in world space. A new instance has not moved.
float3 displacement(uint index, Instance instance, MeshInfo mesh, uint primitive, float2 weights) {
    Instance previous = previous_instances[index];
    if ((previous.flags ^ instance.flags) & (INSTANCE_ALIVE | INSTANCE_GENERATION)) return 0;
    uint3 corners = mesh.first_vertex + triangle_corners(mesh, primitive);
    float3 now = interpolate(vertices[corners.x].position, vertices[corners.y].position,
                             vertices[corners.z].position, weights);
    float3 before = now;
#if HAS_DEFORMATION
    if (previous.mesh == instance.mesh) {
        before = interpolate(previous_vertices[corners.x].position, previous_vertices[corners.y].position,
                             previous_vertices[corners.z].position, weights);
    }
#endif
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
    Surface s;
    if (shows_exact_quadric(mesh)) {
        s = quadric_surface(index, instance, mesh, float2(ids.y & 0xffff, ids.y >> 16) / 0xffff);
        motion = 0;
    } else {
        float2 weights = weights_along(ray, instance, mesh, ids.y);
        s = triangle_surface(index, instance, mesh, ids.y, weights);
        float3 now = s.position - view.position, before = now - displacement(index, instance, mesh, ids.y, weights);
        motion = motion_between(float4(now, 1), float4(before, 1));
    }
    wo = -ray.direction;
    set_footprint(s, ray.direction, pixel_width_at(camera_distance(s.position - view.position)));
    return s;
}

Surface visible_surface(uint2 pixel, uint2 ids) {
    float3 wo;
    float2 motion;
    return visible_surface(pixel, ids, wo, motion);
}
