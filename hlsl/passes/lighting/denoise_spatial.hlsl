// One step of an edge-avoiding à-trous filter (Dammertz et al. 2010), which blurs only what the variance cannot tell
// from noise. Two pixels give each other the same weight, so a rare bright sample is spread out and not lost.
#include "gpu/Denoising.hlsl"
#include "passes/lighting/lib/gradient.hlsl"
#include "passes/lighting/lib/history.hlsl"
#include "passes/lighting/lib/tap_guide.hlsl"

ConstantBuffer<Denoising> constants;
Texture2D<uint2> source, tap_guides;
Texture2D<float2> slants;
Texture2D<float4> tracks;
// With IS_FIRST, this frame's `history` is copied here for the next.
RWStructuredBuffer<uint> kept_history;
#if IS_LAST
// The mean, then its standard deviation, which is negative where the signal is absent.
RWTexture2D<float4> target;
#else
RWTexture2D<uint2> target;
#endif

// The weight of a tap one step away along one axis.
static const float SIDE_WEIGHT = 0.8;
// Noise below this share of the mean is left alone.
static const float INVISIBLE_NOISE = 0.002;
// How far a tap may lie off the pixel's plane, in pixel widths: at no distance, and for each pixel of distance.
static const float2 PLANE_TOLERANCE = float2(0.5, 0.25);
// The angle between normals, in radians, over which diffuse light is taken to be the same, once the gradient has
// brought it to one normal.
static const float DIFFUSE_ANGLE = 0.15;
// That angle for reflections lies between these. It follows their lobe's width.
static const float2 SPECULAR_ANGLES = float2(0.03, 0.15);
// Those angles, and a reflection's blur, are doubled for a pixel with this many samples.
static const float SLACK_AGE = 6;
// So is the difference that is taken for noise, with this many.
static const float TOLERANT_AGE = 2;
// Reflections whose roughnesses differ by this are told apart.
static const float ROUGHNESS_TOLERANCE = 0.1;
// With this weight on the smaller of two numbers, their sum is within 9% of the root of their squares.
static const float SECOND_DEVIATION = 0.41;
// From the bytes of a `TapGuide`'s normal to its length.
static const float NORMAL_STEP = 2.0 / 255;

// What is needed to weigh a pixel's taps. Each `per_` factor turns a difference, or its square, into an exponent.
struct Filter {
    TapGuide here;
    // How the nearness of the pixel's plane changes with each pixel.
    float2 slant;
    float per_nearness, per_angle, per_step, per_variance;
};

Filter filter_at(uint2 pixel, Moments moments) {
    Filter filter;
    filter.here = unpack_tap_guide(tap_guides[pixel]);
    float path_length = track_length(tracks[pixel]), width = pixel_width_at(path_length);
    float unit = nearness_per_width(filter.here.nearness, path_length), step = constants.step;
    float2 slant = slants[pixel];
    filter.slant = unit * slant;
    float thickness = PLANE_TOLERANCE.x + PLANE_TOLERANCE.y * step + track_rounding(tracks[pixel]) / width;
    // Seen at a slant, a step off the plane is a longer one along the ray.
    filter.per_nearness = rsqrt(1 + dot(slant, slant)) / (unit * thickness);
    // With few samples, noise is worse than blur.
    float slack = 1 + SLACK_AGE / max(moments.age, 2);
    filter.per_variance = 1 / (3 * constants.tolerance * (1 + TOLERANT_AGE / max(moments.age, 1)) + FAINTEST);
    float angle = DIFFUSE_ANGLE;
    filter.per_step = 0;
    if (SPECULAR) {
        float alpha = square(filter.here.finish.a / 255);
        angle = clamp(alpha, SPECULAR_ANGLES.x, SPECULAR_ANGLES.y);
        // The lobe's own blur, in pixels.
        float blur = alpha * moments.distance_share * path_length / width;
        filter.per_step = square(step / (slack * (0.5 + blur)));
    }
    filter.per_angle = square(NORMAL_STEP / (angle * slack));
    return filter;
}

float surface_exponent(Filter filter, TapGuide there, int2 offset) {
    float4 change = there.finish - filter.here.finish;
    float off_plane = there.nearness - filter.here.nearness - dot(filter.slant, float2(offset));
    float exponent = square(off_plane * filter.per_nearness) + length_squared(change.xyz) * filter.per_angle;
    if (SPECULAR) exponent += filter.per_step + square(change.a / (255 * ROUGHNESS_TOLERANCE));
    return exponent;
}

static const uint TAP_COUNT = 8;
static const int2 TAPS[TAP_COUNT] = {
    int2(-1, -1), int2(0, -1), int2(1, -1), int2(-1, 0), int2(1, 0), int2(-1, 1), int2(0, 1), int2(1, 1)
};

int2 tap_offset(uint tap) { return TAPS[tap] * int(constants.step); }

// A load outside the image gives zeros, which are no estimate. No radiance is squared, since that may not fit a float.
float4 filtered(int2 pixel, float4 center, Moments moments) {
    Filter filter = filter_at(pixel, moments);
    float3 gradient = NORMAL_STEP * light_gradient_at(pixel);
    float total = 1, squared_weights = 1, noisiest = center.a;
    float4 sum = center;
    [unroll] for (uint i = 0; i < TAP_COUNT; i++) {
        uint2 packed = source[pixel + tap_offset(i)];
        TapGuide there = unpack_tap_guide(tap_guides[pixel + tap_offset(i)]);
        float4 tap = unpack_magnitudes(packed);
        tap.rgb *= tilt_factor(gradient, filter.here.finish.xyz - there.finish.xyz);
        // About the deviation of the difference.
        float noise = max(tap.a, center.a) + SECOND_DEVIATION * min(tap.a, center.a) + FAINTEST;
        float exponent = length_squared((tap.rgb - center.rgb) / noise) * filter.per_variance;
        exponent += surface_exponent(filter, there, tap_offset(i));
        float weight = (all(TAPS[i] != 0) ? square(SIDE_WEIGHT) : SIDE_WEIGHT) * exp(-exponent);
        if (!is_estimate(packed) || !(weight > 0)) weight = 0;
        sum += weight * tap;
        total += weight;
        squared_weights += square(weight);
        noisiest = max(noisiest, weight * tap.a);
    }
    // The first is the deviation if the taps are equally noisy, and the second if one of them outweighs the rest.
    return float4(sum.rgb, max(sum.a * sqrt(squared_weights) / total, noisiest)) / total;
}

[numthreads(16, 8, 1)]
void main(uint2 pixel : SV_DispatchThreadID) {
    if (any(pixel >= view.size)) return;
    uint3 own_history = load_history(pixel);
#if IS_FIRST
    store_history(kept_history, pixel, own_history);
#endif
    bool exists = is_estimate(source[pixel]);
    float4 center = exists ? unpack_magnitudes(source[pixel]) : float4(0, 0, 0, -1);
    Moments moments = unpack_moments(own_history);
    // An exact sample has no history.
    if (moments.age > 0 && center.a >= INVISIBLE_NOISE * average(center.rgb)) center = filtered(pixel, center, moments);
#if IS_LAST
    target[pixel] = center;
#else
    target[pixel] = exists ? pack_estimate(center) : NO_ESTIMATE;
#endif
}
