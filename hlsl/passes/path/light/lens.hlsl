// From a point of the scene to the camera: `camera_ray` the other way round. Include a tracer before this file.
#pragma once
#include "lib/light/sample.hlsl"
#include "lib/passage.hlsl"
#include "lib/view.hlsl"

// How the camera would see a point, through one point of its lens.
struct Sighting {
    // Where in the image, in pixels.
    float2 film;
    // The camera ray that ends on the point.
    Ray ray;
    // The area that one pixel covers there, across the ray. It is 0 if the point is too near, too far or behind.
    float pixel_area;
};

Sighting sight(float3 position, float2 u_lens) {
    float3 local = mul((float3x3)view.world_to_camera, position - view.position);
    float depth = view_is_spherical() ? length(local) : -local.z;
    // The volume that a pixel sweeps in the camera's space, for each unit of depth, is `spread` squared times this.
    float screen_area = abs(view.screen_step.x * view.screen_step.y), spread = depth;
    float2 screen;
    if (view_is_spherical()) {
        float3 d = float3(local.x, -local.z, local.y) / depth;
        screen = view.projection == PROJECTION_LAT_LONG ? lat_long_uv(d) : equal_area_uv(d);
        screen_area *= view.projection == PROJECTION_LAT_LONG ? TWO_PI * PI * length(d.xy) : 4 * PI;
    } else {
        screen = local.xy;
        if (view.lens_radius > 0) {
            screen -= (view.lens_point + view.lens_radius * sample_disk(u_lens)) * (1 - depth / view.focus_distance);
        }
        if (view.projection == PROJECTION_ORTHOGRAPHIC) spread = 1;
        screen /= spread;
    }
    Sighting sighting;
    sighting.film = (screen - view.screen_origin) / view.screen_step;
    sighting.ray = camera_ray(sighting.film, u_lens);
    sighting.ray.t_max = distance(sighting.ray.origin, position);

    float3 origin, direction;
    lens_ray(sighting.film, u_lens, origin, direction);
    float3x3 to_world = (float3x3)view.camera_to_world;
    float stretch = length(mul(to_world, direction));
    sighting.pixel_area = screen_area * square(spread * stretch) * abs(determinant(to_world / stretch));
    if (!(depth > view.near && depth < view.far)) sighting.pixel_area = 0;
    return sighting;
}

// Whether a camera ray in this direction goes through a surface, because it meets the back of a single-sided triangle.
bool is_culled(Surface s, float3 direction) {
    Instance instance = instances[s.instance];
    MeshInfo mesh = meshes[instance.mesh];
    if (!HAS_CULLING || !(s.flags & INSTANCE_CULL_BACK) || is_procedural(mesh)) return false;
    uint3 corners = mesh.first_vertex + triangle_corners(mesh, s.primitive);
    float3 a = vertices[corners.x].position, b = vertices[corners.y].position, c = vertices[corners.z].position;
    return dot(normal_to_world(instance, normalize_or(cross(b - a, c - a), 0)), direction) > 0;
}

// The share of a camera ray that gets to its end with no bounce, and what it is inside there.
float3 view_passage(Ray ray, out Interior interior) {
    interior = camera_interior();
    float3 share = 1;
    [loop] for (uint crossing = 0; crossing < MAX_CROSSINGS && any(share > 0); crossing++) {
        Hit hit = trace_closest(ray);
        share *= medium_passage(interior, ray, hit.t);
        if (hit.instance == NONE) return share;
        uint flags = instances[hit.instance].flags;
        if (!(HAS_INTERFACES && (flags & INSTANCE_INTERFACE)) && !is_pane(flags)) break;
        Surface s = surface_at(hit);
        if (is_pane(flags)) share *= pane_passage(s, -ray.direction, interior, choice_at(hit, ray)).share;
        interior.scatter(s, -ray.direction, true);
        ray = moved_to(ray, ray_from(s, ray.direction).origin);
    }
    return 0;
}

// What a point is inside. A light does not say, so this follows a line to it from the camera, through all surfaces.
Interior interior_at(float3 position) {
    Interior interior = camera_interior();
    if (!HAS_MEDIA) return interior;
    float3 offset = position - view.position;
    Ray ray = make_ray(view.position, normalize_or(offset, float3(0, 0, 1)), length(offset) * (1 - SHADOW_GAP));
    [loop] for (uint crossing = 0; crossing < MAX_CROSSINGS; crossing++) {
        Hit hit = trace_closest(ray);
        if (hit.instance == NONE) break;
        Surface s = surface_at(hit);
        interior.scatter(s, -ray.direction, true);
        ray = moved_to(ray, ray_from(s, ray.direction).origin);
    }
    return interior;
}
