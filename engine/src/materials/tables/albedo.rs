//! The directional albedos of the glossy lobes, by cosine and GGX width.

use glam::{Vec2, Vec3, Vec4, vec3, vec4};
use rayon::prelude::*;

use super::scattering::{Bounce, Numbers, fresnel, masking, sine};
use super::{ALBEDO_SIZE, MIN_SHEEN_ALPHA, PLASTIC_ETA, column_cosine, row_alpha};

/// The side of the grids that are integrated over.
const STEPS: u32 = 20;

/// The tables at `TABLE_GGX` and `TABLE_OTHER_LOBES`.
pub fn tables() -> Vec<Vec4> {
    let cell = |index: u32| {
        let cosine = column_cosine(index % ALBEDO_SIZE, ALBEDO_SIZE);
        let (wo, alpha) = (vec3(sine(cosine), 0.0, cosine), row_alpha(index / ALBEDO_SIZE, ALBEDO_SIZE));
        let (schlick, plastic) = ggx(wo, Vec2::splat(alpha));
        (schlick, vec4(sheen(wo, alpha.clamp(MIN_SHEEN_ALPHA, 1.0)), plastic, 0.0, 0.0))
    };
    let (first, second): (Vec<_>, Vec<_>) = (0..ALBEDO_SIZE * ALBEDO_SIZE).into_par_iter().map(cell).unzip();
    [first, second].concat()
}

/// The factors of F0 and F90 for Smith's visibility and for the substrate's, and the plastic's albedo.
fn ggx(wo: Vec3, alpha: Vec2) -> (Vec4, f32) {
    let count = 2 * STEPS * STEPS;
    let (mut schlick, mut plastic) = (Vec4::ZERO, 0.0);
    for mut numbers in Numbers::sequence(count) {
        let normal = numbers.visible_normal(wo, alpha);
        let Bounce { direction: wi, weight } = Bounce::mirrored(wo, normal, alpha);
        if weight > 0.0 {
            let cosine = wo.dot(normal);
            let substrate = wi.z * wo.z / (cosine * wo.z.max(wi.z) * masking(wo, alpha));
            let edge = (1.0 - cosine).powi(5);
            schlick += vec4(weight, weight, substrate, substrate) * vec4(1.0 - edge, edge, 1.0 - edge, edge);
            plastic += weight * fresnel(cosine, PLASTIC_ETA);
        }
    }
    (schlick / count as f32, plastic / count as f32)
}

/// Estevez and Kulla's (2017) fit to the shadowing of fibres.
fn sheen_lambda(cosine: f32, alpha: f32) -> f32 {
    let blend = |rough: f32, smooth: f32| rough + (smooth - rough) * (1.0 - alpha).powi(2);
    let fit = |x: f32| {
        let curve = blend(21.5473, 25.3245) / (1.0 + blend(3.82987, 3.32435) * x.powf(blend(0.19823, 0.16801)));
        curve + blend(-1.9776, -1.27393) * x + blend(-4.32054, -4.85967)
    };
    (if cosine < 0.5 { fit(cosine) } else { 2.0 * fit(0.5) - fit(1.0 - cosine) }).exp()
}

/// By the midpoint rule, with more steps near the horizon, where the lobe lies.
fn sheen(wo: Vec3, alpha: f32) -> f32 {
    let midpoints = || (0..STEPS).map(|step| (step as f32 + 0.5) / STEPS as f32);
    let ring = |root: f32| {
        let cosine = root * root;
        let distribution = |turn: f32| {
            let wi = (Vec2::from_angle(turn * std::f32::consts::PI) * sine(cosine)).extend(cosine);
            (2.0 + 1.0 / alpha) * sine((wo + wi).normalize().z).powf(1.0 / alpha)
        };
        let shadowing = 1.0 / (1.0 + sheen_lambda(wo.z, alpha) + sheen_lambda(cosine, alpha));
        2.0 * root * shadowing * midpoints().map(distribution).sum::<f32>()
    };
    midpoints().map(ring).sum::<f32>() / (4.0 * wo.z * (STEPS * STEPS) as f32)
}
