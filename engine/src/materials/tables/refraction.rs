//! The albedos of one scattering event at a rough boundary, by relative index of refraction, GGX width and cosine.

use glam::{Vec2, Vec3, Vec4, vec3, vec4};
use rayon::prelude::*;

use super::scattering::{Bounce, Numbers, shadowing, sine};
use super::{ALBEDO_SIZE, REFRACTION_TABLES, TABLE_MAX_INDEX, column_cosine, row_alpha};

const SAMPLES: u32 = 384;
/// glTF's widths end at 1, so rows beyond this width are never read.
const WIDEST_ROW: f32 = 1.1;

/// Each entry holds what is reflected and what is transmitted: first with Schlick's Fresnel term, then with none.
pub fn tables() -> Vec<Vec4> {
    let entry = |index: u32| {
        let (row, table) = (index / ALBEDO_SIZE % ALBEDO_SIZE, index / ALBEDO_SIZE / ALBEDO_SIZE);
        let (cosine, alpha) = (column_cosine(index % ALBEDO_SIZE, ALBEDO_SIZE), row_alpha(row, ALBEDO_SIZE));
        let place = 2.0 * table as f32 / (REFRACTION_TABLES - 1) as f32 - 1.0;
        let eta = TABLE_MAX_INDEX.powf(place * place.abs());
        if alpha > WIDEST_ROW { Vec4::ZERO } else { albedos(vec3(sine(cosine), 0.0, cosine), Vec2::splat(alpha), eta) }
    };
    (0..REFRACTION_TABLES * ALBEDO_SIZE * ALBEDO_SIZE).into_par_iter().map(entry).collect()
}

fn albedos(wo: Vec3, alpha: Vec2, eta: f32) -> Vec4 {
    let f0 = ((eta - 1.0) / (eta + 1.0)).powi(2);
    let mut sum = Vec4::ZERO;
    for mut numbers in Numbers::sequence(SAMPLES) {
        let normal = numbers.visible_normal(wo, alpha);
        let reflected = Bounce::mirrored(wo, normal, alpha).weight;
        let through = (-wo).refract(normal, 1.0 / eta);
        if through == Vec3::ZERO {
            sum += vec4(reflected, 0.0, reflected, 0.0);
            continue;
        }
        let transmitted = if through.z < 0.0 { shadowing(wo, through, alpha) } else { 0.0 };
        let thinner_side = if eta < 1.0 { -through } else { wo };
        let fresnel = f0 + (1.0 - f0) * (1.0 - thinner_side.dot(normal)).powi(5);
        sum += vec4(fresnel * reflected, (1.0 - fresnel) * transmitted, 0.0, transmitted);
    }
    sum / SAMPLES as f32
}
