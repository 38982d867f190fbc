//! One of two other materials, chosen at random at each hit.

use glam::Vec3;
use lucerna_content::Texture;
use lucerna_framegraph::gpu_struct;

use crate::materials::layout::*;
use crate::materials::pack::{Packer, when};
use crate::materials::types::{MaterialRole, MaterialType, MaterialValue};

gpu_struct! {
    struct MixMaterial {
        amount: Vec3,
        /// Rows of the material table.
        first: u32,
        second: u32,
        _pad: [u32; 3],
    }
}

impl MaterialType for MixMaterial {
    const FILE: &str = "lib/material/types/mix.hlsl";
    const ROLE: MaterialRole = MaterialRole::Mix;
}

pub fn pack(packer: &mut Packer, amount: &Texture, [first, second]: [u32; 2]) -> MaterialValue {
    let material = MixMaterial { amount: packer.program.color(SLOT_COLOR, amount), first, second, _pad: [0; 3] };
    let may_be_colored = amount.constant().is_none_or(|value| value != Vec3::splat(value.x));
    MaterialValue::new(material).with_lobes(when(may_be_colored, BSDF_TINTED))
}
