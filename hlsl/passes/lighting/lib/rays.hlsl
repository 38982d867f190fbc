// Which pixels trace rays in this frame, and which of a point's lobes each ray serves.
#pragma once
#include "gpu/RayGrid.hlsl"
#include "lib/layer.hlsl"
#include "passes/lighting/lib/noise.hlsl"

ConstantBuffer<RayGrid> ray_grid;

// A specular lobe at least this wide, seen from at least this cosine, is sampled well enough by diffuse rays.
static const float LEAST_SHARED_ALPHA = 0.25;
static const float LEAST_SHARED_COSINE = 0.25;

// The pixel that traces among the `stride` of a row that make up this place of the grid. Each takes its turn, and
// the rows are staggered, so that any 3x3 pixels hold a sample.
uint2 tracing_pixel(uint2 place) {
    uint turn = view.frame + (place.y & 1) * (ray_grid.stride / 2);
    return uint2(place.x * ray_grid.stride + turn % ray_grid.stride, place.y);
}

uint2 place_of_pixel(uint2 pixel) { return uint2(pixel.x / ray_grid.stride, pixel.y); }
bool traces_in_this_frame(uint2 pixel) { return tracing_pixel(place_of_pixel(pixel)).x == pixel.x; }

// Counts a pixel's rays from frame to frame.
uint ray_number(uint ray) { return view.frame / ray_grid.stride * ray_grid.rays + ray; }

// Where the result of a place's ray is kept.
uint ray_index(uint2 place, uint ray) { return (place.y * ray_grid.rays + ray) * ray_grid.columns + place.x; }

// Whether the point's diffuse rays bring its specular light too, so that it traces no others.
bool shares_rays(ShadingPoint p) {
    Appearance a = p.appearance;
    bool is_plain = a.transmission == 0 && a.translucency == 0 && a.clearcoat == 0 && a.anisotropy == 0;
    return ray_grid.shares_rays && is_plain && a.metallic < 0.5 && square(a.roughness) >= LEAST_SHARED_ALPHA
        && dot(a.normal, p.wo) >= LEAST_SHARED_COSINE;
}

// A sample's slope is cut off at this, since light that grazes the surface would have no limit.
static const float STEEPEST_SLOPE = 4;

// How much more of the light from `wi` the point would get, as a share, for each radian that its normal turned towards
// each axis. It is divided by STEEPEST_SLOPE, for an image of signed bytes.
float3 light_slope(ShadingPoint p, float3 wi) {
    float cosine = dot(wi, p.appearance.normal);
    float3 across = sign_not_zero(cosine) * (wi - cosine * p.appearance.normal);
    return across / max(STEEPEST_SLOPE * abs(cosine), 1);
}

// A pixel's point number `index`. The points of the pixels that trace together are well spread.
Noise ray_noise(uint2 pixel, uint stream, uint index) {
    uint turn = view.frame % ray_grid.stride;
    return noise_at(place_of_pixel(pixel), stream + turn * STREAM_COUNT, index);
}
