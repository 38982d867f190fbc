//! The dielectric layer of pbrt-v4's coated materials, and its tables.

use glam::{Vec2, Vec3, vec2};
use lucerna_content::{Coating, Remap, Roughness};
use lucerna_framegraph::gpu_struct;

use super::roughness::{GpuRoughness, anisotropy};
use crate::materials::layout::*;
use crate::materials::pack::{Packer, unless_black};
use crate::materials::tables::{Base, Coat, Layers, Width};

gpu_struct! {
    pub struct GpuCoating {
        roughness: GpuRoughness,
        eta: f32,
        thickness: f32,
        /// Where the coat's table starts, and how many roughnesses it has rows for.
        table: u32,
        rows: u32,
        /// The same for the table of what closed forms leave out.
        response: u32,
        response_rows: u32,
        /// The most times that light bounces off the base.
        bounces: f32,
        _pad: u32,
    }
}

impl GpuCoating {
    pub fn new(packer: &mut Packer, coating: &Coating, base: Base) -> Self {
        let mut coat = Coat { eta: coating_eta(coating), width: width_of(&coating.roughness) };
        let mut packed = Self {
            roughness: GpuRoughness::new(packer, SLOT_COAT_ROUGHNESS_U, &coating.roughness),
            eta: coat.eta,
            thickness: packer.program.scalar(SLOT_THICKNESS, &coating.thickness),
            table: packer.tables.coat(coat, &mut packer.used_tables),
            rows: coat.rows(),
            bounces: (coating.max_depth / 2) as f32,
            ..Self::default()
        };
        if coating_lobes(coating) & BSDF_HAZY != 0 || matches!(base, Base::Metal(_)) {
            // The rows can follow only one roughness.
            if matches!(base, Base::Metal(Width { varies: true, .. })) {
                coat.width.mean = mean_alpha(&coating.roughness);
            }
            let layers = Layers {
                coat,
                base,
                max_events: coating.max_depth,
                thickness: coating.thickness.average().x.max(0.0),
                albedo: coating.albedo.average().clamp(Vec3::ZERO, Vec3::ONE),
                g: coating.g.average().x.clamp(-0.999, 0.999),
            };
            packed.response = packer.tables.response(layers, &mut packer.used_tables);
            packed.response_rows = layers.rows();
        }
        packed
    }
}

pub fn coating_lobes(coating: &Coating) -> u32 {
    BSDF_COATED | anisotropy(&coating.roughness) | unless_black(&coating.albedo, BSDF_HAZY)
}

/// pbrt reads an index of 0 as 1.
pub fn coating_eta(coating: &Coating) -> f32 {
    if coating.eta > 0.0 { coating.eta } else { 1.0 }
}

/// The GGX widths that a layer's tables are made for. All textures get the same, and so share tables.
pub fn width_of(roughness: &Roughness) -> Width {
    const TYPICAL_ALPHA: Vec2 = Vec2::splat(0.2);
    let varies =
        roughness.u.constant().is_none() || roughness.v.constant().is_none() || roughness.remap == Remap::PbrtV3;
    Width { mean: if varies { TYPICAL_ALPHA } else { mean_alpha(roughness) }, varies }
}

/// The square root also stands in for pbrt-v3's remapping, which no file can give a layer.
fn mean_alpha(Roughness { u, v, remap }: &Roughness) -> Vec2 {
    let mean = vec2(u.average().x, v.average().x).max(Vec2::ZERO);
    if *remap == Remap::None { mean } else { mean.map(f32::sqrt) }
}
