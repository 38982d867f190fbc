//! What the table of a rough dielectric coat is made from. `hlsl/engine/tables/coat.hlsl` bakes it.

use glam::Vec2;
use lucerna_framegraph::gpu_struct;

use super::Width;

/// Enough that the nearest row will do for a textured roughness.
const ROWS: u32 = 64;

gpu_struct! {
    /// One row of a coat's table.
    pub struct CoatBake {
        /// The GGX widths, if the table has one row.
        pub alpha: Vec2,
        pub eta: f32,
        /// Where the table starts.
        pub first: u32,
        pub row: u32,
        pub rows: u32,
        pub _pad: [u32; 2],
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Coat {
    pub eta: f32,
    pub width: Width,
}

impl Coat {
    pub fn rows(&self) -> u32 {
        if self.width.varies { ROWS } else { 1 }
    }

    /// The rows of the table that starts at `first`.
    pub(super) fn bakes(self, first: u32) -> impl Iterator<Item = CoatBake> {
        let rows = self.rows();
        (0..rows).map(move |row| CoatBake { alpha: self.width.mean, eta: self.eta, first, row, rows, _pad: [0; 2] })
    }
}
