//! glTF's metallic-roughness model and its extensions.

use glam::Vec3;
use lucerna_content::Standard;
use lucerna_framegraph::gpu_struct;

use crate::layout::NONE;
use crate::materials::layout::*;
use crate::materials::pack::{Packer, is_constant, unless_black, when};
use crate::materials::types::{MaterialRole, MaterialType, MaterialValue};

gpu_struct! {
    pub(super) struct StandardMaterial {
        base_color: Vec3,
        metallic: f32,
        roughness: f32,
        occlusion: f32,
        ior: f32,
        transmission: f32,
        specular_color: Vec3,
        specular: f32,
        sheen_color: Vec3,
        sheen_roughness: f32,
        clearcoat: f32,
        clearcoat_roughness: f32,
        /// Where the albedos of a rough boundary start in `material_tables`, or `NONE` for a smooth one.
        refraction_table: u32,
        _pad: u32,
    }
}

impl MaterialType for StandardMaterial {
    const FILE: &str = "lib/material/types/standard.hlsl";
    const ROLE: MaterialRole = MaterialRole::Lobes;
}

pub fn pack(packer: &mut Packer, standard: &Standard, has_relief: bool) -> MaterialValue {
    let (material, lobes) = parameters(packer, standard, has_relief);
    MaterialValue::new(material).with_lobes(lobes)
}

/// The struct and its `BSDF_` bits. No texture may be added after these.
pub(super) fn parameters(packer: &mut Packer, standard: &Standard, has_relief: bool) -> (StandardMaterial, u32) {
    let lobes = lobes(standard, has_relief);
    if lobes & BSDF_CLEARCOAT != 0 {
        packer.entry.coat_relief_scale = packer.normal_map(SLOT_COAT_RELIEF, &standard.clearcoat_relief);
    }
    let is_rough_solid = lobes & BSDF_REFRACTS != 0 && !is_constant(&standard.roughness, 0.0);
    let refraction_table = if is_rough_solid { packer.tables.refraction(&mut packer.used_tables) } else { NONE };
    let program = &mut packer.program;
    let material = StandardMaterial {
        refraction_table,
        base_color: program.color(SLOT_COLOR, &standard.base_color),
        metallic: program.scalar(SLOT_METALLIC, &standard.metallic),
        roughness: program.scalar(SLOT_ROUGHNESS_U, &standard.roughness),
        ior: standard.ior,
        transmission: program.scalar(SLOT_TRANSMITTANCE, &standard.transmission),
        specular_color: program.color(SLOT_SPECULAR_COLOR, &standard.specular_color),
        specular: program.scalar(SLOT_SPECULAR, &standard.specular),
        sheen_color: program.color(SLOT_LAYER_COLOR, &standard.sheen_color),
        sheen_roughness: program.scalar(SLOT_SHEEN_ROUGHNESS, &standard.sheen_roughness),
        clearcoat: program.scalar(SLOT_THICKNESS, &standard.clearcoat),
        clearcoat_roughness: program.scalar(SLOT_COAT_ROUGHNESS_U, &standard.clearcoat_roughness),
        occlusion: packer.occlusion(&standard.occlusion),
        _pad: 0,
    };
    (material, lobes)
}

fn lobes(standard: &Standard, has_relief: bool) -> u32 {
    // glTF gives an index of 0 to a dielectric that reflects everything.
    let refracts = standard.solid && standard.ior > 0.0;
    let coat_normal = when(has_relief || standard.clearcoat_relief.is_some(), BSDF_COAT_NORMAL);
    SCHLICK_LOBE
        | unless_black(&standard.transmission, if refracts { BSDF_REFRACTS } else { BSDF_THIN })
        | unless_black(&standard.clearcoat, BSDF_COAT | BSDF_CLEARCOAT | coat_normal)
        | unless_black(&standard.sheen_color, BSDF_SHEEN)
        | when(standard.ior != 1.5 || !is_constant(&standard.specular_color, 1.0), BSDF_UNUSUAL_SPECULAR)
}
