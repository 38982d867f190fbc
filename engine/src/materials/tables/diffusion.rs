//! How far from where it entered a beam of light leaves a thick slab, by photon beam diffusion (Habel et al. 2013).
//!
//! Lengths are in mean free paths. The table has a row for each albedo of a single collision, and a column for each
//! radius. An entry is the share of the light that leaves within that radius.

use std::f64::consts::PI;

use glam::{FloatExt, Vec3, Vec4};
use lucerna_content::{Dispersion, FillingSpectra};
use lucerna_framegraph::gpu_constants;
use rayon::prelude::*;

gpu_constants! { DiffusionLayout {
    const DIFFUSION_ROWS: u32 = 100;
    const DIFFUSION_COLUMNS: u32 = 64;
    /// The rows are even in `-log(1 - albedo)` up to about this, since most changes near an albedo of 1.
    const DIFFUSION_ALBEDO_CURVE: f32 = 8.0;
    /// The radius of the second column, and the ratio of each further one to the last. The first has 0.
    const DIFFUSION_FIRST_RADIUS: f32 = 2.5e-3;
    const DIFFUSION_GROWTH: f32 = 1.2;
} }

/// The points of the beam that are summed.
const DEPTHS: u32 = 100;

/// The whole table, by rows, for this asymmetry and relative index.
pub fn table(g: f32, eta: f32) -> Vec<Vec4> {
    let (g, eta) = (f64::from(g), f64::from(eta));
    // Stratified, with a density that falls as the beam does.
    let depths = Vec::from_iter((0..DEPTHS).map(|index| -(1.0 - (f64::from(index) + 0.5) / f64::from(DEPTHS)).ln()));
    let moments = [1, 2].map(|power| fresnel_moment(1.0 / eta, power));
    let rings = Vec::from_iter((1..DIFFUSION_COLUMNS).map(|column| {
        let (inner, outer) = (f64::from(radius(column - 1)), f64::from(radius(column)));
        let middle = inner.midpoint(outer);
        (middle, PI * (outer * outer - inner * inner), mean(&depths, |depth| scattered_once(g, eta, middle, depth)))
    }));
    let row = |row: u32| {
        let albedo = single_albedo(row);
        let slab = Slab::new(albedo, g, moments);
        let mut sums = vec![Vec4::ZERO];
        for &(radius, area, once) in &rings {
            let exitance = albedo * once + mean(&depths, |depth| slab.diffused(radius, depth));
            sums.push(sums[sums.len() - 1] + (area * exitance.max(0.0)) as f32);
        }
        sums
    };
    (0..DIFFUSION_ROWS).into_par_iter().flat_map_iter(row).collect()
}

/// From the whole `table`: a row for each channel, and a last one to interpolate towards. A row is the sum of the spectrum's profiles, and its
/// radii are in the mean free paths of that channel of the filling's colours.
pub fn spectral_table(table: &[Vec4], spectra: &FillingSpectra, is_by_look: bool) -> Vec<Vec4> {
    let rows = Vec::from_iter(table.chunks(DIFFUSION_COLUMNS as usize));
    let albedos = Vec::from_iter(rows.iter().map(|row| row[row.len() - 1].x));
    let single_albedos = Vec::from_iter((0..DIFFUSION_ROWS).map(|row| single_albedo(row) as f32));
    let free_path =
        |[first, second]: [f32; 2]| if is_by_look { second } else { (first + second).recip() }.clamp(1e-9, 1e9);
    let row_of = |values: [f32; 2]| match is_by_look {
        true => place_among(&albedos, values[0]),
        false => place_among(&single_albedos, values[1] * free_path(values)),
    };
    let radii = Vec::from_iter((0..DIFFUSION_COLUMNS).map(radius));
    let within = |distance: f32| {
        let of_band = |values: [f32; 2]| {
            let column = place_among(&radii, distance / free_path(values));
            between(rows.len(), row_of(values), |row| between(radii.len(), column, |column| rows[row][column].x))
        };
        let colors =
            Dispersion::bands().iter().zip(&spectra.values).map(|(band, &values)| band.color * of_band(values));
        colors.sum::<Vec3>() / Dispersion::BAND_COUNT as f32
    };
    let mut sums = Vec::new();
    for channel in [0, 1, 2, 2] {
        let (unit, mut most) = (free_path(spectra.colors.map(|color| color[channel])), 0f32);
        // Far out only the deepest red is left, whose other channels are below 0.
        sums.extend(radii.iter().map(|radius| {
            most = most.max(within(radius * unit)[channel]);
            Vec4::splat(most)
        }));
    }
    sums
}

/// The fractional index at which ascending values reach `value`.
fn place_among(values: &[f32], value: f32) -> f32 {
    let above = values.partition_point(|&known| known <= value).clamp(1, values.len() - 1);
    (above - 1) as f32 + ((value - values[above - 1]) / (values[above] - values[above - 1]).max(1e-30)).clamp(0.0, 1.0)
}

