//! The sampling that the tables are integrated with. Surfaces face +z, and directions point away from them.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, Vec3Swizzles};

/// The coordinates of one point of a Kronecker sequence, which is evenly spread and the same on every run.
pub struct Numbers {
    index: u32,
    dimension: usize,
}

impl Numbers {
    /// The first `count` points.
    pub fn sequence(count: u32) -> impl Iterator<Item = Self> {
        (0..count).map(|index| Self { index, dimension: 0 })
    }

    pub fn next(&mut self) -> f32 {
        // Roberts's steps for the first three dimensions, then the square roots of primes, then their higher roots.
        const STEPS: [f64; 3] = [0.819_172_513_396, 0.671_043_606_704, 0.549_700_477_902];
        const PRIMES: [u8; 37] = [
            2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61, 67, 71, 73, 79, 83, 89, 97, 101, 103,
            107, 109, 113, 127, 131, 137, 139, 149, 151, 157,
        ];
        let step = STEPS.get(self.dimension).copied().unwrap_or_else(|| {
            let place = self.dimension - STEPS.len();
            f64::from(PRIMES[place % PRIMES.len()]).powf(1.0 / (2 + place / PRIMES.len()) as f64)
        });
        self.dimension += 1;
        let fraction = ((step * 2f64.powi(32)) as u64 as u32).wrapping_mul(self.index).wrapping_add(1 << 31);
        (fraction >> 8) as f32 / (1 << 24) as f32
    }

    /// A direction with this cosine, at a uniform azimuth.
    pub fn around(&mut self, cosine: f32) -> Vec3 {
        (Vec2::from_angle(TAU * self.next()) * sine(cosine)).extend(cosine)
    }

    pub fn cosine_direction(&mut self) -> Vec3 {
        let cosine = self.next().sqrt().max(1e-4);
        self.around(cosine)
    }

    /// A GGX normal that is visible from `w`.
    pub fn visible_normal(&mut self, w: Vec3, alpha: Vec2) -> Vec3 {
        let stretched = (w * alpha.extend(1.0)).normalize();
        let cap = self.next() * (1.0 + stretched.z) - stretched.z;
        let normal = (self.around(cap) + stretched) * alpha.extend(1.0);
        normal.with_z(normal.z.max(1e-7)).normalize()
    }
}

pub fn sine(cosine: f32) -> f32 {
    (1.0 - cosine * cosine).max(0.0).sqrt()
}

/// Smith's Λ for GGX.
fn lambda(w: Vec3, alpha: Vec2) -> f32 {
    ((w * alpha.extend(1.0)).length() / w.z.abs() - 1.0) / 2.0
}

/// The share of the microfacets that `wo` sees.
pub fn masking(wo: Vec3, alpha: Vec2) -> f32 {
    1.0 / (1.0 + lambda(wo, alpha))
}

/// The share of those that `wi` sees too.
pub fn shadowing(wo: Vec3, wi: Vec3, alpha: Vec2) -> f32 {
    1.0 / (1.0 + lambda(wi, alpha) * masking(wo, alpha))
}

/// Snell's law, or 0 under total internal reflection.
fn refracted_cosine(cosine: f32, eta: f32) -> f32 {
    sine(sine(cosine) / eta)
}

/// The direction that `w` has on the other side of a flat boundary, pointing the same way through it.
pub fn bend(w: Vec3, eta: f32) -> Vec3 {
    (w.xy() / eta).extend(refracted_cosine(w.z, eta).max(1e-6))
}

pub fn fresnel(cosine: f32, eta: f32) -> f32 {
    let (cosine, beyond) = (cosine.max(1e-6), refracted_cosine(cosine, eta));
    let amplitude = |first: f32, second: f32| (first - second) / (first + second);
    (amplitude(eta * cosine, beyond).powi(2) + amplitude(cosine, eta * beyond).powi(2)) / 2.0
}

/// A direction, in the frame of the side that it is on, and the share of the energy that goes that way.
#[derive(Clone, Copy)]
pub struct Bounce {
    pub direction: Vec3,
    pub weight: f32,
}

impl Bounce {
    fn new(wo: Vec3, wi: Vec3, alpha: Vec2, share: f32) -> Self {
        if wi.z > 1e-6 {
            Self { direction: wi, weight: share * shadowing(wo, wi, alpha) }
        } else {
            Self { direction: Vec3::Z, weight: 0.0 }
        }
    }

    /// Off a microfacet that reflects everything.
    pub fn mirrored(wo: Vec3, normal: Vec3, alpha: Vec2) -> Self {
        Self::new(wo, (-wo).reflect(normal), alpha, 1.0)
    }
}

/// What one microfacet of a rough dielectric does.
pub struct Crossing {
    pub reflected: Bounce,
    pub transmitted: Bounce,
    pub is_total_reflection: bool,
}

impl Crossing {
    pub fn sample(wo: Vec3, alpha: Vec2, eta: f32, numbers: &mut Numbers) -> Self {
        // Between matched indices there is no surface.
        let alpha = if eta == 1.0 { Vec2::ZERO } else { alpha };
        let normal = numbers.visible_normal(wo, alpha);
        let reflectance = if eta == 1.0 { 0.0 } else { fresnel(wo.dot(normal), eta) };
        let through = (-wo).refract(normal, 1.0 / eta);
        Self {
            reflected: Bounce::new(wo, (-wo).reflect(normal), alpha, reflectance),
            transmitted: Bounce::new(wo, through.with_z(-through.z), alpha, 1.0 - reflectance),
            is_total_reflection: through == Vec3::ZERO,
        }
    }
}
