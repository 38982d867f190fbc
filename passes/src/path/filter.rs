//! Pixel filters, as tables that turn a uniform number into an offset.

use std::f32::consts::PI;

use glam::{Vec2, vec2};
use lucerna_content::{Filter, FilterKind};
use lucerna_framegraph::Bindings;

use crate::Frame;

/// How many equally likely pieces a table has.
const PIECES: usize = 256;
/// How finely the filter is integrated.
const STEPS: usize = 8 * PIECES;

fn sinc(x: f32) -> f32 {
    if x == 0.0 { 1.0 } else { (PI * x).sin() / (PI * x) }
}

/// The filter's value `x` pixels from its centre.
fn value(kind: FilterKind, radius: f32, x: f32) -> f32 {
    match kind {
        FilterKind::Box => 1.0,
        FilterKind::Triangle => radius - x.abs(),
        FilterKind::Gaussian { sigma } => {
            let bell = |x: f32| (-x * x / (2.0 * sigma * sigma)).exp();
            bell(x) - bell(radius)
        }
        FilterKind::Mitchell { b, c } => {
            let x = 2.0 * x.abs() / radius;
            let cubic = if x < 1.0 {
                [12.0 - 9.0 * b - 6.0 * c, -18.0 + 12.0 * b + 6.0 * c, 0.0, 6.0 - 2.0 * b]
            } else {
                [-b - 6.0 * c, 6.0 * b + 30.0 * c, -12.0 * b - 48.0 * c, 8.0 * b + 24.0 * c]
            };
            cubic.into_iter().fold(0.0, |sum, coefficient| sum * x + coefficient)
        }
        FilterKind::Lanczos { tau } => sinc(x) * sinc(x / tau),
    }
}

/// The edges of equally likely pieces of the filter's absolute value, each with the weight of the piece that it
/// starts. The weights average 1, and are negative where the filter is.
fn axis_table(kind: FilterKind, radius: f32) -> Vec<Vec2> {
    let place = |step: f32| radius * (2.0 * step / STEPS as f32 - 1.0);
    let running_sum = |sum: &mut f32, step: usize| {
        *sum += value(kind, radius, place(step as f32 + 0.5)).abs().max(f32::MIN_POSITIVE);
        Some(*sum)
    };
    let sums: Vec<f32> = std::iter::once(0.0).chain((0..STEPS).scan(0.0, running_sum)).collect();
    let edges = Vec::from_iter((0..=PIECES).map(|piece| {
        let wanted = sums[STEPS] * piece as f32 / PIECES as f32;
        let step = sums.partition_point(|&sum| sum < wanted).clamp(1, STEPS) - 1;
        place(step as f32 + (wanted - sums[step]) / (sums[step + 1] - sums[step]))
    }));
    let sign = |piece: &[f32]| if value(kind, radius, (piece[0] + piece[1]) / 2.0) < 0.0 { -1.0 } else { 1.0 };
    let signs = Vec::from_iter(edges.windows(2).map(sign));
    let mean = signs.iter().sum::<f32>() / PIECES as f32;
    edges.iter().zip(signs.iter().chain(&[0.0])).map(|(&edge, sign)| vec2(edge, sign / mean)).collect()
}

/// What `passes/path/filter.hlsl` needs to sample the film's filter: the table for x, then the one for y.
pub fn pixel_filter(frame: &mut Frame) -> Bindings {
    let Filter { kind, radius } = frame.options.film.filter;
    let table = Vec::from_iter(radius.to_array().into_iter().flat_map(|radius| axis_table(kind, radius)));
    Bindings::new().read("filter_table", &frame.graph.upload("filter_table", &table))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The mean of `offset²`, as the table samples it.
    fn variance(kind: FilterKind) -> f32 {
        let table = axis_table(kind, Filter::new(kind).radius.x);
        table.windows(2).map(|p| p[0].y * (p[0].x * p[0].x + p[0].x * p[1].x + p[1].x * p[1].x) / 3.0).sum::<f32>()
            / PIECES as f32
    }

    #[test]
    fn tables_have_their_filters_variance() {
        let mitchell = FilterKind::Mitchell { b: 1.0 / 3.0, c: 1.0 / 3.0 };
        for (kind, expected) in
            [(FilterKind::Box, 1.0 / 12.0), (FilterKind::Triangle, 1.0 / 6.0), (mitchell, 1.0 / 9.0)]
        {
            assert!((variance(kind) - expected).abs() < 0.1 * expected, "{kind:?}: {}", variance(kind));
        }
    }
}
