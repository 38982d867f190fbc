// Sends a wave across a flat sheet.
#include "gpu/Waves.hlsl"
#include "lib/deform.hlsl"

ConstantBuffer<Waves> waves;

// Radians of phase for each unit of x and z, and for each second.
static const float2 WAVE_VECTOR = float2(3, 5);
static const float FREQUENCY = PI;

[numthreads(64, 1, 1)]
void main(uint vertex : SV_DispatchThreadID) {
    float3 position = load_position(vertex);
    float phase = dot(WAVE_VECTOR, position.xz) - FREQUENCY * waves.time;
    position.y += waves.height * sin(phase);
    float2 slope = waves.height * cos(phase) * WAVE_VECTOR;
    store_vertex(vertex, position, float3(-slope.x, 1, -slope.y));
}
