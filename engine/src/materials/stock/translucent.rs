//! pbrt-v3's translucent: diffuse and glossy lobes on both sides.

use glam::Vec3;
use lucerna_content::{Roughness, Texture};
use lucerna_framegraph::gpu_struct;

use super::roughness::{GpuRoughness, anisotropy};
use crate::materials::layout::*;
use crate::materials::pack::{Packer, unless_black};
use crate::materials::types::{MaterialRole, MaterialType, MaterialValue};

gpu_struct! {
    struct TranslucentMaterial {
        kd: Vec3,
        ks: Vec3,
        reflected: Vec3,
        transmitted: Vec3,
        roughness: GpuRoughness,
    }
}

impl MaterialType for TranslucentMaterial {
    const FILE: &str = "lib/material/types/translucent.hlsl";
    const ROLE: MaterialRole = MaterialRole::Lobes;
}

pub fn pack(packer: &mut Packer, [kd, ks, reflect, transmit]: [&Texture; 4], roughness: &Roughness) -> MaterialValue {
    let material = TranslucentMaterial {
        kd: packer.program.color(SLOT_COLOR, kd),
        ks: packer.program.color(SLOT_SPECULAR_COLOR, ks),
        reflected: packer.program.color(SLOT_REFLECTANCE, reflect),
        transmitted: packer.program.color(SLOT_TRANSMITTANCE, transmit),
        roughness: GpuRoughness::new(packer, SLOT_ROUGHNESS_U, roughness),
    };
    let glossy = unless_black(ks, DIELECTRIC_LOBE | BSDF_REFRACTS | anisotropy(roughness));
    MaterialValue::new(material).with_lobes(BSDF_DIFFUSE_TRANSMISSION | glossy)
}
