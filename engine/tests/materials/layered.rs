//! The closed forms and tables of the layered materials, against a plain random walk like pbrt-v4's.

use std::f32::consts::TAU;

use fastrand::Rng;
use glam::{Vec2, Vec3};
use lucerna_content::{Coating, MaterialKind, Metal, Remap, Roughness};

use crate::Failures;
use crate::catalogue::{coating, disguised, rough, v4};
use crate::probe::{probe, questions, viewer};

const WALKS: usize = 1 << 16;

#[derive(Clone, Copy, Debug)]
struct Case {
    coat_alpha: f32,
    eta: f32,
    thickness: f32,
    albedo: f32,
    g: f32,
    reflectance: f32,
    max_depth: u32,
    /// Absent for a Lambertian base.
    metal_alpha: Option<f32>,
}

fn around_z(cosine: f32, random: &mut Rng) -> Vec3 {
    (Vec2::from_angle(TAU * random.f32()) * (1.0 - cosine * cosine).max(0.0).sqrt()).extend(cosine)
}

/// For the index `eta + i k`, from the complex amplitudes.
fn fresnel(cosine: f32, eta: f32, k: f32) -> f32 {
    let index_squared = Vec2::new(eta * eta - k * k, 2.0 * eta * k);
    let radicand = index_squared - Vec2::X * (1.0 - cosine * cosine);
    let beyond = Vec2::from_angle(radicand.to_angle() / 2.0) * radicand.length().sqrt();
    let power = |before: Vec2| (before - beyond).length_squared() / (before + beyond).length_squared();
    (power(Vec2::X * cosine) + power(index_squared * cosine)) / 2.0
}

/// A normal that faces a ray, and is visible to it.
fn facet(ray: Vec3, alpha: f32, random: &mut Rng) -> Vec3 {
    let stretch = Vec3::new(alpha, alpha, -ray.z.signum());
    let toward = (-ray * stretch).normalize();
    ((around_z(random.f32() * (1.0 + toward.z) - toward.z, random) + toward) * stretch).normalize()
}

/// The chance that a ray which a facet sent along `after` leaves on the intended side, and is not shadowed.
fn survival(before: Vec3, after: Vec3, reflects: bool, alpha: f32) -> f32 {
    let lambda = |w: Vec3| ((1.0 + alpha * alpha * (1.0 / (w.z * w.z) - 1.0)).sqrt() - 1.0) / 2.0;
    if reflects == (before.z * after.z < 0.0) {
        (1.0 + lambda(before)) / (1.0 + lambda(before) + lambda(after))
    } else {
        0.0
    }
}

impl Case {
    fn hit_coat(&self, ray: Vec3, random: &mut Rng) -> (Vec3, f32) {
        let eta = if ray.z < 0.0 { self.eta } else { 1.0 / self.eta };
        let normal = facet(ray, self.coat_alpha, random);
        let reflects = random.f32() < fresnel(-ray.dot(normal), eta, 0.0);
        let after = if reflects { ray.reflect(normal) } else { ray.refract(normal, 1.0 / eta) };
        (after, survival(ray, after, reflects, self.coat_alpha))
    }

    fn hit_base(&self, ray: Vec3, random: &mut Rng) -> (Vec3, f32) {
        let Some(alpha) = self.metal_alpha else { return (around_z(random.f32().sqrt(), random), self.reflectance) };
        let normal = facet(ray, alpha, random);
        let k = 2.0 * (self.reflectance / (1.0 - self.reflectance)).sqrt();
        let after = ray.reflect(normal);
        (after, fresnel(-ray.dot(normal), 1.0 / self.eta, k / self.eta) * survival(ray, after, true, alpha))
    }

    /// Henyey-Greenstein, by rejection.
    fn scatter(&self, ray: Vec3, random: &mut Rng) -> (Vec3, f32) {
        loop {
            let after = around_z(2.0 * random.f32() - 1.0, random);
            let spread = (1.0 + self.g * self.g - 2.0 * self.g * ray.dot(after)) / (1.0 - self.g.abs()).powi(2);
            if random.f32() < spread.powf(-1.5) {
                return (after, self.albedo);
            }
        }
    }

    /// The direction in which light leaves, and how much.
    fn walk(&self, wo: Vec3, random: &mut Rng) -> (Vec3, f32) {
        let (mut ray, mut weight) = self.hit_coat(-wo, random);
        let mut height = self.thickness;
        if ray.z > 0.0 {
            return (ray, weight);
        }
        for _ in 0..self.max_depth {
            let reached = height - ray.z * (1.0 - random.f32()).ln();
            height = reached.clamp(0.0, self.thickness);
            let (after, factor) = match reached {
                _ if reached <= 0.0 => self.hit_base(ray, random),
                _ if reached >= self.thickness => self.hit_coat(ray, random),
                _ => self.scatter(ray, random),
            };
            (ray, weight) = (after, weight * factor);
            if weight == 0.0 || reached >= self.thickness && ray.z > 0.0 {
                return (ray, weight);
            }
        }
        (ray, 0.0)
    }

