// Red on the light's right and green above it. Blue is even.
float3 light_intensity(Halves halves, float3 offset) { return halves.intensity * float3(offset.xy > 0, 1); }
