//! Pearson's chi-square test of sampled directions against the density that they claim.
//!
//! Evaluate the density, per solid angle, at each of [`nodes`], and pass that with the samples to [`check`].

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};

/// Bins are even in z and in the azimuth, and so of equal area.
const BANDS: usize = 16;
const SECTORS: usize = 32;
/// Each bin is integrated twice, on independent jittered grids with this side. Their difference shows their error.
const GRID: usize = 8;
/// Bins that expect fewer samples are pooled.
const LEAST_EXPECTED: f64 = 8.0;
/// In standard deviations: a correct sampler fails about once in 300,000 tests.
const LIMIT: f64 = 4.5;

/// The directions at which the density is needed.
pub fn nodes() -> Vec<Vec3> {
    let mut random = fastrand::Rng::with_seed(1);
    let node = |index: usize| {
        let (bin, cell) = (index / (2 * GRID * GRID), index % (GRID * GRID));
        let mut place = |bin: usize, cell: usize, bins: usize| {
            (bin as f32 + (cell as f32 + random.f32()) / GRID as f32) / bins as f32
        };
        let z = 2.0 * place(bin / SECTORS, cell / GRID, BANDS) - 1.0;
        (Vec2::from_angle(TAU * place(bin % SECTORS, cell % GRID, SECTORS)) * (1.0 - z * z).sqrt()).extend(z)
    };
    (0..BANDS * SECTORS * 2 * GRID * GRID).map(node).collect()
}

fn bin_of(direction: Vec3) -> usize {
    let band = ((direction.z + 1.0) / 2.0 * BANDS as f32) as usize;
    let sector = (direction.y.atan2(direction.x).rem_euclid(TAU) / TAU * SECTORS as f32) as usize;
    band.min(BANDS - 1) * SECTORS + sector.min(SECTORS - 1)
}

#[derive(Clone, Copy, Default)]
struct Bin {
    observed: f64,
    expected: f64,
    /// The variance of `expected`.
    uncertainty: f64,
}

/// `samples` has `None` for each draw that gave no direction, or one that the density does not cover.
pub fn check(samples: &[Option<Vec3>], densities: &[f32]) -> Result<(), String> {
    let samples_per_node = samples.len() as f64 * 4.0 * std::f64::consts::PI / (BANDS * SECTORS * GRID * GRID) as f64;
    let integrate = |grid: &[f32]| samples_per_node * grid.iter().copied().map(f64::from).sum::<f64>();
    let bin = |grids: &[f32]| {
        let (first, second) = (integrate(&grids[..GRID * GRID]), integrate(&grids[GRID * GRID..]));
        Bin { observed: 0.0, expected: first.midpoint(second), uncertainty: (first - second).powi(2) / 4.0 }
    };
    let mut bins: Vec<_> = densities.chunks(2 * GRID * GRID).map(bin).collect();
    assert_eq!(bins.len(), BANDS * SECTORS, "one density is needed for each node");
    samples.iter().flatten().for_each(|&direction| bins[bin_of(direction)].observed += 1.0);

    let pool = |bins: &[Bin]| {
        let sum = |field: fn(&Bin) -> f64| bins.iter().map(field).sum();
        Bin {
            observed: sum(|bin| bin.observed),
            expected: sum(|bin| bin.expected),
            uncertainty: sum(|bin| bin.uncertainty),
        }
    };
    let deviation =
        |bin: &Bin| (bin.observed - bin.expected).powi(2) / (bin.expected.max(LEAST_EXPECTED) + bin.uncertainty);
    let all = pool(&bins);
    let (small, mut bins): (Vec<_>, Vec<_>) = bins.into_iter().partition(|bin| bin.expected < LEAST_EXPECTED);
    bins.push(pool(&small));
    // Wilson and Hilferty's transform makes the statistic normal.
    let freedom = bins.len() as f64;
    let variance = 2.0 / (9.0 * freedom);
    let score = ((bins.iter().map(deviation).sum::<f64>() / freedom).cbrt() - 1.0 + variance) / variance.sqrt();
    if score < LIMIT && deviation(&all).sqrt() < LIMIT {
        return Ok(());
    }
    let Bin { observed, expected, .. } = all;
    Err(format!(
        "chi-square is {score:.1} deviations high over {freedom} bins; {observed} samples where {expected:.0} were expected"
    ))
}
