// Draws egui's triangles. Colours are sRGB-encoded and premultiplied, and are blended as they are, as egui expects.
#include "gpu/UiScreen.hlsl"
#include "gpu/UiSources.hlsl"
#include "gpu/UiVertex.hlsl"
#include "lib/packing.hlsl"

ConstantBuffer<UiScreen> screen;
StructuredBuffer<UiVertex> vertices;
Texture2D<float4> atlas;
Texture2D<float4> first_view;
Texture2D<float4> second_view;
SamplerState sampler_linear_clamp;

struct UiFragment {
    float4 clip : SV_Position;
    float2 uv : UV;
    float4 color : COLOR;
    nointerpolation uint source : SOURCE;
};

UiFragment vertex(uint index : SV_VertexID) {
    UiVertex corner = vertices[index];
    UiFragment fragment;
    fragment.clip = float4(float2(2, -2) * (corner.position / screen.size - 0.5), 0, 1);
    fragment.uv = corner.uv;
    fragment.color = unpack_bytes(corner.color);
    fragment.source = corner.source;
    return fragment;
}

float4 texel(uint source, float2 uv) {
    if (source == UI_FIRST_VIEW) return float4(first_view.SampleLevel(sampler_linear_clamp, uv, 0).rgb, 1);
    if (source == UI_SECOND_VIEW) return float4(second_view.SampleLevel(sampler_linear_clamp, uv, 0).rgb, 1);
    return atlas.SampleLevel(sampler_linear_clamp, uv, 0);
}

float4 pixel(UiFragment fragment) : SV_Target { return fragment.color * texel(fragment.source, fragment.uv); }
