//! A mirror with the same colour at all angles.

use glam::Vec3;
use lucerna_content::Texture;
use lucerna_framegraph::gpu_struct;

use crate::materials::layout::*;
use crate::materials::pack::Packer;
use crate::materials::types::{MaterialRole, MaterialType, MaterialValue};

gpu_struct! {
    struct MirrorMaterial { reflectance: Vec3, _pad: u32 }
}

impl MaterialType for MirrorMaterial {
    const FILE: &str = "lib/material/types/mirror.hlsl";
    const ROLE: MaterialRole = MaterialRole::Lobes;
}

pub fn pack(packer: &mut Packer, reflectance: &Texture) -> MaterialValue {
    let material = MirrorMaterial { reflectance: packer.program.color(SLOT_SPECULAR_COLOR, reflectance), _pad: 0 };
    MaterialValue::new(material).with_lobes(SCHLICK_LOBE | BSDF_TINTED)
}
