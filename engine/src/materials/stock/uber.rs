//! pbrt-v3's uber: diffuse and glossy reflection, smooth reflection and refraction, and opacity.

use glam::Vec3;
use lucerna_content::{Roughness, Texture};
use lucerna_framegraph::gpu_struct;

use super::roughness::{GpuRoughness, anisotropy};
use crate::materials::layout::*;
use crate::materials::pack::{Packer, is_constant, unless_black, when};
use crate::materials::types::{MaterialRole, MaterialType, MaterialValue};

gpu_struct! {
    struct UberMaterial {
        kd: Vec3,
        eta: f32,
        ks: Vec3,
        kr: Vec3,
        kt: Vec3,
        opacity: Vec3,
        roughness: GpuRoughness,
    }
}

impl MaterialType for UberMaterial {
    const FILE: &str = "lib/material/types/uber.hlsl";
    const ROLE: MaterialRole = MaterialRole::Lobes;
}

pub fn pack(
    packer: &mut Packer,
    [kd, ks, kr, kt, opacity, eta]: [&Texture; 6],
    roughness: &Roughness,
) -> MaterialValue {
    let material = UberMaterial {
        kd: packer.program.color(SLOT_COLOR, kd),
        ks: packer.program.color(SLOT_SPECULAR_COLOR, ks),
        kr: packer.program.color(SLOT_REFLECTANCE, kr),
        kt: packer.program.color(SLOT_TRANSMITTANCE, kt),
        opacity: packer.program.color(SLOT_LAYER_COLOR, opacity),
        eta: packer.program.scalar(SLOT_ETA, eta),
        roughness: GpuRoughness::new(packer, SLOT_ROUGHNESS_U, roughness),
    };
    let reflects =
        unless_black(ks, DIELECTRIC_LOBE | anisotropy(roughness)) | unless_black(kr, DIELECTRIC_LOBE | BSDF_COAT);
    let lobes = when(!is_constant(eta, 1.0), reflects)
        | unless_black(kt, DIELECTRIC_LOBE | BSDF_COAT | BSDF_REFRACTS)
        | when(!is_constant(opacity, 1.0), BSDF_PASS_THROUGH);
    MaterialValue::new(material).with_lobes(lobes)
}
