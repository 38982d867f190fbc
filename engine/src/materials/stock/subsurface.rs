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
        /// Whether that table has one row for each channel.
        is_spectral: u32,
        _pad: [u32; 3],
    }
}

impl MaterialType for SubsurfaceMaterial {
    const FILE: &str = "lib/material/types/subsurface.hlsl";
    const ROLE: MaterialRole = MaterialRole::Lobes;
}

pub fn pack(packer: &mut Packer, source: &Subsurface) -> MaterialValue {
    let ([first, second], is_by_look) = (source.filling.textures(), matches!(source.filling, Filling::Look { .. }));
    let (g, eta) = (source.g.clamp(-0.99, 0.99), source.eta.clamp(1.0 / MAX_INDEX, MAX_INDEX));
    let spectra = source.spectra.as_ref().filter(|it| it.colors.map(Some) == [first.constant(), second.constant()]);
    let table = match spectra {
        Some(spectra) => packer.tables.spectral_diffusion(g, eta, spectra, is_by_look, &mut packer.used_tables),
        None => packer.tables.diffusion(g, eta, &mut packer.used_tables),
    };
    let material = SubsurfaceMaterial {
        reflectance: packer.program.color(SLOT_SPECULAR_COLOR, &source.reflectance),
        transmittance: packer.program.color(SLOT_TRANSMITTANCE, &source.transmittance),
        first: packer.program.color(SLOT_COLOR, first),
        second: packer.program.color(SLOT_LAYER_COLOR, second),
        is_by_look: is_by_look.into(),
        eta,
        mean_transmittance: mean_transmittance(eta),
        table,
        is_spectral: spectra.is_some().into(),
        _pad: [0; 3],
        roughness: GpuRoughness::new(packer, SLOT_ROUGHNESS_U, &source.roughness),
    };
    MaterialValue::new(material).with_lobes(DIELECTRIC_LOBE | BSDF_SUBSURFACE | anisotropy(&source.roughness))
}

/// Beyond this, hardly any light crosses the boundary.
const MAX_INDEX: f32 = 10.0;
