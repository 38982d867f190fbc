//! A colour that no light changes.

use glam::Vec3;
use lucerna_content::Texture;
use lucerna_framegraph::gpu_struct;

use crate::materials::layout::*;
use crate::materials::pack::Packer;
use crate::materials::types::{MaterialRole, MaterialType, MaterialValue};

gpu_struct! {
    struct UnlitMaterial { color: Vec3, _pad: u32 }
}

impl MaterialType for UnlitMaterial {
    const FILE: &str = "lib/material/types/unlit.hlsl";
    const ROLE: MaterialRole = MaterialRole::Unlit;
}

pub fn pack(packer: &mut Packer, color: &Texture) -> MaterialValue {
    MaterialValue::new(UnlitMaterial { color: packer.program.color(SLOT_COLOR, color), _pad: 0 })
}
