//! Lambert's or Oren and Nayar's reflection.

use glam::Vec3;
use lucerna_content::Texture;
use lucerna_framegraph::gpu_struct;

use crate::materials::layout::*;
use crate::materials::pack::{Packer, unless_black};
use crate::materials::types::{MaterialRole, MaterialType, MaterialValue};

gpu_struct! {
    struct DiffuseMaterial { reflectance: Vec3, sigma: f32 }
}

impl MaterialType for DiffuseMaterial {
    const FILE: &str = "lib/material/types/diffuse.hlsl";
    const ROLE: MaterialRole = MaterialRole::Lobes;
}

pub fn pack(packer: &mut Packer, reflectance: &Texture, sigma: &Texture) -> MaterialValue {
    let material = DiffuseMaterial {
        reflectance: packer.program.color(SLOT_COLOR, reflectance),
        sigma: packer.program.scalar(SLOT_ROUGHNESS_U, sigma),
    };
    MaterialValue::new(material).with_lobes(unless_black(sigma, BSDF_OREN_NAYAR))
}
