// Adds a signal to its own history, and estimates the variance of the mean (Schied et al. 2017). Values are never
// clamped, and the filtered result is never fed back, so that history stays an unbiased mean.
#include "gpu/Changes.hlsl"
#include "gpu/Denoising.hlsl"
#include "passes/lighting/lib/gradient.hlsl"
#include "passes/lighting/lib/history.hlsl"

ConstantBuffer<Denoising> constants;
StructuredBuffer<Changes> changes;
Texture2D<float4> signal;
Texture2D<uint4> guides, previous_guides;
Texture2D<float4> tracks;
RWStructuredBuffer<uint> new_history;
RWTexture2D<uint2> estimate;

// How alike two frames' normals and roughnesses must be for one surface.
static const float SAME_COSINE = 0.9;
static const float SAME_ROUGHNESS = 0.15;
// With fewer frames than this, the variance is taken from the neighbours.
static const float YOUNG = 4;
// An object that moves keeps meeting new light.
static const float MOVING_OBJECT_HISTORY = 8;
// Reflections change with the view. They keep the frames in which it turned by this share of the lobe's width, and
// these many besides: more for a mirror, whose image can be followed, than for a rough surface.
static const float LOBE_SHARE = 0.15;
static const float2 LEAST_REFLECTION_HISTORY = float2(10, 3);
// A pixel of the last frame showed the same surface if it lay within this many widths of its plane.
static const float SAME_PLANE = 1.5;
// Motion is known only across the image. While things move, they may also have come closer by this many times as much,
// and by this share of their distance.
static const float2 UNSEEN_MOTION = float2(2, 0.01);
// Pixels of motion beyond the camera's, above which an object counts as moving.
static const float LEAST_OWN_MOTION = 0.25;
// The widths that a reflection's place may be off its plane, for each pixel of its parallax.
static const float PARALLAX_TOLERANCE = 0.1;
// A pixel that has neither history nor a sample starts from its neighbours' mean, as this many samples.
static const float BORROWED_AGE = 0.25;
// A byte holds the distance share, so it follows at least this fast.
static const float LEAST_DISTANCE_STEP = 1.0 / 6;

// The root of the mean square of a colour's channels, at any magnitude.
float magnitude(float3 color) {
    float unit = max(max_component(abs(color)), FAINTEST);
    return unit * sqrt(average(square(color / unit)));
}

// The root of a weighted sum of two squares, at any magnitude.
float blend_deviations(float first, float first_weight, float second, float second_weight) {
    float unit = max(max(first, second), FAINTEST);
    return unit * sqrt(first_weight * square(first / unit) + second_weight * square(second / unit));
}

bool is_same_surface(Guide here, Guide there, float tolerance) {
    return there.exists && abs(dot(there.offset - here.offset, here.normal)) < tolerance
        && dot(there.normal, here.normal) > SAME_COSINE
        && (!SPECULAR || abs(there.roughness - here.roughness) < SAME_ROUGHNESS);
}

// This frame's samples around a pixel. Their `age` is their number.
Moments neighborhood(int2 pixel) {
    Moments n = (Moments)0;
    float4 values[9];
    [unroll] for (int i = 0; i < 9; i++) {
        values[i] = signal[clamp_to_image(pixel + int2(i % 3, i / 3) - 1)];
        if (values[i].a < 0) continue;
        n.mean += values[i].rgb;
        n.distance_share += saturate(values[i].a);
        n.age++;
    }
    float unit = max(max_component(n.mean), FAINTEST), count = max(n.age, 1), squares = 0;
    n.mean /= count;
    n.distance_share /= count;
    [unroll] for (int j = 0; j < 9; j++) {
        if (values[j].a >= 0) squares += average(square((values[j].rgb - n.mean) / unit));
    }
    n.deviation = unit * sqrt(squares / count);
    return n;
}

// The mean of this frame's samples around a pixel, of which those on other surfaces count for little.
float3 borrowed_mean(int2 pixel) {
    const float STRANGER_WEIGHT = 1e-3;
    Guide here = unpack_guide(guides[pixel]);
    float tolerance = SAME_PLANE * pixel_width_at(track_length(tracks[pixel])) + track_rounding(tracks[pixel]);
    float4 sum = 0;
    for (int i = 0; i < 9; i++) {
        uint2 other = clamp_to_image(pixel + int2(i % 3, i / 3) - 1);
        if (signal[other].a < 0) continue;
        bool is_same = is_same_surface(here, unpack_guide(guides[other]), tolerance);
        sum += (is_same ? 1 : STRANGER_WEIGHT) * float4(signal[other].rgb, 1);
    }
    return sum.rgb / max(sum.a, STRANGER_WEIGHT);
}

// A weighted sum of the last frame's pixels that showed the same surface.
struct Reprojection {
    Guide here;
    float3 gradient;
    Moments sum;
    float weight;

    void add(int2 pixel, float share, float tolerance) {
        if (!is_in_image(pixel)) return;
        Guide there = unpack_guide(previous_guides[pixel]);
        Moments moments = unpack_moments(load_history(pixel));
        there.offset -= view.position - view.previous_position;
        if (moments.age == 0 || !is_same_surface(here, there, tolerance)) return;
        float factor = share * tilt_factor(gradient, here.normal - there.normal);
        sum.mean += factor * moments.mean;
        sum.deviation += factor * moments.deviation;
        sum.age += share * moments.age;
        sum.distance_share += share * moments.distance_share;
        weight += share;
    }
};

