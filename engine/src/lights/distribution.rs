//! A distribution of directions, on a grid over the equal-area square.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use glam::{Vec2, Vec3A, uvec2, vec2};
use rayon::prelude::*;

/// The sampling grid's side stays within these powers of two.
const MIN_CELLS: u32 = 32;
const MAX_CELLS: u32 = 512;
/// Each cell gets at least this share of the mean, so that light between the looked-up points is still sampled.
const FLOOR: f32 = 0.02;

pub(super) struct Distribution {
    /// The side of the grid.
    pub cells: u32,
    /// The mean brightness over the sphere.
    pub mean: f32,
    /// The running shares of each row's cells, and then those of the rows.
    pub sums: Vec<f32>,
}

impl Distribution {
    /// Follows `brightness`, which has as much detail as a map of this many pixels.
    pub fn new(pixels: u64, brightness: impl Fn(Vec3A) -> f32 + Sync) -> Self {
        // Twice as fine as the map, so that no bright pixel is missed.
        let points = (2 * pixels.isqrt() as u32).max(MIN_CELLS);
        let cells = points.next_power_of_two().min(MAX_CELLS);
        let within = points.div_ceil(cells);
        let cell_mean = |cell: u32| {
            let corner = uvec2(cell % cells, cell / cells) * within;
            let places = (0..within * within).map(|i| (corner + uvec2(i % within, i / within)).as_vec2() + 0.5);
            let directions = places.map(|place| equal_area_direction(place / (cells * within) as f32));
            directions.map(&brightness).sum::<f32>() / (within * within) as f32
        };
        let means: Vec<f32> = (0..cells * cells).into_par_iter().map(cell_mean).collect();
        let mean = (means.iter().map(|&mean| f64::from(mean)).sum::<f64>() / means.len() as f64) as f32;
        let weights = Vec::from_iter(blurred(&means, cells as usize).map(|weight| f64::from(weight + FLOOR * mean)));
        let rows = weights.chunks(cells as usize);
        let row_weights = Vec::from_iter(rows.clone().map(|row| row.iter().sum()));
        Self { cells, mean, sums: rows.chain([&row_weights[..]]).flat_map(running_shares).collect() }
    }
}

/// Clarberg's equal-area map, as in `hlsl/lib/sphere_layout.hlsl`.
fn equal_area_direction(uv: Vec2) -> Vec3A {
    let p = 2.0 * uv - 1.0;
    let to_equator = 1.0 - p.abs().element_sum();
    let r = 1.0 - to_equator.abs();
    let phi = FRAC_PI_4 * if r > 0.0 { (p.y.abs() - p.x.abs()) / r + 1.0 } else { 1.0 };
    (Vec2::from_angle(phi).copysign(p) * r * (2.0 - r * r).sqrt()).extend((1.0 - r * r).copysign(to_equator)).into()
}

pub(super) fn equal_area_uv(direction: Vec3A) -> Vec2 {
    let r = (1.0 - direction.z.abs()).max(0.0).sqrt();
    let v = r * direction.y.abs().atan2(direction.x.abs()) / FRAC_PI_2;
    let p = if direction.z < 0.0 { vec2(1.0 - v, 1.0 - r + v) } else { vec2(r - v, v) };
    0.5 + 0.5 * p.copysign(direction.truncate())
}

/// Spreads some of each cell to its neighbours, as the shader's bilinear filter spreads the light.
fn blurred(grid: &[f32], side: usize) -> impl Iterator<Item = f32> {
    let near = move |i: usize| [i.saturating_sub(1), i, (i + 1).min(side - 1)];
    (0..grid.len()).map(move |cell| {
        let around: f32 = near(cell / side).iter().flat_map(|y| near(cell % side).map(|x| grid[y * side + x])).sum();
        (grid[cell] + around / 9.0) / 2.0
    })
}

/// From 0 to 1, the share of the total that comes before each weight and after the last.
fn running_shares(weights: &[f64]) -> impl Iterator<Item = f32> {
    let total = weights.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    let shares = weights.iter().scan(0.0, move |sum, weight| {
        *sum += weight;
        Some((*sum / total) as f32)
    });
    std::iter::once(0.0).chain(shares)
}
