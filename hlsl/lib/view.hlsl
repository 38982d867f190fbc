// The camera: from pixels to rays, and between depths and positions.
//
// An offset is a point in world space less the camera's position. Offsets stay precise far from the world's origin.
#pragma once
#include "gpu/Projections.hlsl"
#include "gpu/View.hlsl"
#include "lib/ray.hlsl"
#include "lib/sampling.hlsl"
#include "lib/sphere_layout.hlsl"

ConstantBuffer<View> view;

bool view_is_spherical() { return view.projection == PROJECTION_LAT_LONG || view.projection == PROJECTION_EQUAL_AREA; }

// In the camera's space. The direction has z = -1, or for a spherical camera unit length.
// `pixel` counts from the image's top left corner, so a pixel's centre is at a half.
void pinhole_ray(float2 pixel, out float3 origin, out float3 direction) {
    float2 screen = view.screen_origin + pixel * view.screen_step;
    origin = 0;
    direction = float3(screen, -1);
    if (view.projection == PROJECTION_ORTHOGRAPHIC) {
        origin = float3(screen, 0);
        direction = float3(0, 0, -1);
    } else if (view_is_spherical()) {
        float3 d = view.projection == PROJECTION_LAT_LONG ? lat_long_direction(screen)
                : equal_area_direction(saturate(screen));
        direction = float3(d.x, d.z, -d.y);
    }
}

// The same through a point of the lens. At `u_lens` = 0.5, that is the point which the rasteriser looks from.
void lens_ray(float2 pixel, float2 u_lens, out float3 origin, out float3 direction) {
    pinhole_ray(pixel, origin, direction);
    if (view.lens_radius > 0) {
        float3 on_lens = float3(view.lens_point + view.lens_radius * sample_disk(u_lens), 0);
        origin += on_lens;
        direction -= on_lens / view.focus_distance;
    }
}

// The ray through a point of the image and of the lens, from the depth `near` on. Its origin is an offset.
Ray relative_ray(float2 pixel, float2 u_lens = 0.5, float near = 0) {
    float3 origin, direction;
    lens_ray(pixel, u_lens, origin, direction);
    origin = mul((float3x3)view.camera_to_world, origin + near * direction);
    direction = mul((float3x3)view.camera_to_world, direction);
    Ray ray = { origin, normalize(direction), clamp((view.far - near) * length(direction), 0, FAR_AWAY), true };
    return ray;
}

// The ray through a point of the image and of the lens, from the near plane to the far plane. The lens's centre is at
// `u_lens` = 0.5.
Ray camera_ray(float2 pixel, float2 u_lens = 0.5) {
    Ray ray = relative_ray(pixel, u_lens, view.near);
    ray.origin += view.position;
    return ray;
}

// How far the point with this offset is from the camera, or from its plane if it is orthographic.
float camera_distance(float3 offset) {
    if (view.projection != PROJECTION_ORTHOGRAPHIC) return length(offset);
    return abs(dot(view.world_to_camera[2].xyz, offset)) * length(view.camera_to_world._m02_m12_m22);
}

// The width of a pixel's ray cone at this distance from the camera.
float pixel_width_at(float distance) { return view.cone_width + view.cone_spread * distance; }

// The same for a pixel of the image that this one is upscaled to. Textures are filtered to it, so that they stay sharp.
float final_pixel_width_at(float distance) { return view.render_scale * pixel_width_at(distance); }

// From a depth-buffer value, which is 1 nearest and 0 where there is nothing, to the distance in front of the camera.
float linear_depth(float depth) {
    if (view.projection == PROJECTION_ORTHOGRAPHIC) return view.near + (1 - depth) * view.depth_scale;
    return view.depth_scale / depth;
}

// The depth-buffer value of the point with this offset.
float depth_of_offset(float3 offset) {
    float3 p = mul((float3x3)view.world_to_camera, offset);
    if (view.projection == PROJECTION_ORTHOGRAPHIC) return 1 + (p.z + view.near) / view.depth_scale;
    return view.depth_scale / (view_is_spherical() ? length(p) : -p.z);
}

// The same for a point in world space.
float depth_of(float3 position) { return depth_of_offset(position - view.position); }

// The point of the image that this frame's rasteriser samples for a pixel.
float2 jittered_center(uint2 pixel) { return pixel + 0.5 + view.jitter; }

// The offset of the point that a pixel's depth-buffer value stands for.
float3 offset_from_depth(uint2 pixel, float depth) {
    return relative_ray(jittered_center(pixel), 0.5, linear_depth(depth)).origin;
}

// That point in world space.
float3 position_from_depth(uint2 pixel, float depth) { return view.position + offset_from_depth(pixel, depth); }

// The point of the image that a clip-space position falls on.
float2 pixel_of_clip(float4 clip) { return (0.5 + float2(0.5, -0.5) * clip.xy / clip.w) * view.size; }
