// Where in and around its pixel a sample falls.
#pragma once

// For x and then for y: the edges of equally likely pieces of the filter, each with the weight of the piece after it.
StructuredBuffer<float2> filter_table;

struct FilterSample {
    // From the pixel's centre.
    float2 offset;
    float weight;
};

FilterSample sample_filter(float2 u) {
    uint entries, stride;
    filter_table.GetDimensions(entries, stride);
    FilterSample result = { float2(0, 0), 1 };
    [unroll] for (uint axis = 0; axis < 2; axis++) {
        float place = u[axis] * (entries / 2 - 1);
        uint piece = axis * entries / 2 + uint(place);
        result.offset[axis] = lerp(filter_table[piece].x, filter_table[piece + 1].x, frac(place));
        result.weight *= filter_table[piece].y;
    }
    return result;
}
