//! A Lambertian base under a dielectric layer.

use glam::Vec3;
use lucerna_content::{Coating, Texture};
use lucerna_framegraph::gpu_struct;

use super::coating::{GpuCoating, coating_lobes};
use crate::materials::layout::*;
use crate::materials::pack::Packer;
use crate::materials::tables::Base;
use crate::materials::types::{MaterialRole, MaterialType, MaterialValue};

gpu_struct! {
    struct CoatedDiffuseMaterial { reflectance: Vec3, _pad: u32, coating: GpuCoating }
}

impl MaterialType for CoatedDiffuseMaterial {
    const FILE: &str = "lib/material/types/coated_diffuse.hlsl";
    const ROLE: MaterialRole = MaterialRole::Lobes;
}

pub fn pack(packer: &mut Packer, reflectance: &Texture, coating: &Coating) -> MaterialValue {
    let material = CoatedDiffuseMaterial {
        reflectance: packer.program.color(SLOT_COLOR, reflectance),
        coating: GpuCoating::new(packer, coating, Base::Lambertian),
        _pad: 0,
    };
    MaterialValue::new(material).with_lobes(DIELECTRIC_LOBE | coating_lobes(coating))
}
