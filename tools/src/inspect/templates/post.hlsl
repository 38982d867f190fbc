// Darkens the corners. Run it with `lucerna --post example.hlsl`.

// Linear radiance, before exposure, bloom and tonemapping.
Texture2D<float4> source;
RWTexture2D<float4> target;

// To read another image of the frame, declare it under its name. `lucerna graph` lists them.
// Texture2D<float> depth;

// What this shader wrote to `target` in the last frame.
// Texture2D<float4> previous;

// Each member is a slider in the viewer, and a setting such as `--set example.strength=1`.
#pragma range strength 0 2
cbuffer settings {
    float3 tint = float3(1, 1, 1);
    float strength = 0.7;
};

[numthreads(8, 8, 1)]
void main(uint2 pixel : SV_DispatchThreadID) {
    float2 size;
    source.GetDimensions(size.x, size.y);
    float2 from_center = (pixel + 0.5) / size - 0.5;
    float falloff = saturate(1 - 2 * strength * dot(from_center, from_center));
    // With `--pixel X,Y`, this prints for that pixel.
    // printf("falloff %.3f", falloff);
    target[pixel] = float4(source[pixel].rgb * tint * falloff, source[pixel].a);
}
