//! Decodes block-compressed images, for the CPU and for GPUs that cannot sample them.

use glam::{UVec2, uvec2};
use rayon::prelude::*;

use crate::{Blocks, Pixels};

const SIDE: usize = Blocks::SIDE as usize;

impl Blocks {
    /// The width and height of a block, in pixels.
    pub const SIDE: u32 = 4;

    /// The columns and rows of blocks in a mip level of an image of `size`.
    pub fn grid(size: UVec2, level: u32) -> UVec2 {
        level_size(size, level).map(|side| side.div_ceil(Self::SIDE))
    }

    /// The bytes of one pixel of an image of `size`.
    pub(crate) fn pixel(&self, size: UVec2, x: u32, y: u32) -> [u8; 4] {
        let (block, within) = (uvec2(x, y) / Self::SIDE, uvec2(x, y) % Self::SIDE);
        let index = block.y as usize * Self::grid(size, 0).x as usize + block.x as usize;
        decode(&self.levels[0][index])[within.y as usize][within.x as usize]
    }

    /// One mip level of an image of `size`, with the very values that a GPU decodes.
    pub fn decompress(&self, size: UVec2, level: u32) -> Pixels {
        let (columns, size) = (Self::grid(size, level).x as usize, level_size(size, level));
        let width = size.x as usize;
        let mut pixels = vec![[0; 4]; width * size.y as usize];
        let block_rows = self.levels[level as usize].par_chunks(columns);
        pixels.par_chunks_mut(SIDE * width).zip(block_rows).for_each(|(band, blocks)| {
            for (column, block) in blocks.iter().enumerate() {
                let (first, end) = (column * SIDE, width.min((column + 1) * SIDE));
                for (row, decoded) in band.chunks_mut(width).zip(decode(block)) {
                    row[first..end].copy_from_slice(&decoded[..end - first]);
                }
            }
        });
        if self.is_srgb { Pixels::Srgb8(pixels) } else { Pixels::Linear8(pixels) }
    }
}

fn level_size(size: UVec2, level: u32) -> UVec2 {
    (size >> level).max(UVec2::ONE)
}

fn decode(block: &[u8; 16]) -> [[[u8; 4]; SIDE]; SIDE] {
    let mut rows = [[[0; 4]; SIDE]; SIDE];
    bcdec_rs::bc7(block, bytemuck::bytes_of_mut(&mut rows), size_of::<[[u8; 4]; SIDE]>());
    rows
}
