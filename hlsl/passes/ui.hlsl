// Draws egui's triangles. Colours are sRGB-encoded and premultiplied, and are blended as they are, as egui expects.
#include "gpu/UiLayer.hlsl"
#include "gpu/UiVertex.hlsl"
#include "lib/packing.hlsl"

ConstantBuffer<UiLayer> layer;
StructuredBuffer<UiVertex> vertices;
Texture2D<float4> source;
SamplerState sampler_linear_clamp;

struct UiFragment {
    float4 clip : SV_Position;
    float2 uv : UV;
    float4 color : COLOR;
};

UiFragment vertex(uint index : SV_VertexID) {
    UiVertex corner = vertices[index];
    UiFragment fragment;
    fragment.clip = float4(float2(2, -2) * (corner.position / layer.size - 0.5), 0, 1);
    fragment.uv = corner.uv;
    fragment.color = unpack_bytes(corner.color);
    return fragment;
}

float4 pixel(UiFragment fragment) : SV_Target {
    float4 texel = source.SampleLevel(sampler_linear_clamp, fragment.uv, 0);
    return fragment.color * float4(texel.rgb, layer.is_opaque ? 1 : texel.a);
}