/// Interpolates `count` values at a fractional index.
fn between(count: usize, place: f32, value: impl Fn(usize) -> f32) -> f32 {
    let below = (place as usize).min(count - 2);
    value(below).lerp(value(below + 1), (place - below as f32).clamp(0.0, 1.0))
}

fn single_albedo(row: u32) -> f64 {
    let curve = |place: f64| (-f64::from(DIFFUSION_ALBEDO_CURVE) * place).exp_m1();
    curve(f64::from(row) / f64::from(DIFFUSION_ROWS - 1)) / curve(1.0)
}

fn radius(column: u32) -> f32 {
    if column == 0 { 0.0 } else { DIFFUSION_FIRST_RADIUS * DIFFUSION_GROWTH.powi(column as i32 - 1) }
}

/// The mean share of diffuse light that a boundary with this relative index lets in.
pub fn mean_transmittance(eta: f32) -> f32 {
    (1.0 - 2.0 * fresnel_moment(eta.into(), 1)) as f32
}

fn mean(depths: &[f64], value: impl Fn(f64) -> f64) -> f64 {
    depths.iter().map(|&depth| value(depth)).sum::<f64>() / depths.len() as f64
}

/// `eta` is the index beyond the boundary over that before it.
fn fresnel(cosine: f64, eta: f64) -> f64 {
    let beyond = (1.0 - (1.0 - cosine * cosine) / (eta * eta)).max(0.0).sqrt();
    let squared_ratio = |first: f64, second: f64| ((first - second) / (first + second)).powi(2);
    squared_ratio(eta * cosine, beyond).midpoint(squared_ratio(cosine, eta * beyond))
}

/// The integral over the cosine of the reflectance times a power of the cosine.
fn fresnel_moment(eta: f64, power: i32) -> f64 {
    const STEPS: u32 = 4096;
    let cosines = (0..STEPS).map(|step| (f64::from(step) + 0.5) / f64::from(STEPS));
    cosines.map(|cosine| fresnel(cosine, eta) * cosine.powi(power)).sum::<f64>() / f64::from(STEPS)
}

/// The exitance at `radius` of light that scatters once, `depth` below where total reflection ends, for an albedo of 1.
fn scattered_once(g: f64, eta: f64, radius: f64, depth: f64) -> f64 {
    let hidden = radius * (eta * eta - 1.0).max(0.0).sqrt();
    let distance = radius.hypot(hidden + depth);
    let cosine = (hidden + depth) / distance;
    let phase = (1.0 - g * g) / (4.0 * PI * (1.0 + g * g + 2.0 * g * cosine).powf(1.5));
    (-distance - hidden).exp() / (distance * distance) * phase * (1.0 - fresnel(cosine, 1.0 / eta)) * cosine
}

/// The constants of diffusion in one medium.
struct Slab {
    /// The extinction and the albedo of the medium that scatters evenly and looks the same.
    extinction: f64,
    albedo: f64,
    /// Grosjean's coefficient, and the rate at which diffused light fades.
    diffusion: f64,
    decay: f64,
    /// The height above the surface at which the fluence would be 0.
    boundary: f64,
    /// What the fluence and the flux each give to the exitance.
    gains: [f64; 2],
}

impl Slab {
    fn new(albedo: f64, g: f64, moments: [f64; 2]) -> Self {
        let (absorption, scattering) = ((1.0 - albedo).max(0.0), albedo * (1.0 - g));
        let extinction = absorption + scattering;
        let diffusion = (absorption + extinction) / (3.0 * extinction * extinction);
        let leaving = (1.0 - 2.0 * moments[0]).max(f64::EPSILON);
        Self {
            extinction,
            albedo: scattering / extinction,
            diffusion,
            decay: (absorption / diffusion).sqrt(),
            boundary: 2.0 * diffusion * (1.0 + 3.0 * moments[1]) / leaving,
            gains: [leaving / 4.0, (1.0 - 3.0 * moments[1]) / 2.0],
        }
    }

    /// The exitance at `radius` from a source at an optical `depth`, and from its negative image above the surface.
    fn diffused(&self, radius: f64, depth: f64) -> f64 {
        let source = |depth: f64| {
            let distance = radius.hypot(depth);
            let fluence = (-self.decay * distance).exp() / (4.0 * PI * distance);
            let flux = fluence * depth * (1.0 + self.decay * distance) / (distance * distance);
            self.gains[0] * fluence / self.diffusion + self.gains[1] * flux
        };
        let depth = depth / self.extinction;
        // Diffusion overstates what is near its source (Donner and Jensen 2007).
        let correction = 1.0 - (-2.0 * self.extinction * (radius.hypot(depth) + depth)).exp();
        correction * self.albedo * self.albedo * (source(depth) - source(-depth - 2.0 * self.boundary))
    }
}
