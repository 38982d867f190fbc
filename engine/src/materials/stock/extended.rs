//! glTF's material with anisotropy, iridescence, diffuse transmission or dispersion. Plain ones do not pay for these.

use glam::{Vec2, Vec3};
use lucerna_content::{Material, Standard};
use lucerna_framegraph::gpu_struct;

use super::standard::{self, StandardMaterial};
use crate::materials::layout::*;
use crate::materials::pack::{Packer, is_constant, unless_black, when};
use crate::materials::types::{MaterialRole, MaterialType, MaterialValue};

gpu_struct! {
    struct ExtendedMaterial {
        standard: StandardMaterial,
        anisotropy_texel: Vec3,
        anisotropy: f32,
        /// The cosine and the sine of its rotation.
        anisotropy_turn: Vec2,
        film_amount: f32,
        film_index: f32,
        behind_color: Vec3,
        behind_share: f32,
        film_nanometres: f32,
        /// Where its dispersion starts in `material_tables`.
        bands: u32,
        _pad: [u32; 2],
    }
}

impl MaterialType for ExtendedMaterial {
    const FILE: &str = "lib/material/types/extended.hlsl";
    const ROLE: MaterialRole = MaterialRole::Lobes;
}

pub fn is_needed_by(standard: &Standard) -> bool {
    standard.anisotropy.is_some() || standard.iridescence.is_some() || !is_constant(&standard.diffuse_transmission, 0.0)
}

pub fn pack(packer: &mut Packer, source: &Standard, whole: &Material) -> MaterialValue {
    let (mut material, program) = (ExtendedMaterial::default(), &mut packer.program);
    material.behind_share = program.scalar(SLOT_ROUGHNESS_V, &source.diffuse_transmission);
    material.behind_color = program.color(SLOT_REFLECTANCE, &source.diffuse_transmission_color);
    if let Some(anisotropy) = &source.anisotropy {
        material.anisotropy = anisotropy.strength;
        material.anisotropy_turn = Vec2::from_angle(anisotropy.rotation);
        material.anisotropy_texel = program.color(SLOT_DIRECTION, &anisotropy.texture);
    }
    if let Some(film) = &source.iridescence {
        material.film_amount = program.scalar(SLOT_ETA, &film.amount);
        material.film_nanometres = program.scalar(SLOT_COAT_ROUGHNESS_V, &film.thickness);
        material.film_index = film.ior;
    }
    let (standard, lobes) = standard::parameters(packer, source, whole.relief.is_some());
    material.bands = packer.dispersion(whole.dispersion.as_ref());
    let more_lobes = when(source.anisotropy.is_some(), BSDF_ANISOTROPIC)
        | unless_black(&source.diffuse_transmission, BSDF_DIFFUSE_TRANSMISSION);
    MaterialValue::new(ExtendedMaterial { standard, ..material }).with_lobes(lobes | more_lobes)
}
