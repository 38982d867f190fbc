//! Clustered deferred lighting by point, spot and directional lights, and their shadows.

use glam::{UVec2, uvec2};
use lucerna_content::Light;
use lucerna_framegraph::{Bindings, Format, Image, gpu_struct};

use super::Layer;
use super::effects::Effects;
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

    /// The constants of `shadows.hlsl`.
    struct Shadows {
        /// The tangent of the angular radius that lights are given.
        light_radius: f32,
        _pad: [u32; 3],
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

/// Sorts the point and spot lights into clusters.
pub(super) fn light_clusters(frame: &mut Frame) -> Bindings {
    let lights =
        frame.snapshot().lights.iter().filter(|(light, _)| matches!(light, Light::Point { .. } | Light::Spot { .. }));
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

/// The light that a layer reflects from point, spot and directional lights.
pub(super) struct PunctualLight {
    pub unshadowed: Image,
    /// A signal: the share of that light that arrives.
    pub visibility: Option<Image>,
}

pub(super) fn deferred_lighting(
    frame: &mut Frame,
    layer: &Layer,
    clusters: &Bindings,
    effects: Effects,
) -> PunctualLight {
    let (lights, size) = (frame.light_lists(), frame.size());
    let mut unshadowed = frame.image("unshadowed", Format::Rgba32Float);
    (frame.compute("passes/lighting/deferred_lighting.hlsl"))
        .define("SHADOWS", effects.shadows)
        .bind(&lights)
        .bind(clusters)
        .bind(&layer.bindings())
        .write("unshadowed", &mut unshadowed)
        .dispatch(size);
    PunctualLight { visibility: effects.shadows.then(|| shadows(frame, layer, &unshadowed)), unshadowed }
}

fn shadows(frame: &mut Frame, layer: &Layer, unshadowed: &Image) -> Image {
    // In degrees across. The default is the sun's.
    let light_angle = frame.setting("shadows.light-angle", 0.53, 0.0..=20.0);
    let mut signal = frame.image("noisy_visibility", Format::Rgba16Float);
    (frame.trace("passes/lighting/shadows.hlsl"))
        .bind(&layer.bindings())
        .read("unshadowed", unshadowed)
        .write("signal", &mut signal)
        .constants(Shadows { light_radius: (light_angle / 2.0).to_radians().tan(), _pad: [0; 3] })
        .dispatch(unshadowed.extent());
    signal
}
