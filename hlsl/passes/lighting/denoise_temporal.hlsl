// Adds a signal to its own history, and estimates the variance of the mean (Schied et al. 2017). Values are never
// clamped, and the filtered result is never fed back, so that history stays an unbiased mean.
#include "gpu/Changes.hlsl"
#include "gpu/Denoising.hlsl"
#include "lib/layer/guide.hlsl"
#include "lib/layer/signal.hlsl"

ConstantBuffer<Denoising> constants;
StructuredBuffer<Changes> changes;
Texture2D<float4> signal;
Texture2D<uint4> guides, previous_guides;
Texture2D<float4> tracks;
// The mean, then the root of the mean square of its channels.
Texture2D<float4> previous_means;
RWTexture2D<float4> means;
// The number of frames in the mean, then the mean of the signal's distance share.
Texture2D<float2> previous_ages;
RWTexture2D<float2> ages;
// The mean, then its standard deviation, which is negative where the signal is absent.
RWTexture2D<float4> estimate;

// How alike two frames' normals and roughnesses must be for one surface.
static const float SAME_COSINE = 0.8;
static const float SAME_ROUGHNESS = 0.15;
// With fewer frames than this, the variance is taken from the neighbours.
static const float YOUNG = 4;
// An object that moves keeps meeting new light.
static const float MOVING_OBJECT_HISTORY = 8;
// Reflections change with the view. They keep the frames in which it turned by this share of the lobe's width, and
// these many besides: more for a mirror, whose image can be followed, than for a rough surface.
static const float LOBE_SHARE = 0.15;
static const float2 LEAST_REFLECTION_HISTORY = float2(10, 3);

// The signal's moments around a pixel.
struct Neighborhood {
    float4 mean;
    float root_mean_square, count;

    // The mean without the centre, whose value is given.
    float3 mean_around(float3 center) { return count > 1 ? (mean.rgb * count - center) / (count - 1) : center; }
};

Neighborhood neighborhood(int2 pixel) {
    Neighborhood n = (Neighborhood)0;
    float3 values[9];
    [unroll] for (int i = 0; i < 9; i++) {
        float4 value = signal[clamp_to_image(pixel + int2(i % 3, i / 3) - 1)];
        if (value.a < 0) value = 0;
        else n.count++;
        n.mean += value;
        values[i] = value.rgb;
    }
    float unit = max(max_component(n.mean.rgb), FAINTEST), squares = 0;
    [unroll] for (int j = 0; j < 9; j++) squares += average(square(values[j] / unit));
    n.mean /= max(n.count, 1);
    n.root_mean_square = unit * sqrt(squares / max(n.count, 1));
    return n;
}

// From a mean and a root mean square, averaged over the channels.
float variance_of(float4 moments) { return max(square(moments.a) - average(square(moments.rgb)), 0); }

struct History {
    float4 mean;
    float2 age;
    float weight;

    // Adds a pixel of the last frame, if it showed the same surface to within `tolerance`.
    void add(int2 pixel, float share, Guide here, float tolerance) {
        if (!is_in_image(pixel)) return;
        Guide there = unpack_guide(previous_guides[pixel]);
        float2 its_age = previous_ages[pixel];
        float3 apart = there.offset - here.offset - (view.position - view.previous_position);
        float off_plane = abs(dot(apart, here.normal));
        bool is_same = there.exists && its_age.x > 0 && off_plane < tolerance
            && dot(there.normal, here.normal) > SAME_COSINE
            && (!SPECULAR || abs(there.roughness - here.roughness) < SAME_ROUGHNESS);
        if (!is_same) return;
        mean += share * previous_means[pixel];
        age += share * its_age;
        weight += share;
    }
};

History history_at(float2 place, Guide here, float tolerance, bool is_moving) {
    History history = (History)0;
    int2 first = int2(floor(place));
    float2 along = place - first;
    [unroll] for (int corner = 0; corner < 4; corner++) {
        int2 offset = int2(corner & 1, corner >> 1);
        float2 shares = select(offset == 1, along, 1 - along);
        if (shares.x * shares.y > 1e-3) history.add(first + offset, shares.x * shares.y, here, tolerance);
    }
    float coverage = history.weight;
    // At an edge, jitter shows now one surface and now the other. The pixels around have seen this one.
    if (coverage < 0.02) {
        for (int i = 0; i < 9; i++) history.add(int2(round(place)) + int2(i % 3, i / 3) - 1, 1, here, 1.5 * tolerance);
    }
    if (history.weight > 0) {
        history.mean /= history.weight;
        history.age /= history.weight;
    }
    // History from beside the true place must fade, or a slow edge would drag it along.
    if (is_moving) history.age.x *= max(coverage, 0.25);
    return history;
}

