//! A metal, with the exact Fresnel term.

use glam::Vec3;
use lucerna_content::{Metal, Roughness, Texture};
use lucerna_framegraph::gpu_struct;

use super::roughness::{GpuRoughness, anisotropy};
use crate::materials::layout::*;
use crate::materials::pack::Packer;
use crate::materials::types::{MaterialRole, MaterialType, MaterialValue};

gpu_struct! {
    pub struct ConductorMaterial {
        eta: Vec3,
        k_is_reflectance: u32,
        k: Vec3,
        _pad: u32,
        roughness: GpuRoughness,
    }
}

impl MaterialType for ConductorMaterial {
    const FILE: &str = "lib/material/types/conductor.hlsl";
    const ROLE: MaterialRole = MaterialRole::Lobes;
}

impl ConductorMaterial {
    pub fn new(packer: &mut Packer, metal: &Metal, roughness: &Roughness) -> Self {
        let (eta, k) = match metal {
            Metal::Ior { eta, k } => (eta, k),
            Metal::Reflectance(reflectance) => (&Texture::from(1.0), reflectance),
        };
        Self {
            eta: packer.program.color(SLOT_COLOR, eta),
            k: packer.program.color(SLOT_SPECULAR_COLOR, k),
            k_is_reflectance: matches!(metal, Metal::Reflectance(_)).into(),
            roughness: GpuRoughness::new(packer, SLOT_ROUGHNESS_U, roughness),
            _pad: 0,
        }
    }
}

pub fn pack(packer: &mut Packer, metal: &Metal, roughness: &Roughness) -> MaterialValue {
    let material = ConductorMaterial::new(packer, metal, roughness);
    MaterialValue::new(material).with_lobes(CONDUCTOR_LOBE | anisotropy(roughness))
}
