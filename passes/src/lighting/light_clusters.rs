//! Finds which point, spot and custom lights reach each part of the view.

use glam::{UVec2, uvec2};
use lucerna_content::LightOrigin;
use lucerna_framegraph::{Bindings, gpu_struct};

use crate::Frame;

/// Tiles across the image's longer side, unless there are very many lights.
const TILES_ACROSS: u32 = 32;
/// A power of two.
const SHELLS: u32 = 32;
/// Tiles grow until the grid fits in this many words.
const MAX_GRID_WORDS: u64 = 1 << 24;

gpu_struct! {
    /// The shape of the clusters.
    struct ClusterGrid {
        tiles: UVec2,
        /// In pixels.
        tile_size: u32,
        shells: u32,
        /// For each cluster: words with a bit for each light, and words with a bit for each of those.
        light_words: u32,
        summary_words: u32,
        _pad: [u32; 2],
    }
}

impl ClusterGrid {
    fn new(size: UVec2, lights: u32) -> Self {
        let light_words = lights.div_ceil(u32::BITS);
        let mut grid =
            Self { shells: SHELLS, light_words, summary_words: light_words.div_ceil(u32::BITS), ..Self::default() };
        for tiles_across in (1..=TILES_ACROSS).rev() {
            grid.tile_size = size.max_element().div_ceil(tiles_across);
            grid.tiles = size.map(|side| side.div_ceil(grid.tile_size));
            if grid.words() <= MAX_GRID_WORDS {
                break;
            }
        }
        grid
    }

    fn words(&self) -> u64 {
        u64::from(self.tiles.element_product() * self.shells) * u64::from(self.light_words + self.summary_words)
    }
}

/// Sorts the point, spot and custom lights into clusters.
pub(super) fn light_clusters(frame: &mut Frame) -> Bindings {
    let lights = frame.snapshot().lights.iter().filter(|(light, _)| light.origin() == LightOrigin::Position);
    let grid = ClusterGrid::new(frame.size(), lights.count() as u32);
    if grid.light_words == 0 {
        return Bindings::new();
    }
    let lights = frame.light_lists();
    let mut clusters = frame.graph.buffer::<u32>("clusters", grid.words() as usize);
    frame.graph.clear(&mut clusters);
    (frame.compute("passes/lighting/light_clusters.hlsl"))
        .bind(&lights)
        .uniform("grid", grid)
        .read_write("clusters", &mut clusters)
        .dispatch(uvec2(grid.tiles.element_product(), grid.light_words));
    Bindings::new().uniform("grid", grid).read("clusters", &clusters)
}
