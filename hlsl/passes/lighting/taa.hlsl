// Temporal anti-aliasing. Jittered samples are weighed by the film's filter and averaged in linear radiance, as the
// path tracer's are. History is clipped to this frame's neighbourhood (Salvi 2016) only while something moves.
//
// When upscaling, `source` and `view` are smaller than `target`, and the filter is as wide as the target's pixels. Most
// frames then have no sample near a given pixel, and add little to it (Yang, Liu and Salvi 2020).
#include "gpu/Changes.hlsl"
#include "gpu/FilterShapes.hlsl"
#include "gpu/Taa.hlsl"
#include "lib/image.hlsl"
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

// How many frames of history are kept while something moves.
static const float MOVING_FRAMES = 8;
// A still pixel with this weight has samples enough for a filter with corners.
static const float MANY_FRAMES = 4;
// From then on its weight grows by only this share of each frame's, so that the noisier light of the first ones fades.
static const float STILL_GROWTH = 0.2;
// How many standard deviations history may lie from the neighbourhood's mean, and how much less it counts for lying
// outside. When upscaling it holds detail that one frame's samples miss, so it is trusted more.
static const float CLIP_DEVIATIONS = IS_UPSCALING ? 1.75 : 1.25;
static const float CLIPPED_PENALTY = IS_UPSCALING ? 2 : 8;
// When upscaling, a pixel with less weight than this has the rest filled in from a blur of this frame's samples. The
// blur's standard deviation is in the source's pixels.
static const float LEAST_WEIGHT = 0.6;
static const float FILL_DEVIATION = 0.45;
// While something moves, the filter is at least this wide in the source's pixels. A narrower one leaves dotted edges.
static const float LEAST_MOVING_DEVIATION = 0.3;

uint2 target_size() { return IS_UPSCALING ? size_of(target) : view.size; }

// The source's pixels for each of the target's, along each side.
float2 source_scale() { return IS_UPSCALING ? float2(view.size) / target_size() : 1; }

float gaussian(float2 offset, float deviation) {
    float2 deviations = offset / deviation;
    return exp(-dot(deviations, deviations) / 2) / (TWO_PI * square(deviation));
}

// The film's filter at `offset` pixels from its centre. With few samples it is a Gaussian of this deviation, which is smoother.
float filter_weight(float2 offset, float deviation, bool has_many_samples) {
    // A triangle keeps this much at its edge, so that no pixel is left with no weight.
    const float LEAST_SHARE = 1e-3;
    if (!has_many_samples || constants.shape == FILTER_GAUSSIAN) return gaussian(offset, deviation);
    float2 inside = 1 - abs(offset) / constants.radius;
    float2 weights = (constants.shape == FILTER_BOX ? 0.5 : max(inside, LEAST_SHARE)) / constants.radius;
    return all(inside >= 0) ? weights.x * weights.y : 0;
}

float3 to_ycocg(float3 c) { return float3(c.r + 2 * c.g + c.b, 2 * (c.r - c.b), 2 * c.g - c.r - c.b) / 4; }
float3 from_ycocg(float3 c) { return float3(c.x + c.y - c.z, c.x + c.z, c.x - c.y - c.z); }

// Catmull-Rom interpolation from five bilinear taps: the corners' weights are small enough to drop.
float4 sample_previous(float2 place) {
    float2 center = floor(place - 0.5) + 0.5, t = place - center;
    float2 before = -0.5 * t * square(1 - t), after = -0.5 * t * t * (1 - t);
    float2 middle = 1 - before - after, inner = center + t * (0.5 + t * (2 - 1.5 * t)) / middle;
    float3 taps[5] = {
        float3(inner, middle.x * middle.y),
        float3(center.x - 1, inner.y, before.x * middle.y), float3(center.x + 2, inner.y, after.x * middle.y),
        float3(inner.x, center.y - 1, middle.x * before.y), float3(inner.x, center.y + 2, middle.x * after.y),
    };
    float4 sum = 0;
    float total = 0;
    [unroll] for (uint i = 0; i < 5; i++) {
        sum += taps[i].z * previous.SampleLevel(sampler_linear_clamp, taps[i].xy / target_size(), 0);
        total += taps[i].z;
    }
    return max(sum / total, 0);
}

