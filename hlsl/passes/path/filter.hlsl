// Where in and around its pixel a sample falls.
#pragma once
#include "lib/sampling.hlsl"

// For x and then for y: the edges of equally likely pieces of the filter, each with the weight of the piece after it.
StructuredBuffer<float2> filter_table;

struct FilterSample {
    // From the pixel's centre.
    float2 offset;
    float weight;
};

// How many pieces each axis has: a power of two.
uint filter_pieces() {
    uint entries, stride;
    filter_table.GetDimensions(entries, stride);
    return entries / 2 - 1;
}

uint first_edge(uint axis) { return axis * (filter_pieces() + 1); }

FilterSample sample_filter(float2 u) {
    FilterSample result = { float2(0, 0), 1 };
    [unroll] for (uint axis = 0; axis < 2; axis++) {
        float place = u[axis] * filter_pieces();
        uint piece = first_edge(axis) + uint(place);
        result.offset[axis] = lerp(filter_table[piece].x, filter_table[piece + 1].x, frac(place));
        result.weight *= filter_table[piece].y;
    }
    return result;
}

// The filter that `sample_filter` stands for, along one axis and within its radius. Its integral is 1.
float filter_value(uint axis, float offset) {
    uint piece = first_edge(axis);
    for (uint step = filter_pieces() / 2; step > 0; step /= 2) {
        if (filter_table[piece + step].x <= offset) piece += step;
    }
    return filter_table[piece].y / (filter_pieces() * (filter_table[piece + 1].x - filter_table[piece].x));
}

struct FilteredPixel {
    uint2 pixel;
    // 0 if no pixel's filter reaches the point.
    float weight;
};

// Picks one of the pixels whose filters cover a point of the image, in proportion to their values there.
FilteredPixel sample_pixel_around(float2 film, uint2 size, float2 u) {
    FilteredPixel result = { uint2(0, 0), 1 };
    [unroll] for (uint axis = 0; axis < 2; axis++) {
        float radius = filter_table[first_edge(axis) + filter_pieces()].x, place = film[axis] - 0.5;
        float total = 0, side = 0, last = min(floor(place + radius), size[axis] - 1.0), left = u[axis];
        for (float pixel = max(ceil(place - radius), 0); pixel <= last; pixel++) {
            float value = filter_value(axis, place - pixel);
            total += abs(value);
            if (!choose(left, abs(value) / total)) continue;
            result.pixel[axis] = uint(pixel);
            side = sign(value);
        }
        result.weight *= side * total;
    }
    return result;
}
