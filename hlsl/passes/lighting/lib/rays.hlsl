// Which pixels trace diffuse or SPECULAR rays in this frame, and where their results are kept.
#pragma once
#include "gpu/RayGrid.hlsl"
#include "lib/layer.hlsl"

ConstantBuffer<RayGrid> ray_grid;

bool has_lobe(ShadingPoint p) { return SPECULAR ? p.has_specular() : p.has_diffuse(); }

// With a stride of two, the pixels that trace form a checkerboard that swaps in each frame.
uint2 pixel_of_ray(uint2 thread) {
    uint y = thread.y / ray_grid.rays;
    return uint2(thread.x * ray_grid.stride + (y + view.frame) % ray_grid.stride, y);
}

// The thread of a pixel's ray, or of its neighbour's if it traces none.
uint2 ray_of_pixel(uint2 pixel, uint ray) { return uint2(pixel.x / ray_grid.stride, pixel.y * ray_grid.rays + ray); }

uint ray_index(uint2 thread) { return thread.y * ray_grid.columns + thread.x; }