// This frame's samples around a pixel.
struct Samples {
    // Weighted by the filter, with the weight in alpha. A frame's weight is 1 on average, at full size.
    float4 sum;
    // The same with a filter that leaves no gaps.
    float4 fill;
    // Bounds for history, in YCoCg.
    float3 low, high;
    // That of the nearest surface, so that an edge moves with its object.
    float2 motion;
};

Samples samples_around(int2 target_pixel, float deviation, bool has_many_samples) {
    // The source's pixel whose sample is nearest, and the way from the target pixel's centre to that sample.
    int2 pixel = target_pixel;
    float2 nearest_offset = view.jitter;
    if (IS_UPSCALING) {
        float2 center = (target_pixel + 0.5) * source_scale();
        pixel = floor(center - view.jitter);
        nearest_offset = pixel + 0.5 + view.jitter - center;
    }
    Samples samples = { (float4)0, (float4)0, (float3)FAR_AWAY, (float3)-FAR_AWAY, (float2)0 };
    float3 mean = 0, values[9];
    float4 nearest = tracks[clamp_to_image(pixel)];
    [unroll] for (int i = 0; i < 9; i++) {
        int2 offset = int2(i % 3, i / 3) - 1;
        uint2 other = clamp_to_image(pixel + offset);
        float3 color = source[other].rgb, ycocg = to_ycocg(color);
        samples.sum += filter_weight((offset + nearest_offset) / source_scale(), deviation, has_many_samples) * float4(color, 1);
        if (IS_UPSCALING) samples.fill += gaussian(offset + nearest_offset, FILL_DEVIATION) * float4(color, 1);
        samples.low = min(samples.low, ycocg);
        samples.high = max(samples.high, ycocg);
        mean += ycocg / 9;
        values[i] = ycocg;
        if (is_nearer(tracks[other], nearest)) nearest = tracks[other];
    }
    samples.motion = track_motion(nearest) / source_scale();
    float unit = max(max_component(samples.high - samples.low), FAINTEST);
    float3 variance = 0;
    [unroll] for (int j = 0; j < 9; j++) variance += square((values[j] - mean) / unit) / 9;
    float3 reach = CLIP_DEVIATIONS * unit * sqrt(variance);
    float4 present = IS_UPSCALING ? samples.fill : samples.sum;
    float3 now = to_ycocg(present.rgb / present.a);
    samples.low = min(max(samples.low, mean - reach), now);
    samples.high = max(min(samples.high, mean + reach), now);
    return samples;
}

[numthreads(16, 8, 1)]
void main(uint2 pixel : SV_DispatchThreadID) {
    if (any(pixel >= target_size())) return;
    bool is_restless = changes[0].unrest > 0, is_moving = constants.camera_moved || is_restless;
    float deviation = constants.deviation, moving_history = MOVING_FRAMES * source_scale().x * source_scale().y;
    if (IS_UPSCALING && is_moving) deviation = max(deviation, LEAST_MOVING_DEVIATION / source_scale().y);
    float4 past = previous[pixel];
    Samples samples = samples_around(pixel, deviation, !is_moving && past.a >= MANY_FRAMES);
    if (constants.samples_lens) {
        // Frames from different points of the lens are meant to differ, so none is clipped to another.
        if (is_restless) past.a = min(past.a, moving_history);
    } else if (is_moving) {
        float2 place = pixel + 0.5 + samples.motion;
        past = all(place > 0) && all(place < target_size()) ? sample_previous(place) : 0;
        float3 before = to_ycocg(past.rgb), clipped = clamp(before, samples.low, samples.high);
        // History that lay far outside the bounds showed something else, and counts for less even once clipped.
        float outside = max_component(abs(before - clipped)) / max(max_component(samples.high - samples.low), FAINTEST);
        past = float4(max(from_ycocg(clipped), 0), min(past.a, moving_history) / (1 + CLIPPED_PENALTY * outside));
    }
    past.a = min(past.a, constants.still_history);
    if (!is_finite(past.rgb)) past = 0;
    float weight = past.a + samples.sum.a;
    float4 total = float4(past.rgb * past.a + samples.sum.rgb, weight);
    if (IS_UPSCALING) total += max(LEAST_WEIGHT - weight, 0) * samples.fill / samples.fill.a;
    float3 color = total.rgb / total.a;
    if (!is_moving && !constants.samples_lens && past.a >= MANY_FRAMES) {
        weight = past.a + min(STILL_GROWTH / (source_scale().x * source_scale().y), 1) * samples.sum.a;
    }
    history[pixel] = float4(color, weight);
    target[pixel] = float4(color, 1);
}
