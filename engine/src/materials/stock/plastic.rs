//! pbrt-v3's plastic and substrate: a glossy lobe beside, or over, a diffuse one.

use glam::Vec3;
use lucerna_content::{Roughness, Texture};
use lucerna_framegraph::gpu_struct;

use super::roughness::{GpuRoughness, anisotropy};
use crate::materials::layout::*;
use crate::materials::pack::{Packer, unless_black};
use crate::materials::types::{MaterialRole, MaterialType, MaterialValue};

gpu_struct! {
    struct PlasticMaterial { kd: Vec3, ks: Vec3, _pad: [u32; 2], roughness: GpuRoughness }
}

impl MaterialType for PlasticMaterial {
    const FILE: &str = "lib/material/types/plastic.hlsl";
    const ROLE: MaterialRole = MaterialRole::Lobes;
}

pub fn pack(packer: &mut Packer, kd: &Texture, ks: &Texture, roughness: &Roughness) -> MaterialValue {
    value(packer, kd, ks, roughness).with_lobes(unless_black(ks, DIELECTRIC_LOBE | anisotropy(roughness)))
}

pub fn pack_substrate(packer: &mut Packer, kd: &Texture, ks: &Texture, roughness: &Roughness) -> MaterialValue {
    value(packer, kd, ks, roughness).with_lobes(SCHLICK_LOBE | BSDF_SUBSTRATE | anisotropy(roughness))
}

fn value(packer: &mut Packer, kd: &Texture, ks: &Texture, roughness: &Roughness) -> MaterialValue {
    MaterialValue::new(PlasticMaterial {
        kd: packer.program.color(SLOT_COLOR, kd),
        ks: packer.program.color(SLOT_SPECULAR_COLOR, ks),
        roughness: GpuRoughness::new(packer, SLOT_ROUGHNESS_U, roughness),
        _pad: [0; 2],
    })
}
