// Temporal anti-aliasing. Jittered samples are weighed by the film's filter and averaged in linear radiance, as the
// path tracer's are. History is clipped to this frame's neighbourhood (Salvi 2016) only while something moves.
#include "gpu/Changes.hlsl"
#include "gpu/Taa.hlsl"
#include "lib/layer/guide.hlsl"
#include "lib/layer/signal.hlsl"

ConstantBuffer<Taa> constants;
StructuredBuffer<Changes> changes;
Texture2D<float4> source;
Texture2D<float4> tracks;
// Alpha holds the weight of the samples so far, in frames.
Texture2D<float4> previous;
RWTexture2D<float4> history;
RWTexture2D<float4> target;
SamplerState sampler_linear_clamp;

static const float MOVING_HISTORY = 8;
// How many standard deviations history may lie from the neighbourhood's mean.
static const float CLIP_DEVIATIONS = 1.25;
static const float CLIPPED_PENALTY = 8;

float3 to_ycocg(float3 c) { return float3(c.r + 2 * c.g + c.b, 2 * (c.r - c.b), 2 * c.g - c.r - c.b) / 4; }
float3 from_ycocg(float3 c) { return float3(c.x + c.y - c.z, c.x + c.z, c.x - c.y - c.z); }

// Catmull-Rom interpolation from five bilinear taps: the corners' weights are small enough to drop.
float4 sample_previous(float2 place) {
    float2 center = floor(place - 0.5) + 0.5, t = place - center;
    float2 before = t * (t * (1 - 0.5 * t) - 0.5), after = t * t * (0.5 * t - 0.5);
    float2 middle = 1 - before - after, inner = center + t * (0.5 + t * (2 - 1.5 * t)) / middle;
    float3 taps[5] = {
        float3(inner, middle.x * middle.y),
        float3(center.x - 1, inner.y, before.x * middle.y), float3(center.x + 2, inner.y, after.x * middle.y),
        float3(inner.x, center.y - 1, middle.x * before.y), float3(inner.x, center.y + 2, middle.x * after.y),
    };
    float4 sum = 0;
    float total = 0;
    [unroll] for (uint i = 0; i < 5; i++) {
        sum += taps[i].z * previous.SampleLevel(sampler_linear_clamp, taps[i].xy / view.size, 0);
        total += taps[i].z;
    }
    return max(sum / total, 0);
}

// This frame's samples around a pixel.
struct Samples {
    // Weighted by the filter, with the weight in alpha. A frame's weight is 1 on average.
    float4 sum;
    // Bounds for history, in YCoCg.
    float3 low, high;
    // That of the nearest surface, so that an edge moves with its object.
    float2 motion;
};

Samples samples_around(int2 pixel) {
    Samples samples = { (float4)0, (float3)FAR_AWAY, (float3)-FAR_AWAY, (float2)0 };
    float3 mean = 0, values[9];
    float nearest = 2 * FAR_AWAY;
    [unroll] for (int i = 0; i < 9; i++) {
        int2 offset = int2(i % 3, i / 3) - 1;
        uint2 other = clamp_to_image(pixel + offset);
        float3 color = source[other].rgb, ycocg = to_ycocg(color);
        float2 from_center = (offset + view.jitter) / constants.deviation;
        float weight = exp(-dot(from_center, from_center) / 2) / (TWO_PI * square(constants.deviation));
        samples.sum += weight * float4(color, 1);
        samples.low = min(samples.low, ycocg);
        samples.high = max(samples.high, ycocg);
        mean += ycocg / 9;
        values[i] = ycocg;
        float4 track = tracks[other];
        if (track_length(track) < nearest) {
            nearest = track_length(track);
            samples.motion = track_motion(track);
        }
    }
    float unit = max(max_component(samples.high - samples.low), FAINTEST);
    float3 variance = 0;
    [unroll] for (int j = 0; j < 9; j++) variance += square((values[j] - mean) / unit) / 9;
    float3 reach = CLIP_DEVIATIONS * unit * sqrt(variance);
    float3 now = to_ycocg(samples.sum.rgb / samples.sum.a);
    samples.low = min(max(samples.low, mean - reach), now);
    samples.high = max(min(samples.high, mean + reach), now);
    return samples;
}

[numthreads(16, 8, 1)]
void main(uint2 pixel : SV_DispatchThreadID) {
    if (any(pixel >= view.size)) return;
    Samples samples = samples_around(pixel);
    float4 past = previous[pixel];
    bool is_restless = changes[0].unrest > 0;
    if (constants.samples_lens) {
        // Frames from different points of the lens are meant to differ, so none is clipped to another.
        if (is_restless) past.a = min(past.a, MOVING_HISTORY);
    } else if (constants.camera_moved || is_restless) {
        float2 place = pixel + 0.5 + samples.motion;
        past = all(place > 0) && all(place < view.size) ? sample_previous(place) : 0;
        float3 before = to_ycocg(past.rgb), clipped = clamp(before, samples.low, samples.high);
        // History that lay far outside the bounds showed something else, and counts for less even once clipped.
        float outside = max_component(abs(before - clipped)) / max(max_component(samples.high - samples.low), FAINTEST);
        past = float4(max(from_ycocg(clipped), 0), min(past.a, MOVING_HISTORY) / (1 + CLIPPED_PENALTY * outside));
    }
    past.a = min(past.a, constants.still_history);
    if (!is_finite(past.rgb)) past = 0;
    float weight = past.a + samples.sum.a;
    float3 color = (past.rgb * past.a + samples.sum.rgb) / weight;
    history[pixel] = float4(color, weight);
    target[pixel] = float4(color, 1);
}
