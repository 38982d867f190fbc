// One step of an edge-avoiding à-trous filter (Dammertz et al. 2010), which blurs only what the variance cannot tell
// from noise. Two pixels give each other the same weight, so a rare bright sample is spread out and not lost.
#include "gpu/Denoising.hlsl"
#include "lib/layer/guide.hlsl"
#include "lib/layer/signal.hlsl"

ConstantBuffer<Denoising> constants;
// A mean, then its standard deviation, which is negative where the signal is absent.
Texture2D<float4> source;
RWTexture2D<float4> target;
Texture2D<uint4> guides;
Texture2D<float4> tracks;
Texture2D<float2> ages;

// The weight of a tap one step away along one axis.
static const float SIDE_WEIGHT = 0.7;
// Noise below this share of the mean is left alone.
static const float INVISIBLE_NOISE = 0.002;
// How far a tap may lie off the pixel's plane, in pixel widths: at no distance, and for each pixel of distance.
static const float2 PLANE_TOLERANCE = float2(0.5, 0.25);
// The angle between normals, in radians, over which diffuse light is taken to be the same.
static const float DIFFUSE_ANGLE = 0.15;
// That angle, and a reflection's blur, are doubled for a pixel with this many frames.
static const float SLACK_AGE = 6;

// What is needed to weigh a pixel's taps. Each `per_` factor turns a squared difference into an exponent.
struct Filter {
    Guide here;
    // The normal, over the distance that a tap may lie off the plane.
    float3 plane;
    float per_angle, per_step;
};

Filter filter_at(uint2 pixel) {
    Filter filter;
    filter.here = unpack_guide(guides[pixel]);
    float2 age = ages[pixel];
    float width = pixel_width_at(track_length(tracks[pixel]));
    float thickness = width * (PLANE_TOLERANCE.x + PLANE_TOLERANCE.y * constants.step) + track_rounding(tracks[pixel]);
    filter.plane = filter.here.normal / thickness;
    // With few frames, noise is worse than blur.
    float slack = 1 + SLACK_AGE / max(age.x, 2);
    float angle = DIFFUSE_ANGLE;
    filter.per_step = 0;
    if (SPECULAR) {
        float alpha = square(filter.here.roughness);
        angle = clamp(alpha, 0.03, DIFFUSE_ANGLE);
        // The lobe's own blur, in pixels.
        float blur = alpha * age.y * track_length(tracks[pixel]) / width;
        filter.per_step = square(constants.step / (slack * (0.5 + blur)));
    }
    filter.per_angle = 1 / square(angle * slack);
    return filter;
}

float surface_exponent(Filter filter, Guide there) {
    float exponent = square(dot(there.offset - filter.here.offset, filter.plane));
    exponent += length_squared(there.normal - filter.here.normal) * filter.per_angle;
    if (SPECULAR) exponent += filter.per_step + square(10 * (there.roughness - filter.here.roughness));
    return exponent;
}

int2 tap_offset(int index) { return int2(index % 3, index / 3) - 1; }

float4 filtered(int2 pixel) {
    Filter filter = filter_at(pixel);
    float4 taps[9];
    float unit = FAINTEST;
    [unroll] for (int j = 0; j < 9; j++) {
        taps[j] = source[clamp_to_image(pixel + tap_offset(j) * int(constants.step))];
        unit = max(unit, taps[j].a);
    }
    float4 center = taps[4];
    float center_variance = square(center.a / unit);
    float4 sum = float4(center.rgb, center_variance);
    float total = 1;
    [unroll] for (int i = 0; i < 9; i++) {
        if (i == 4) continue;
        int2 offset = tap_offset(i), other = pixel + offset * int(constants.step);
        float4 tap = taps[i];
        float variance = square(tap.a / unit), noise = constants.tolerance * (variance + center_variance) + FAINTEST;
        float exponent = surface_exponent(filter, unpack_guide(guides[clamp_to_image(other)]));
        exponent += average(square((tap.rgb - center.rgb) / unit)) / noise;
        float weight = (all(offset != 0) ? square(SIDE_WEIGHT) : SIDE_WEIGHT) * exp(-exponent);
        if (tap.a < 0 || !is_in_image(other) || !(weight > 0)) continue;
        sum += float4(weight * tap.rgb, square(weight) * variance);
        total += weight;
    }
    return float4(sum.rgb, unit * sqrt(sum.a)) / total;
}

[numthreads(16, 16, 1)]
void main(uint2 pixel : SV_DispatchThreadID) {
    if (any(pixel >= view.size)) return;
    float4 center = source[pixel];
    float brightness = average(center.rgb);
    bool is_done = center.a < 0 || center.a < INVISIBLE_NOISE * brightness;
    if (!is_done) center = filtered(pixel);
    target[pixel] = center;
}
