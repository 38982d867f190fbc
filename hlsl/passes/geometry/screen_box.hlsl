// An instance's bounding box as the camera sees it. Every test here errs on the side of drawing.
#pragma once
#include "lib/scene.hlsl"
#include "lib/view.hlsl"

// Boxes grow by this share of their coordinates, to cover the rounding errors of the vertex shader.
static const float BOX_MARGIN = 32 * EPSILON;
// A rasteriser snaps vertices to a grid that may be this coarse, in pixels.
static const float SNAP_MARGIN = 1.0 / 16;

// In clip space: the centre, and the half-edges.
struct ClipBox {
    float4 center;
    float4 axes[3];

    // Whether all of it has a negative dot product with `plane`.
    bool is_behind(float4 plane, float offset = 0) {
        float reach = abs(dot(axes[0], plane)) + abs(dot(axes[1], plane)) + abs(dot(axes[2], plane));
        return dot(center, plane) + offset < -reach;
    }

    bool is_outside_frustum() {
        bool beside = is_behind(float4(1, 0, 0, 1)) || is_behind(float4(-1, 0, 0, 1)) ||
                      is_behind(float4(0, 1, 0, 1)) || is_behind(float4(0, -1, 0, 1));
        bool beyond = view.projection == PROJECTION_PERSPECTIVE && is_behind(float4(0, 0, 0, -1), view.far);
        return beside || beyond || is_behind(float4(0, 0, -1, 1));
    }
};

ClipBox clip_box(Instance instance) {
    MeshInfo mesh = meshes[instance.mesh];
    float3 center = point_to_world(instance, (mesh.bounds_min + mesh.bounds_max) / 2);
    float3 reach = mul(abs(linear_part(instance)), max(abs(mesh.bounds_min), abs(mesh.bounds_max)));
    float margin = BOX_MARGIN * max_component(reach + abs(translation(instance)) + abs(view.position));
    float3x3 axes = transpose(linear_part(instance));
    ClipBox box;
    box.center = mul(view.offset_to_clip, float4(center - view.position, 1));
    [unroll] for (uint axis = 0; axis < 3; axis++) {
        float half_edge = (mesh.bounds_max[axis] - mesh.bounds_min[axis]) / 2 + margin / length(axes[axis]);
        box.axes[axis] = mul(view.offset_to_clip, float4(half_edge * axes[axis], 0));
    }
    return box;
}

// The pixels whose centres a box may cover, and the nearest depth that it may have there.
struct ScreenBox {
    int2 first, last;
    float nearest;

    bool is_empty() { return any(first > last); }
};

ScreenBox screen_box(ClipBox box) {
    float2 low = FAR_AWAY, high = -FAR_AWAY;
    float nearest = 0;
    bool reaches_camera = false;
    [unroll] for (uint corner = 0; corner < 8; corner++) {
        float4 clip = box.center;
        [unroll] for (uint axis = 0; axis < 3; axis++) clip += corner >> axis & 1 ? box.axes[axis] : -box.axes[axis];
        reaches_camera |= !(clip.z < clip.w);
        float2 pixel = pixel_of_clip(clip);
        low = min(low, pixel);
        high = max(high, pixel);
        nearest = max(nearest, clip.z / clip.w);
    }
    ScreenBox whole = { int2(0, 0), int2(view.size) - 1, FAR_AWAY };
    if (reaches_camera) return whole;
    ScreenBox part = {
        int2(clamp(ceil(low - 0.5 - SNAP_MARGIN), 0, float2(view.size))),
        int2(clamp(floor(high - 0.5 + SNAP_MARGIN), -1, float2(whole.last))),
        nearest * (1 + BOX_MARGIN),
    };
    return part;
}
