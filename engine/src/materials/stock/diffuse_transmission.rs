//! A sheet that scatters diffusely to both sides.

use glam::Vec3;
use lucerna_content::Texture;
use lucerna_framegraph::gpu_struct;

use crate::materials::layout::*;
use crate::materials::pack::Packer;
use crate::materials::types::{MaterialRole, MaterialType, MaterialValue};

gpu_struct! {
    struct DiffuseTransmissionMaterial { reflectance: Vec3, transmittance: Vec3, _pad: [u32; 2] }
}

impl MaterialType for DiffuseTransmissionMaterial {
    const FILE: &str = "lib/material/types/diffuse_transmission.hlsl";
    const ROLE: MaterialRole = MaterialRole::Lobes;
}

pub fn pack(packer: &mut Packer, reflectance: &Texture, transmittance: &Texture) -> MaterialValue {
    let material = DiffuseTransmissionMaterial {
        reflectance: packer.program.color(SLOT_COLOR, reflectance),
        transmittance: packer.program.color(SLOT_TRANSMITTANCE, transmittance),
        _pad: [0; 2],
    };
    MaterialValue::new(material).with_lobes(BSDF_DIFFUSE_TRANSMISSION)
}