// What a reflection's motion adds to its surface's.
float2 reflection_parallax(uint2 pixel, Guide here, float path_length, float distance_share) {
    float behind = path_length * distance_share / max(1 - distance_share, 1e-3);
    behind = image_distance(behind, guide_curvature(guides, pixel, pixel_width_at(path_length)));
    // The rougher the surface, the less its lobe follows the mirror direction.
    float following = square(1 - square(here.roughness));
    return following * (camera_motion(pixel, path_length + behind) - camera_motion(pixel, path_length));
}

float reflection_history(Guide here, float path_length) {
    float turn = distance(view.position, view.previous_position) / path_length;
    float least = lerp(LEAST_REFLECTION_HISTORY.x, LEAST_REFLECTION_HISTORY.y, saturate(2 * here.roughness));
    return least + (LOBE_SHARE * square(here.roughness) + 1e-3) / max(turn, 1e-6);
}

// The share of its age that history keeps. It falls when the pixel and its neighbours all stray from the mean, the same
// way and by more than its noise. So neither an edge nor one bright sample is taken for a change.
float trust(History history, float3 value, float3 nearby) {
    float3 mean = history.mean.rgb;
    float3 agreed = clamp(mean, min(value, nearby), max(value, nearby));
    float variance = variance_of(history.mean) + average(square(0.05 * mean));
    float excess = sqrt(average(square(agreed - mean))) - 0.7 * sqrt(variance);
    return excess > 0 ? variance / (variance + 4 * square(excess)) : 1;
}

[numthreads(16, 8, 1)]
void main(uint2 pixel : SV_DispatchThreadID) {
    if (any(pixel >= view.size)) return;
    float4 value = signal[pixel];
    if (value.a == ABSENT) {
        ages[pixel] = 0;
        estimate[pixel] = float4(0, 0, 0, -1);
        return;
    }
    Guide here = unpack_guide(guides[pixel]);
    Neighborhood now = neighborhood(pixel);
    float path_length = track_length(tracks[pixel]), width = pixel_width_at(path_length);
    float2 motion = track_motion(tracks[pixel]);
    float tolerance = 1.5 * width + track_rounding(tracks[pixel]), limit = changes[0].pixel_history;
    bool is_restless = changes[0].unrest > 0;
    if (is_restless) {
        // Motion is known only across the image. An object may have moved as far again towards the camera.
        float own_motion = length(motion - camera_motion(pixel, path_length));
        tolerance += 2 * width * own_motion + 0.01 * path_length;
        if (own_motion > 0.25) limit = min(limit, MOVING_OBJECT_HISTORY);
    }
    if (constants.camera_moved) {
        limit = min(limit, constants.moving_history);
        if (SPECULAR) {
            limit = min(limit, reflection_history(here, path_length));
            float2 parallax = reflection_parallax(pixel, here, path_length, now.mean.a);
            motion += parallax;
            tolerance += 0.1 * width * length(parallax);
        }
    }
    History history = history_at(pixel + motion, here, tolerance, length(motion) > 0.01);
    float unit = max(max(history.mean.a, now.root_mean_square), FAINTEST);
    history.mean /= unit;
    value.rgb /= unit;
    now.mean.rgb /= unit;
    now.root_mean_square /= unit;

    float age = min(history.age.x, limit - 1);
    if (is_restless && value.a != SKIPPED) age *= trust(history, value.rgb, now.mean_around(value.rgb));

    float weight = 1;
    if (value.a == SKIPPED) {
        value = now.mean;
        weight = age > 0 ? 0 : 0.5;
    }
    age += weight;
    float4 mean;
    mean.rgb = lerp(history.mean.rgb, value.rgb, weight / age);
    mean.a = safe_sqrt(lerp(square(history.mean.a), average(square(value.rgb)), weight / age));
    means[pixel] = unit * mean;
    ages[pixel] = float2(age, lerp(history.age.y, value.a, weight / age));

    float variance = variance_of(mean);
    if (age < YOUNG) variance = max(variance, variance_of(float4(now.mean.rgb, now.root_mean_square)));
    estimate[pixel] = unit * float4(mean.rgb, sqrt(variance / age));
}
