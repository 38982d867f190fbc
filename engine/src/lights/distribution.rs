//! The distribution that samples an environment map, on a grid over the map's own square.

use std::f64::consts::PI;

use glam::{UVec2, uvec2};
use lucerna_content::{EnvironmentMap, SphereLayout};
use rayon::prelude::*;

use super::brightness;

/// The grid is twice as fine as the map, and its sides are powers of two within these bounds.
const MIN_CELLS: UVec2 = uvec2(64, 64);
const MAX_CELLS: UVec2 = uvec2(2048, 1024);
/// Each cell gets at least this share of the mean, so that rounding leaves no direction out.
const FLOOR: f64 = 0.02;

pub(super) struct Distribution {
    /// The grid's columns and rows.
    pub cells: UVec2,
    /// The mean brightness over the sphere.
    pub mean: f32,
    /// The running shares of each row's cells, and then those of the rows.
    pub sums: Vec<f32>,
}

impl Distribution {
    /// Weighs each cell by the integral over it of what the shader's bilinear filter returns.
    pub fn new(map: &EnvironmentMap) -> Self {
        let (image, is_lat_long) = (&map.image, map.layout == SphereLayout::LatLong);
        let cells = (2 * image.size).map(u32::next_power_of_two).clamp(MIN_CELLS, MAX_CELLS);
        let columns = filter_taps(image.size.x, cells.x, is_lat_long);
        let row_means = |row_taps: Vec<Tap>| {
            let mut pixels = vec![0.0; image.size.x as usize];
            for tap in row_taps {
                for (x, sum) in (0..).zip(&mut pixels) {
                    *sum += tap.share * f64::from(brightness(image.texel(x, tap.pixel).truncate()));
                }
            }
            Vec::from_iter(
                columns.iter().map(|taps| taps.iter().map(|tap| tap.share * pixels[tap.pixel as usize]).sum()),
            )
        };
        let mut rows: Vec<Vec<f64>> =
            filter_taps(image.size.y, cells.y, false).into_par_iter().map(row_means).collect();

        let sphere_above = |row: usize| {
            let v = row as f64 / f64::from(cells.y);
            if is_lat_long { (1.0 - (PI * v).cos()) / 2.0 } else { v }
        };
        let share_of_sphere = |(index, row): (usize, &Vec<f64>)| {
            (sphere_above(index + 1) - sphere_above(index)) * row.iter().sum::<f64>() / f64::from(cells.x)
        };
        let mean: f64 = rows.iter().enumerate().map(share_of_sphere).sum();
        let floor = (FLOOR * mean).max(f64::from(f32::MIN_POSITIVE));
        rows.iter_mut().flatten().for_each(|weight| *weight += floor);
        let row_weights = Vec::from_iter(rows.iter().enumerate().map(share_of_sphere));
        rows.push(row_weights);
        Self { cells, mean: mean as f32, sums: rows.par_iter().flat_map_iter(|row| running_shares(row)).collect() }
    }
}

/// One pixel's part in the mean of a cell, along one axis.
struct Tap {
    pixel: u32,
    share: f64,
}

/// For each cell along an axis, the pixels that linear interpolation reads within it.
fn filter_taps(pixels: u32, cells: u32, wraps: bool) -> Vec<Vec<Tap>> {
    // The integral of a pixel's tent, up to this many pixels from its centre.
    let tent_up_to = |offset: f64| {
        let offset = offset.clamp(-1.0, 1.0);
        0.5 + offset - offset * offset.abs() / 2.0
    };
    let (width, count) = (f64::from(pixels) / f64::from(cells), i64::from(pixels));
    let taps_of = |cell: u32| {
        let start = f64::from(cell) * width - 0.5;
        let tap = |pixel: i64| Tap {
            pixel: if wraps { pixel.rem_euclid(count) } else { pixel.clamp(0, count - 1) } as u32,
            share: (tent_up_to(start + width - pixel as f64) - tent_up_to(start - pixel as f64)) / width,
        };
        (start.floor() as i64..=(start + width).ceil() as i64).map(tap).collect()
    };
    (0..cells).map(taps_of).collect()
}

/// From 0 to 1, the share of the total that comes before each weight and after the last.
fn running_shares(weights: &[f64]) -> impl Iterator<Item = f32> {
    let total = weights.iter().sum::<f64>();
    let shares = weights.iter().scan(0.0, move |sum, weight| {
        *sum += weight;
        Some((*sum / total) as f32)
    });
    std::iter::once(0.0).chain(shares)
}
