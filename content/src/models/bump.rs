//! Tells a map of heights from a map of normals, since exporters put either in either slot, and makes normals of it.

use glam::{Vec2, Vec3};
use rayon::prelude::*;

use crate::limits::Budget;
use crate::{Bitmap, Pixels, luminance};

/// The height of white above black, as a share of the image's width. The formats give heights no unit.
const DEPTH: f32 = 0.01;
/// The mean blue of a normal map is at least this far above its mean red and green.
const LEAST_BLUE_EXCESS: f32 = 0.15;

/// The image if it holds normals, or else the normals of its heights, with green pointing up the image.
pub fn as_normal_map(image: Bitmap, budget: &Budget) -> Result<Bitmap, String> {
    let mean = image.average();
    if mean.z - mean.x.max(mean.y) > LEAST_BLUE_EXCESS {
        return Ok(image);
    }
    let [columns, rows] = image.size.to_array();
    let count = columns as usize * rows as usize;
    // The normals take the place of the heights, which were no smaller.
    let _loan = budget.lend((count * size_of::<[u8; 4]>()) as u64)?;
    let height = |x: u32, y: u32| luminance(image.texel(x % columns, y % rows).truncate());
    let normal = |index: usize| {
        // One turn is added, so that a neighbour across the edge has a place.
        let (x, y) = ((index % columns as usize) as u32 + columns, (index / columns as usize) as u32 + rows);
        let rise = Vec2::new(height(x + 1, y) - height(x - 1, y), height(x, y - 1) - height(x, y + 1));
        let slope = rise / 2.0 * DEPTH * columns as f32;
        let stored = ((-slope).extend(1.0).normalize_or(Vec3::Z) + 1.0) / 2.0;
        stored.extend(1.0).to_array().map(|value| (value * 255.0).round() as u8)
    };
    let pixels = Pixels::Linear8((0..count).into_par_iter().map(normal).collect());
    Ok(Bitmap { pixels, ..image })
}
