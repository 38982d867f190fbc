// Draws the edges of each instance's bounds, faintly where something hides them.
#include "gpu/BoxStyle.hlsl"
#include "lib/scene.hlsl"
#include "lib/view.hlsl"

StructuredBuffer<BoxStyle> box_styles;
Texture2D<float> depth;

static const float HIDDEN_OPACITY = 0.15;
static const float DEPTH_TOLERANCE = 1.01;

struct Corner {
    float4 position : SV_Position;
    float4 color : COLOR;
};

// Four edges run along each axis, and each has two ends.
float3 unit_cube_corner(uint index) {
    uint3 corner = uint3(index, index >> 1, index >> 2) & 1;
    return index < 8 ? corner : index < 16 ? corner.yzx : corner.zxy;
}

Corner vertex(uint index : SV_VertexID, uint entity : SV_InstanceID) {
    BoxStyle style = box_styles[entity];
    Corner corner = { float4(0, 0, -1, 1), float4(style.color, style.opacity) };
    if (style.opacity > 0) {
        MeshInfo mesh = meshes[instances[entity].mesh];
        float3 position = lerp(mesh.bounds_min, mesh.bounds_max, unit_cube_corner(index));
        corner.position = mul(view.steady_world_to_clip, float4(point_to_world(instances[entity], position), 1));
    }
    return corner;
}

float4 pixel(Corner corner) : SV_Target {
    bool is_hidden = depth[uint2(corner.position.xy)] > corner.position.z * DEPTH_TOLERANCE;
    return float4(corner.color.rgb, corner.color.a * (is_hidden ? HIDDEN_OPACITY : 1));
}
