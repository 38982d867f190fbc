//! A boundary under which light diffuses.

use glam::Vec3;
use lucerna_content::{Filling, Subsurface};
use lucerna_framegraph::gpu_struct;

use super::roughness::{GpuRoughness, anisotropy};
use crate::materials::layout::*;
use crate::materials::pack::Packer;
use crate::materials::tables::mean_transmittance;
use crate::materials::types::{MaterialRole, MaterialType, MaterialValue};

gpu_struct! {
    struct SubsurfaceMaterial {
        reflectance: Vec3,
        eta: f32,
        transmittance: Vec3,
        /// The share of diffuse light that the boundary lets in.
        mean_transmittance: f32,
        /// Absorption and scattering, or with `is_by_look` the albedo and the mean free path.
        first: Vec3,
        is_by_look: u32,
        second: Vec3,
        /// Where its profiles start in `material_tables`.
        table: u32,
        roughness: GpuRoughness,
    }
}

impl MaterialType for SubsurfaceMaterial {
    const FILE: &str = "lib/material/types/subsurface.hlsl";
    const ROLE: MaterialRole = MaterialRole::Lobes;
}

pub fn pack(packer: &mut Packer, source: &Subsurface) -> MaterialValue {
    let (is_by_look, first, second) = match &source.filling {
        Filling::Coefficients { sigma_a, sigma_s } => (false, sigma_a, sigma_s),
        Filling::Look { albedo, free_path } => (true, albedo, free_path),
    };
    let eta = source.eta.clamp(1.0 / MAX_INDEX, MAX_INDEX);
    let material = SubsurfaceMaterial {
        reflectance: packer.program.color(SLOT_SPECULAR_COLOR, &source.reflectance),
        transmittance: packer.program.color(SLOT_TRANSMITTANCE, &source.transmittance),
        first: packer.program.color(SLOT_COLOR, first),
        second: packer.program.color(SLOT_LAYER_COLOR, second),
        is_by_look: is_by_look.into(),
        eta,
        mean_transmittance: mean_transmittance(eta),
        table: packer.tables.diffusion(source.g.clamp(-0.99, 0.99), eta, &mut packer.used_tables),
        roughness: GpuRoughness::new(packer, SLOT_ROUGHNESS_U, &source.roughness),
    };
    MaterialValue::new(material).with_lobes(DIELECTRIC_LOBE | BSDF_SUBSURFACE | anisotropy(&source.roughness))
}

/// Beyond this, hardly any light crosses the boundary.
const MAX_INDEX: f32 = 10.0;
