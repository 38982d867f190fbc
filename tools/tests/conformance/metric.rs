//! Compares the means of an image's tiles with a reference's. That removes noise and filter shape, and leaves bias.

use glam::{Vec3, uvec2};
use lucerna_content::Bitmap;

const TILES_ACROSS: u32 = 8;

/// Relative errors.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Errors {
    /// Of the whole image, in its worst channel.
    pub whole: f32,
    /// The 95th percentile over the tiles.
    pub tiles: f32,
}

impl Errors {
    pub const PBRT_V3_LIMIT: Self = Self { whole: 0.02, tiles: 0.06 };
    /// pbrt-v4 is spectral, so an RGB renderer gets more room.
    pub const PBRT_V4_LIMIT: Self = Self { whole: 0.05, tiles: 0.12 };

    pub fn between(image: &Bitmap, reference: &Bitmap) -> Self {
        assert_eq!(image.size, reference.size);
        let (actual, expected) = (tile_means(image), tile_means(reference));
        assert!(actual.iter().all(|tile| tile.is_finite()), "some pixels are not finite");
        let pairs = || actual.iter().copied().zip(expected.iter().copied());
        let typical = quantile(expected.iter().copied().map(mean).collect(), 0.5);
        // Tiles that show a lamp would otherwise decide the whole-image figure.
        let weight = |tile: Vec3| 1.0 / mean(tile).max(2.0 * typical + 1e-9);
        let bias: Vec3 = pairs().map(|(actual, expected)| (actual - expected) * weight(expected)).sum();
        let total: f32 = expected.iter().map(|&tile| mean(tile) * weight(tile)).sum();
        let error = |(actual, expected): (Vec3, Vec3)| {
            (actual - expected).abs().max_element() / (expected.max_element() + 0.25 * typical + 1e-9)
        };
        Self { whole: bias.abs().max_element() / total, tiles: quantile(pairs().map(error).collect(), 0.95) }
    }

    pub fn is_within(self, limit: Self) -> bool {
        self.whole <= limit.whole && self.tiles <= limit.tiles
    }
}

fn mean(color: Vec3) -> f32 {
    color.element_sum() / 3.0
}

/// Interpolates between the two nearest values.
fn quantile(mut values: Vec<f32>, share: f32) -> f32 {
    values.sort_by(f32::total_cmp);
    let position = share * (values.len() - 1) as f32;
    let (low, high) = (values[position.floor() as usize], values[position.ceil() as usize]);
    low + (high - low) * position.fract()
}

fn tile_means(image: &Bitmap) -> Vec<Vec3> {
    let side = image.size.max_element() / TILES_ACROSS;
    let grid = |width: u32, height: u32| (0..width * height).map(move |index| uvec2(index % width, index / width));
    let tile_mean = |tile| {
        let pixels = grid(side, side).map(|offset| tile * side + offset);
        pixels.map(|pixel: glam::UVec2| image.texel(pixel.x, pixel.y).truncate()).sum::<Vec3>() / (side * side) as f32
    };
    grid(image.size.x / side, image.size.y / side).map(tile_mean).collect()
}
