// Counts the nodes and leaves that each pixel's camera ray visits, and colours the pixel by their sum.
#include "gpu/HeatScale.hlsl"
#include "lib/trace.hlsl"
#include "lib/view.hlsl"

ConstantBuffer<HeatScale> scale;
RWTexture2D<float4> cost;
RWTexture2D<float4> heat;

// Black, blue, red, yellow and white, as they are displayed. Each is brighter than the one before.
static const uint RAMP_STEPS = 4;
static const float3 RAMP[RAMP_STEPS + 1] = {
    float3(0, 0, 0), float3(0.15, 0.2, 0.75), float3(0.9, 0.2, 0.25), float3(1, 0.85, 0.15), float3(1, 1, 1)
};

float3 heat_color(float share) {
    float place = saturate(share) * RAMP_STEPS;
    uint below = min(uint(place), RAMP_STEPS - 1);
    return lerp(RAMP[below], RAMP[below + 1], place - below);
}

TRACE_KERNEL(uint2 pixel) {
    if (any(pixel >= view.size)) return;
    trace_closest(camera_ray(pixel + 0.5));
    float nodes = thread_counts[COUNTED_NODES], leaves = thread_counts[COUNTED_LEAVES];
    cost[pixel] = float4(nodes, leaves, nodes + leaves, 1);
    heat[pixel] = float4(heat_color((nodes + leaves) / scale.hottest), 1);
}
