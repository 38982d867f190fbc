// From radiance to what the display shows: exposure, bloom, the curve named by CURVE, and sRGB's encoding.
#include "gpu/TonemapSettings.hlsl"
#include "lib/image.hlsl"
#include "passes/display/srgb.hlsl"

ConstantBuffer<TonemapSettings> constants;
Texture2D<float4> radiance;
Texture2D<float4> bloom;  // Already exposed.
StructuredBuffer<float> exposure;
RWTexture2D<float4> display;
SamplerState sampler_linear_clamp;

// Every curve is white long before this, and none overflows at it.
static const float BRIGHTEST = 1e6;

// Each curve takes exposed linear sRGB to the display's linear sRGB.

float3 clip_only(float3 color) {
    return color;
}

// Reinhard et al., "Photographic Tone Reproduction for Digital Images" (2002), for each channel.
float3 reinhard(float3 color) {
    return color / (1 + color);
}

// Stephen Hill's fit of the ACES reference rendering and sRGB output transforms.
float3 aces(float3 color) {
    const float3x3 TO_RENDERING = {0.59719, 0.35458, 0.04823, 0.07600, 0.90834, 0.01566, 0.02840, 0.13383, 0.83777};
    const float3x3 TO_SRGB = {1.60475, -0.53108, -0.07367, -0.10208, 1.10813, -0.00605, -0.00327, -0.07276, 1.07602};
    // The fit takes 0.18 to 0.11. This much more light keeps middle grey where the other curves put it.
    const float GAIN = 1.5;
    float3 x = mul(TO_RENDERING, color * GAIN);
    return mul(TO_SRGB, (x * (x + 0.0245786) - 0.000090537) / (x * (0.983729 * x + 0.4329510) + 0.238081));
}

// Troy Sobotka's AgX, with Benjamin Wrensch's polynomial for its sigmoid.
float3 agx(float3 color) {
    const float3x3 INSET = {0.842479, 0.078434, 0.079224, 0.042328, 0.878469, 0.079166, 0.042376, 0.078434, 0.879143};
    const float3x3 OUTSET = {
        1.196879, -0.098021, -0.099030, -0.052897, 1.151903, -0.098961, -0.052972, -0.098043, 1.151074};
    const float2 STOPS = float2(-12.47393, 4.026069);
    const float DISPLAY_GAMMA = 2.2;
    float3 x = saturate((log2(max(mul(INSET, color), 1e-10)) - STOPS.x) / (STOPS.y - STOPS.x));
    x = (((((15.5 * x - 40.14) * x + 31.96) * x - 6.868) * x + 0.4298) * x + 0.1191) * x - 0.00232;
    return pow(max(mul(OUTSET, x), 0), DISPLAY_GAMMA);
}

// Less than half a step of eight bits either way: it hides banding, and leaves black and white as they are.
// The pattern is the R2 sequence (Roberts 2018).
float dither(uint2 pixel) {
    return (frac(dot(float2(pixel), float2(0.75487767, 0.56984029))) - 0.5) * 0.9 / 255;
}

[numthreads(16, 8, 1)]
void main(uint2 pixel : SV_DispatchThreadID) {
    uint2 size = size_of(display);
    if (any(pixel >= size)) return;

    float3 color = clamp(radiance[pixel].rgb * exposure[0], 0, BRIGHTEST);
#if HAS_BLOOM
    color = lerp(color, bloom.SampleLevel(sampler_linear_clamp, (pixel + 0.5) / size, 0).rgb, constants.bloom_strength);
#endif
    display[pixel] = float4(encode_srgb(saturate(CURVE(color))) + dither(pixel), 1);
}