Moments history_at(uint2 pixel, float2 motion, Guide here, float tolerance) {
    // Taps with less weight are not loaded, and with less of it in all, the pixels around are asked.
    const float LEAST_SHARE = 1e-3, LEAST_COVERAGE = 0.02;
    // History from beside the true place keeps this share of its age, or a slow edge would drag it along.
    const float STRAY_RETENTION = 0.25;
    const float LEAST_MOTION = 0.01;
    Reprojection found = { here, light_gradient_at(pixel), (Moments)0, 0 };
    float2 place = pixel + motion;
    int2 first = int2(floor(place));
    float2 along = place - first;
    [unroll] for (int corner = 0; corner < 4; corner++) {
        int2 offset = int2(corner & 1, corner >> 1);
        float2 shares = select(offset == 1, along, 1 - along);
        if (shares.x * shares.y > LEAST_SHARE) found.add(first + offset, shares.x * shares.y, tolerance);
    }
    float coverage = found.weight;
    // At an edge, jitter shows now one surface and now the other. The pixels around have seen this one.
    if (coverage < LEAST_COVERAGE) {
        for (int i = 0; i < 9; i++) found.add(int2(round(place)) + int2(i % 3, i / 3) - 1, 1, SAME_PLANE * tolerance);
    }
    float scale = found.weight > 0 ? 1 / found.weight : 0;
    Moments sum = found.sum;
    Moments moments = { scale * sum.mean, scale * sum.deviation, scale * sum.age, scale * sum.distance_share };
    if (length(motion) > LEAST_MOTION) moments.age *= max(coverage, STRAY_RETENTION);
    return moments;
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
float trust(Moments past, float3 value, Moments nearby) {
    // A change is beyond noise by this share of the mean and this many deviations, and then counts this many times.
    const float LEAST_CHANGE = 0.05, NOISE_DEVIATIONS = 0.7, CHANGE_WEIGHT = 2;
    float3 around = nearby.age > 1 ? (nearby.mean * nearby.age - value) / (nearby.age - 1) : value;
    float3 agreed = clamp(past.mean, min(value, around), max(value, around));
    float noise = max(blend_deviations(past.deviation, 1, LEAST_CHANGE * magnitude(past.mean), 1), FAINTEST);
    float excess = min(magnitude(agreed - past.mean) / noise - NOISE_DEVIATIONS, 1 / EPSILON);
    return 1 / (1 + square(CHANGE_WEIGHT * max(excess, 0)));
}

// The pixel's history where it stood in the last frame, cut to the age that it may have.
Moments usable_history(uint2 pixel, float distance_share) {
    Guide here = unpack_guide(guides[pixel]);
    float path_length = track_length(tracks[pixel]), width = pixel_width_at(path_length);
    float2 motion = track_motion(tracks[pixel]);
    float tolerance = SAME_PLANE * width + track_rounding(tracks[pixel]), limit = changes[0].pixel_history;
    if (changes[0].unrest > 0) {
        float own_motion = length(motion - camera_motion(pixel, path_length));
        tolerance += dot(UNSEEN_MOTION, float2(width * own_motion, path_length));
        if (own_motion > LEAST_OWN_MOTION) limit = min(limit, MOVING_OBJECT_HISTORY);
        limit = max(limit / constants.frames_per_sample, 2);
    }
    if (constants.camera_moved) {
        limit = min(limit, constants.moving_history);
        if (SPECULAR) {
            limit = min(limit, max(reflection_history(here, path_length) / constants.frames_per_sample, 2));
            float2 parallax = reflection_parallax(pixel, here, path_length, distance_share);
            motion += parallax;
            tolerance += PARALLAX_TOLERANCE * width * length(parallax);
        }
    }
    Moments past = history_at(pixel, motion, here, tolerance);
    past.age = min(past.age, limit - 1);
    return past;
}

Moments with_sample(Moments past, float4 value) {
    float share = 1 / (past.age + 1);
    Moments next = {
        lerp(past.mean, value.rgb, share),
        blend_deviations(past.deviation, 1 - share, magnitude(value.rgb - past.mean), share * (1 - share)),
        past.age + 1,
        lerp(past.distance_share, value.a, max(share, LEAST_DISTANCE_STEP))
    };
    return next;
}

[numthreads(16, 8, 1)]
void main(uint2 pixel : SV_DispatchThreadID) {
    if (any(pixel >= view.size)) return;
    float4 value = signal[pixel];
    if (value.a == ABSENT || value.a == EXACT) {
        store_history(new_history, pixel, 0);
        estimate[pixel] = value.a == EXACT ? pack_estimate(float4(value.rgb, 0)) : NO_ESTIMATE;
        return;
    }
    bool is_restless = changes[0].unrest > 0, needs_nearby = is_restless || (SPECULAR && constants.camera_moved);
    Moments nearby = (Moments)0;
    if (needs_nearby) nearby = neighborhood(pixel);
    Moments moments = usable_history(pixel, nearby.distance_share);
    if (is_restless && value.a != SKIPPED) moments.age *= trust(moments, value.rgb, nearby);
    if (!needs_nearby && moments.age < YOUNG) nearby = neighborhood(pixel);

    if (value.a != SKIPPED) {
        moments = with_sample(moments, value);
    } else if (moments.age < BORROWED_AGE) {
        moments = nearby;
        moments.mean = borrowed_mean(pixel);
        moments.age = BORROWED_AGE;
    }
    store_history(new_history, pixel, pack_moments(moments));
    float deviation = moments.age < YOUNG ? max(moments.deviation, nearby.deviation) : moments.deviation;
    estimate[pixel] = pack_estimate(float4(moments.mean, deviation * rsqrt(moments.age)));
}