    fn kind(&self, is_textured: bool) -> MaterialKind {
        let roughness = |alpha: f32| {
            if is_textured {
                Roughness { u: disguised(alpha), v: disguised(alpha), remap: Remap::None }
            } else {
                rough(alpha, alpha)
            }
        };
        let coating = Coating {
            max_depth: self.max_depth,
            ..coating(self.coat_alpha, self.eta, self.thickness, self.albedo, self.g)
        };
        let reflectance = self.reflectance.into();
        match self.metal_alpha {
            Some(alpha) => MaterialKind::CoatedConductor {
                metal: Metal::Reflectance(reflectance),
                roughness: roughness(alpha),
                coating,
            },
            None => MaterialKind::CoatedDiffuse {
                reflectance,
                coating: Coating { roughness: roughness(self.coat_alpha), ..coating },
            },
        }
    }
}

/// All the energy, that within 25 degrees of the mirror direction, and that within 45 of the normal.
fn shares(wo: Vec3, samples: impl Iterator<Item = (Vec3, f32)>) -> Vec3 {
    let mirror = (-wo).reflect(Vec3::Z);
    let share =
        |(wi, weight): (Vec3, f32)| weight * Vec3::new(1.0, f32::from(wi.dot(mirror) > 0.906), f32::from(wi.z > 0.707));
    (samples.map(|sample| share(sample).as_dvec3()).sum::<glam::DVec3>() / WALKS as f64).as_vec3()
}

/// The tolerances are shares of the incident energy, for the albedo and for its parts.
fn compare(cases: &[Case], is_textured: bool, albedo_tolerance: f32, shape_tolerance: f32) {
    let (mut failures, mut random) = (Failures::default(), Rng::with_seed(3));
    for case in cases {
        let material = v4("layered", case.kind(is_textured));
        for cosine in [0.95, 0.6, 0.2] {
            let wo = viewer(cosine);
            let expected = shares(wo, (0..WALKS).map(|_| case.walk(wo, &mut random)));
            let answers = probe().ask("scatter", &material, &questions(wo, &vec![Vec3::Z; WALKS]));
            let actual = shares(wo, answers.iter().map(|answer| (answer.sampled, answer.weight.x)));
            let holds =
                (actual.x - expected.x).abs() < albedo_tolerance && actual.abs_diff_eq(expected, shape_tolerance);
            failures.require(holds, || format!("{case:?} at {cosine}: {actual:.4} is not {expected:.4}"));
        }
    }
}

const PAINT: Case = Case {
    coat_alpha: 0.0,
    eta: 1.5,
    thickness: 0.01,
    albedo: 0.0,
    g: 0.0,
    reflectance: 0.7,
    max_depth: 10,
    metal_alpha: None,
};
const LACQUER: Case = Case { reflectance: 0.85, metal_alpha: Some(0.3), ..PAINT };

#[test]
fn a_clear_coat_over_a_diffuse_base_matches_the_walk() {
    let cases = [
        PAINT,
        Case { coat_alpha: 0.1, reflectance: 1.0, ..PAINT },
        Case { max_depth: 100, reflectance: 1.0, ..PAINT },
        Case { coat_alpha: 0.7, eta: 2.2, ..PAINT },
        Case { coat_alpha: 0.3, eta: 1.1, thickness: 0.4, ..PAINT },
        Case { coat_alpha: 0.2, eta: 0.8, ..PAINT },
    ];
    compare(&cases, false, 0.007, 0.007);
}

#[test]
fn a_hazy_coat_matches_the_walk() {
    let cases = [
        Case { thickness: 0.3, albedo: 0.8, ..PAINT },
        Case { coat_alpha: 0.3, thickness: 2.0, albedo: 0.95, g: -0.4, ..PAINT },
        Case { coat_alpha: 0.1, thickness: 1.0, albedo: 0.5, g: 0.6, ..PAINT },
        Case { thickness: 0.3, albedo: 0.8, ..LACQUER },
    ];
    compare(&cases, false, 0.01, 0.02);
}

#[test]
fn a_coated_conductor_matches_the_walk() {
    let cases = [
        LACQUER,
        Case { metal_alpha: Some(0.0), ..LACQUER },
        Case { metal_alpha: Some(0.08), thickness: 0.2, eta: 1.8, ..LACQUER },
        Case { metal_alpha: Some(0.7), reflectance: 0.4, ..LACQUER },
        Case { coat_alpha: 0.1, max_depth: 40, ..LACQUER },
        Case { coat_alpha: 0.3, metal_alpha: Some(0.0), ..LACQUER },
        Case { coat_alpha: 0.5, metal_alpha: Some(0.1), eta: 1.3, ..LACQUER },
    ];
    compare(&cases, false, 0.012, 0.04);
}

#[test]
fn textured_roughness_finds_its_row() {
    compare(&[Case { coat_alpha: 0.45, ..PAINT }, LACQUER], true, 0.015, 0.03);
}
