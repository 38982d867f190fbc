//! Cuts the image into the square blocks that paths are started from.

use glam::UVec2;
use lucerna_framegraph::{gpu_constants, gpu_struct};

gpu_constants! { BlockConstants {
    /// The height of the tiles that a block's pixels are ordered by, and the side of a small block.
    const TILE_ROWS: u32 = 4;
    /// The side of a block whose pixels share their paths or an estimate of their noise.
    const LARGE_BLOCK_SIDE: u32 = 16;
    /// The pixels in one.
    pub(super) const LARGE_BLOCK_PIXELS: u32 = LARGE_BLOCK_SIDE * LARGE_BLOCK_SIDE;
} }

gpu_struct! {
    /// A grid of blocks that covers the image.
    pub(super) struct BlockGrid {
        /// Across and down.
        pub count: UVec2,
        /// In pixels.
        pub side: u32,
        _pad: u32,
    }
}

impl BlockGrid {
    pub fn covering(size: UVec2, are_large: bool) -> Self {
        let side = if are_large { LARGE_BLOCK_SIDE } else { TILE_ROWS };
        Self { count: size.map(|pixels| pixels.div_ceil(side)), side, _pad: 0 }
    }

    pub fn total(&self) -> u32 {
        self.count.element_product()
    }

    pub fn pixels_each(&self) -> u32 {
        self.side * self.side
    }
}
