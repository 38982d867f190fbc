// Rasterises depth and which triangle each pixel shows. Everything else is worked out later, once for each pixel.
#include "drawn.hlsl"
#include "lib/visible.hlsl"
#if HAS_CUTOUTS
#include "lib/cutout.hlsl"
#endif

StructuredBuffer<uint> drawn_instances;
// For a transparent layer: what hides it, and the layer in front of it.
Texture2D<float> opaque_depth, front_depth;

// A pixel gives up on a shape after passing this many of its points that are cut away or in other layers.
static const uint MOST_SKIPS = 32;

struct Varyings {
    float4 position : SV_Position;
    nointerpolation uint instance : INSTANCE;
};

Varyings vertex(uint vertex : SV_VertexID, uint place : SV_InstanceID
#if HAS_FAR_PLANE
                , out float before_far_plane : SV_ClipDistance
#endif
) {
    Varyings result;
    result.instance = drawn_instances[place];
    // `precise` makes each pipeline find the same depth.
    precise float3 offset = point_from_camera(instances[result.instance], vertices[vertex].position);
    precise float4 clip = mul(view.offset_to_clip, float4(offset, 1));
    result.position = clip;
#if HAS_FAR_PLANE
    before_far_plane = view.far + dot(view.world_to_camera[2].xyz, offset);
#endif
    // The back of a box is drawn however far it is, because the shape in it may be nearer.
    if (is_boxed(meshes[instances[result.instance].mesh])) {
        result.position.z = max(clip.z, 0);
#if HAS_FAR_PLANE
        before_far_plane = 1;
#endif
    }
    return result;
}

uint2 pixel(nointerpolation uint instance : INSTANCE, uint primitive : SV_PrimitiveID) : SV_Target {
    return make_ids(instance, primitive);
}

// Whether a point at this depth may belong to the layer that is being drawn.
bool is_in_layer(uint2 pixel, float depth) {
#if TRANSPARENT
    if (depth < opaque_depth[pixel]) return false;
#if PEELED
    if (depth >= front_depth[pixel]) return false;
#endif
#endif
    return true;
}

bool is_cut_away(uint2 pixel, uint2 ids, Instance instance) {
#if HAS_CUTOUTS
    if (instance.flags & INSTANCE_CUTOUT) return !cutout_blocks(visible_surface(pixel, ids), false, LEAST_COVERAGE);
#endif
    return false;
}

// Finds the nearest point of a boxed shape that the layer shows at a pixel.
bool find_in_box(uint2 pixel, uint index, out uint2 ids, out float depth) {
    Instance instance = instances[index];
    MeshInfo mesh = meshes[instance.mesh];
    ShapeRay ray = pixel_shape_ray(pixel, instance, mesh);
    Ray from_camera = relative_ray(jittered_center(pixel), 0.5, view.near);
    ids = 0;
    depth = 0;
    [loop] for (uint skip = 0; skip < MOST_SKIPS; skip++) {
        ShapeHit hit;
        if (!intersect_shape(mesh, ray, hit)) break;
        // `precise` makes each layer find the same depth.
        precise float4 clip = mul(view.offset_to_clip, float4(from_camera.origin + hit.t * from_camera.direction, 1));
        precise float hit_depth = saturate(clip.z / clip.w);
        ids = make_shape_ids(index, ray.t_min);
        depth = hit_depth;
        if (is_in_layer(pixel, depth) && !is_cut_away(pixel, ids, instance)) return true;
        ray.t_min = past_hit(ray, hit.t);
    }
    return false;
}

// For instances with cut-outs, one-sided ones whose winding the rasteriser cannot know, and boxed shapes.
uint2 tested_pixel(Varyings input, uint primitive : SV_PrimitiveID, bool is_front : SV_IsFrontFace
#if HAS_BOXED_SHAPES
                   , out float depth : SV_Depth
#endif
) : SV_Target {
    uint2 pixel = uint2(input.position.xy), ids = make_ids(input.instance, primitive);
    Instance instance = instances[input.instance];
    bool is_back = is_front != (handedness(instance) > 0);
#if HAS_BOXED_SHAPES
    depth = input.position.z;
    if (is_boxed(meshes[instance.mesh])) {
        // A box's back covers each of its pixels once, even with the camera inside.
        if (!is_back) discard;
        else if (!find_in_box(pixel, input.instance, ids, depth)) discard;
        return ids;
    }
#endif
    if (!is_in_layer(pixel, input.position.z)) discard;
    if ((instance.flags & INSTANCE_CULL_BACK) && is_back) discard;
    if (is_cut_away(pixel, ids, instance)) discard;
    return ids;
}
