//! Runs pbrt-v4's random walk between a coat and its base, once for each material, so that shaders need not.
//!
//! The light that comes out is a polynomial in the base's reflectance, whose terms count the bounces off the base. The
//! table has, for each GGX width, one row for each term, with a column for each cosine of the viewer. An entry's rgb is
//! the factor on the diffuse lobe, and its alpha that on the metal's own lobe. That lobe has no term for zero
//! bounces, so the first row's alpha holds its albedo instead.

use glam::{Vec2, Vec3, Vec4};
use rayon::prelude::*;

use super::coat::{Coat, mean_transmittance};
use super::scattering::{Bounce, Crossing, Numbers, bend, fresnel};
use super::{MAX_BASE_BOUNCES, RESPONSE_COLUMNS, Width, column_cosine, row_alpha};

/// How many widths a textured roughness gets.
const ROWS: u32 = 40;
const WALKS: u32 = 4096;
/// A walk ends here whatever the material allows, or when its weight is under the next value.
const MAX_EVENTS: u32 = 256;
const NEGLIGIBLE: f32 = 1e-4;
/// Bounces beyond the last term join it, as if off a base this bright. Only over a bright base do they matter.
const BRIGHT_BASE: f32 = 0.9;

/// Energy by the number of bounces off the base: in rgb what was spread widely, and in w what is still glossy.
type Terms = [Vec4; MAX_BASE_BOUNCES as usize + 1];

#[derive(Clone, Copy, Debug)]
pub enum Base {
    Lambertian,
    Metal(Width),
}

#[derive(Clone, Copy, Debug)]
pub struct Layers {
    pub coat: Coat,
    pub base: Base,
    pub max_events: u32,
    /// The optical depth of the medium between them.
    pub thickness: f32,
    pub albedo: Vec3,
    pub g: f32,
}

/// The share of a coat's GGX width that the lobe under it takes on. Each of two refractions turns a ray by
/// `1 - 1 / eta` of the microfacet's tilt, where a reflection turns it by twice the tilt.
pub fn widening(eta: f32) -> f32 {
    std::f32::consts::FRAC_1_SQRT_2 * (1.0 - 1.0 / eta).abs()
}

impl Layers {
    pub fn rows(&self) -> u32 {
        if self.coat.width.varies || matches!(self.base, Base::Metal(Width { varies: true, .. })) { ROWS } else { 1 }
    }

    /// The share of the light from a grey base that the medium never scattered.
    pub fn clarity(&self) -> f32 {
        let energy = |layers: Self| {
            let terms = layers.walks(0.7);
            terms.iter().rev().fold(0.0, |sum, term| 0.5 * sum + term.truncate().element_sum() / 3.0 + term.w)
        };
        let clear = Self { albedo: Vec3::ZERO, ..*self };
        if self.albedo == Vec3::ZERO { 1.0 } else { ratio(energy(clear), energy(*self)).min(1.0) }
    }

    /// The shader's lobes are shaped as if the thickness were scaled by `clarity`.
    pub fn table(&self, clarity: f32) -> Vec<Vec4> {
        (0..self.rows()).into_par_iter().flat_map_iter(|row| self.at_row(row).terms(clarity * self.thickness)).collect()
    }

    /// Rows follow the metal's roughness if that has a texture, and otherwise the coat's.
    fn at_row(mut self, row: u32) -> Self {
        let alpha = Vec2::splat(row_alpha(row, ROWS));
        match &mut self.base {
            Base::Metal(width) if width.varies => width.mean = alpha,
            _ if self.coat.width.varies => self.coat.width.mean = alpha,
            _ => {}
        }
        self
    }

    /// The walks' energies, over those of the shader's lobes.
    fn terms(&self, thickness: f32) -> Vec<Vec4> {
        let diffuse = mean_transmittance(self.coat.eta, self.coat.width.mean, thickness);
        let column = |column| {
            let cosine = column_cosine(column, RESPONSE_COLUMNS);
            let glossy = self.buried_albedo(cosine, thickness);
            let scaled =
                |term: Vec4| term.truncate().map(|energy| ratio(energy, diffuse)).extend(ratio(term.w, glossy));
            let mut terms = self.walks(cosine).map(scaled);
            terms[0].w = glossy;
            terms
        };
        let columns: Vec<Terms> = (0..RESPONSE_COLUMNS).into_par_iter().map(column).collect();
        (0..=MAX_BASE_BOUNCES as usize).flat_map(|term| columns.iter().map(move |column| column[term])).collect()
    }

