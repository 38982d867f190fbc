// Rasterises depth and which triangle each pixel shows. Everything else is worked out later, once for each pixel.
#include "drawn.hlsl"
#include "lib/visible.hlsl"
#if HAS_CUTOUTS
#include "lib/cutout.hlsl"
#endif

StructuredBuffer<uint> drawn_instances;
// For a transparent layer: what hides it, and the layer in front of it.
Texture2D<float> opaque_depth, front_depth;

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
    return result;
}

uint2 pixel(nointerpolation uint instance : INSTANCE, uint primitive : SV_PrimitiveID) : SV_Target {
    return make_ids(instance, primitive);
}

// For instances with cut-outs, and one-sided ones whose winding the rasteriser cannot know.
uint2 tested_pixel(Varyings input, uint primitive : SV_PrimitiveID, bool is_front : SV_IsFrontFace) : SV_Target {
    uint2 pixel = uint2(input.position.xy), ids = make_ids(input.instance, primitive);
#if TRANSPARENT
    if (input.position.z < opaque_depth[pixel]) discard;
#if PEELED
    if (input.position.z >= front_depth[pixel]) discard;
#endif
#endif
    Instance instance = instances[input.instance];
    if ((instance.flags & INSTANCE_CULL_BACK) && is_front != (handedness(instance) > 0)) discard;
#if HAS_CUTOUTS
    if (instance.flags & INSTANCE_CUTOUT) {
        if (cutout_blocks(visible_surface(pixel, ids), false, LEAST_COVERAGE)) return ids;
        discard;
    }
#endif
    return ids;
}
