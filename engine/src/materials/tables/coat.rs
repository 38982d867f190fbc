//! What a rough dielectric coat lets through, and what it sends back down.
//!
//! Each row is for one GGX width. Its x is the transmitted share by the cosine outside, and its y the mean secant of
//! that light inside. Its z is the share of diffuse light from the base that returns there, by
//! `sqrt(1 - exp(-thickness))`.

use glam::{Vec2, Vec4, vec4};
use rayon::prelude::*;

use super::scattering::{Crossing, Numbers};
use super::{COAT_COLUMNS, Width, column_cosine, row_alpha};

/// Enough that the nearest row will do for a textured roughness.
const ROWS: u32 = 64;
const TRANSMISSION_SAMPLES: u32 = 1024;
const RETURN_SAMPLES: u32 = 8192;

#[derive(Clone, Copy, Debug)]
pub struct Coat {
    pub eta: f32,
    pub width: Width,
}

impl Coat {
    pub fn rows(&self) -> u32 {
        if self.width.varies { ROWS } else { 1 }
    }

    pub fn table(&self) -> Vec<Vec4> {
        let alpha = |row| if self.width.varies { Vec2::splat(row_alpha(row, ROWS)) } else { self.width.mean };
        (0..self.rows()).into_par_iter().flat_map_iter(|index| row(self.eta, alpha(index))).collect()
    }
}

fn row(eta: f32, alpha: Vec2) -> Vec<Vec4> {
    // Each round trip's weight, and its length in thicknesses.
    let round_trip = |mut numbers: Numbers| {
        let up = numbers.cosine_direction();
        let down = Crossing::sample(up, alpha, 1.0 / eta, &mut numbers).reflected;
        (down.weight, 1.0 / up.z + 1.0 / down.direction.z)
    };
    let round_trips: Vec<_> = Numbers::sequence(RETURN_SAMPLES).map(round_trip).collect();
    let entry = |column: u32| {
        let clear = 1.0 - (column as f32 / (COAT_COLUMNS - 1) as f32).powi(2);
        let returned: f32 = round_trips.iter().map(|&(weight, length)| weight * clear.powf(length)).sum();
        let (share, secant) = transmission(eta, alpha, column_cosine(column, COAT_COLUMNS));
        vec4(share, secant, returned / RETURN_SAMPLES as f32, 0.0)
    };
    (0..COAT_COLUMNS).into_par_iter().map(entry).collect()
}

fn transmission(eta: f32, alpha: Vec2, cosine: f32) -> (f32, f32) {
    let (mut share, mut cosines) = (0.0, 0.0);
    for mut numbers in Numbers::sequence(TRANSMISSION_SAMPLES) {
        let inside = Crossing::sample(numbers.around(cosine), alpha, eta, &mut numbers).transmitted;
        share += inside.weight;
        cosines += inside.weight * inside.direction.z;
    }
    (share / TRANSMISSION_SAMPLES as f32, if cosines > 0.0 { share / cosines } else { 1.0 })
}

/// The mean of HLSL's `coat_transmittance`, weighted by the cosine.
pub fn mean_transmittance(eta: f32, alpha: Vec2, thickness: f32) -> f32 {
    const STEPS: u32 = 16;
    let step = |step: u32| {
        let cosine = (step as f32 + 0.5) / STEPS as f32;
        let (share, secant) = transmission(eta, alpha, cosine);
        2.0 * cosine * share * (-thickness * secant).exp()
    };
    (0..STEPS).map(step).sum::<f32>() / STEPS as f32
}
