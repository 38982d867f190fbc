//! Glass, thick or thin.

use glam::Vec3;
use lucerna_content::{Dispersion, Roughness, Texture};
use lucerna_framegraph::gpu_struct;

use super::roughness::{GpuRoughness, anisotropy};
use crate::materials::layout::*;
use crate::materials::pack::{Packer, unless_black};
use crate::materials::types::{MaterialRole, MaterialType, MaterialValue};

gpu_struct! {
    struct DielectricMaterial {
        reflectance: Vec3,
        eta: f32,
        transmittance: Vec3,
        /// Where its dispersion starts in `material_tables`.
        bands: u32,
        roughness: GpuRoughness,
    }
}

impl MaterialType for DielectricMaterial {
    const FILE: &str = "lib/material/types/dielectric.hlsl";
    const ROLE: MaterialRole = MaterialRole::Lobes;
}

pub fn pack(
    packer: &mut Packer,
    [reflectance, transmittance, eta]: [&Texture; 3],
    roughness: &Roughness,
    dispersion: Option<&Dispersion>,
) -> MaterialValue {
    let material = DielectricMaterial {
        reflectance: packer.program.color(SLOT_SPECULAR_COLOR, reflectance),
        transmittance: packer.program.color(SLOT_TRANSMITTANCE, transmittance),
        eta: packer.program.scalar(SLOT_ETA, eta),
        roughness: GpuRoughness::new(packer, SLOT_ROUGHNESS_U, roughness),
        bands: packer.dispersion(dispersion),
    };
    let lobes = DIELECTRIC_LOBE | unless_black(transmittance, BSDF_REFRACTS) | anisotropy(roughness);
    MaterialValue::new(material).with_lobes(lobes)
}

pub fn pack_thin(packer: &mut Packer, eta: f32, dispersion: Option<&Dispersion>) -> MaterialValue {
    let bands = packer.dispersion(dispersion);
    let material =
        DielectricMaterial { reflectance: Vec3::ONE, transmittance: Vec3::ONE, eta, bands, ..Default::default() };
    MaterialValue::new(material).with_lobes(DIELECTRIC_LOBE | BSDF_THIN)
}
