// Gives visible colours to any image. Integers get a colour each, one channel is stretched from black to white,
// signed values centre on grey, and light is compressed about its mean. With IS_RANGE_GIVEN, every image is
// stretched over that range instead. What is not a number is magenta.
#include "lib/image.hlsl"
#include "lib/packing.hlsl"
#include "lib/random.hlsl"

#if IS_INTEGER
Texture2D<uint4> source;
#else
Texture2D<float4> source;
#endif
// The lowest, highest and mean value, leaving out zeros and infinities.
RWStructuredBuffer<float4> measured;
StructuredBuffer<float4> range;
RWTexture2D<float4> display;
StructuredBuffer<uint2> probed_pixel;
RWStructuredBuffer<uint4> probed_bits;

static const uint GRID = 64;
static const float HUGE = 1e30;
groupshared float4 rows[GRID];

// Lowest, highest, sum and count.
float4 combine(float4 a, float4 b) { return float4(min(a.x, b.x), max(a.y, b.y), a.zw + b.zw); }

[numthreads(GRID, 1, 1)]
void measure(uint row : SV_GroupIndex) {
    float4 found = float4(HUGE, -HUGE, 0, 0);
    for (uint column = 0; column < GRID; column++) {
        float4 texel = source[uint2((float2(column, row) + 0.5) / GRID * size_of(source))];
        for (uint channel = 0; channel < min(CHANNELS, 3); channel++) {
            float value = texel[channel];
            if (value != 0 && abs(value) < HUGE) found = combine(found, float4(value, value, value, 1));
        }
    }
    rows[row] = found;
    GroupMemoryBarrierWithGroupSync();
    if (row != 0) return;
    for (uint other = 1; other < GRID; other++) found = combine(found, rows[other]);
    measured[0] = found.w > 0 ? float4(found.xy, found.z / found.w, 0) : float4(0, 1, 0.5, 0);
}

// Zero, which stands for nothing in most images of ids, stays black.
float3 color_of(uint4 value) { return unpack_bytes(hash(value.xyz)).rgb; }

float3 color_of(float4 value) {
    float lowest = range[0].x, highest = range[0].y, mean = range[0].z;
    if (IS_BYTES) return value.rgb;
    if (CHANNELS == 1) return highest > lowest ? (value.r - lowest) / (highest - lowest) : value.r / abs(highest);
    if (lowest < -0.1 * highest) return 0.5 + 0.5 * value.rgb / max(-lowest, highest);
    float3 light = clamp(value.rgb, 0, HUGE);
    if (highest > 1) light /= light + 2 * mean;
    return pow(light, 1 / 2.2);
}

float3 stretched(float4 value) {
    float black = range[0].x, white = range[0].y;
    return ((CHANNELS == 1 ? value.rrr : value.rgb) - black) / (white - black);
}

[numthreads(8, 8, 1)]
void main(uint2 pixel : SV_DispatchThreadID) {
    if (any(pixel >= size_of(source))) return;
    float4 value = source[pixel];
#if IS_RANGE_GIVEN
    float3 color = stretched(value);
#else
    float3 color = color_of(source[pixel]);
#endif
    display[pixel] = float4(any(isnan(value)) ? float3(1, 0, 1) : saturate(color), 1);
}

[numthreads(1, 1, 1)]
void probe() { probed_bits[0] = asuint(source[probed_pixel[0]]); }