    /// The albedo of the shader's buried lobe, for a white metal.
    fn buried_albedo(&self, cosine: f32, thickness: f32) -> f32 {
        let Base::Metal(width) = self.base else { return 0.0 };
        let eta = self.coat.eta;
        let alpha = (width.mean.powf(2.0) + (widening(eta) * self.coat.width.mean).powf(2.0)).map(f32::sqrt);
        let sample = |mut numbers: Numbers| {
            let wo = bend(numbers.around(cosine), eta);
            let Bounce { direction: wi, weight } = Bounce::mirrored(wo, numbers.visible_normal(wo, alpha), alpha);
            weight * (1.0 - fresnel(wi.z, 1.0 / eta)) * (-thickness * (1.0 / wo.z + 1.0 / wi.z)).exp()
        };
        Numbers::sequence(WALKS).map(sample).sum::<f32>() / WALKS as f32
    }

    fn walks(&self, cosine: f32) -> Terms {
        let mut terms = Terms::default();
        Numbers::sequence(WALKS).for_each(|numbers| self.walk(cosine, numbers, &mut terms));
        terms.map(|term| term / WALKS as f32)
    }

    /// At the coat a walk both leaves and goes on, which has less variance than a choice.
    fn walk(&self, cosine: f32, mut numbers: Numbers, terms: &mut Terms) {
        let Coat { eta, width: Width { mean: alpha, .. } } = self.coat;
        let flip = |w: Vec3| w.with_z(-w.z);
        // What a surface sees of a ray that travels along `w` towards it.
        let arriving = |w: Vec3| (-w).with_z(w.z.abs());
        let entry = Crossing::sample(numbers.around(cosine), alpha, eta, &mut numbers).transmitted;
        let (mut direction, mut weight, mut height) =
            (flip(entry.direction), Vec3::splat(entry.weight), self.thickness);
        let (mut bounces, mut is_glossy) = (0, matches!(self.base, Base::Metal(_)));
        for _ in 0..self.max_events.min(MAX_EVENTS) {
            if weight.max_element() < NEGLIGIBLE {
                break;
            }
            let boundary = if direction.z > 0.0 { self.thickness } else { 0.0 };
            let distance = (boundary - height).abs() / direction.z.abs().max(1e-6);
            if self.albedo == Vec3::ZERO {
                weight *= (-distance).exp();
            } else if let flight = -(1.0 - numbers.next()).ln()
                && flight < distance
            {
                height += flight * direction.z;
                direction = self.scatter(direction, &mut numbers);
                weight *= self.albedo;
                is_glossy = false;
                continue;
            }
            height = boundary;
            let bounce = if direction.z > 0.0 {
                let crossing = Crossing::sample(arriving(direction), alpha, 1.0 / eta, &mut numbers);
                let leaving = weight * crossing.transmitted.weight;
                terms[bounces] += if is_glossy { Vec4::W * leaving.x } else { leaving.extend(0.0) };
                is_glossy &= !crossing.is_total_reflection;
                Bounce { direction: flip(crossing.reflected.direction), ..crossing.reflected }
            } else {
                if bounces < MAX_BASE_BOUNCES as usize {
                    bounces += 1;
                } else {
                    weight *= BRIGHT_BASE;
                }
                self.bounce_off_base(arriving(direction), &mut numbers)
            };
            direction = bounce.direction;
            weight *= bounce.weight;
        }
    }

    fn bounce_off_base(&self, wo: Vec3, numbers: &mut Numbers) -> Bounce {
        match self.base {
            Base::Lambertian => Bounce { direction: numbers.cosine_direction(), weight: 1.0 },
            Base::Metal(width) => Bounce::mirrored(wo, numbers.visible_normal(wo, width.mean), width.mean),
        }
    }

    /// By the Henyey-Greenstein phase function.
    fn scatter(&self, direction: Vec3, numbers: &mut Numbers) -> Vec3 {
        let (g, even) = (self.g, 2.0 * numbers.next() - 1.0);
        let peaked = || (1.0 + g * g - ((1.0 - g * g) / (1.0 + g * even)).powi(2)) / (2.0 * g);
        let local = numbers.around(if g.abs() < 1e-3 { even } else { peaked().clamp(-1.0, 1.0) });
        let forward = direction.normalize();
        let (x, y) = forward.any_orthonormal_pair();
        local.x * x + local.y * y + local.z * forward
    }
}

/// 0 where the divisor is too small for the light to matter.
fn ratio(dividend: f32, divisor: f32) -> f32 {
    if divisor > 1e-12 { dividend / divisor } else { 0.0 }
}
