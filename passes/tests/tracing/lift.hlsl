// Bends a mesh into a bowl, and lifts it along z.
#include "gpu/Lift.hlsl"
#include "lib/deform.hlsl"

ConstantBuffer<Lift> lift;

[numthreads(64, 1, 1)]
void main(uint vertex : SV_DispatchThreadID) {
    float3 p = load_position(vertex);
    store_vertex(vertex, float3(p.xy, p.z + lift.height + dot(p.xy, p.xy)), load_normal(vertex));
}
