// The image is cut into square blocks of pixels. A visit to a block takes one path from each of its pixels.
#pragma once
#include "gpu/BlockConstants.hlsl"
#include "gpu/BlockGrid.hlsl"
#include "lib/random.hlsl"

ConstantBuffer<BlockGrid> blocks;

uint block_count() { return blocks.count.x * blocks.count.y; }
uint block_pixels() { return blocks.side * blocks.side; }

// The pixel at a place in a block. It may lie past the image's edge.
uint2 block_pixel(uint block, uint place) {
    // Places run down short columns, so that neighbouring threads cover a compact tile.
    uint column = place / TILE_ROWS;
    uint2 within = uint2(column % blocks.side, column / blocks.side * TILE_ROWS + place % TILE_ROWS);
    uint2 pixel = uint2(block % blocks.count.x, block / blocks.count.x) * blocks.side + within;
    if (blocks.side < LARGE_BLOCK_SIDE) return pixel;
    // The pixels of a large block have some noise in common. So that no squares show, each row of the image slides by
    // up to half a block, and then each column.
    uint2 whole = blocks.count * blocks.side, back = whole - LARGE_BLOCK_SIDE / 2;
    pixel.x = (pixel.x + back.x + hash(pixel.y) % LARGE_BLOCK_SIDE) % whole.x;
    pixel.y = (pixel.y + back.y + hash(~pixel.x) % LARGE_BLOCK_SIDE) % whole.y;
    return pixel;
}
