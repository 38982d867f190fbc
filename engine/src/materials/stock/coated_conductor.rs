//! A metal under a dielectric layer.

use lucerna_content::{Coating, Metal, Roughness};
use lucerna_framegraph::gpu_struct;

use super::coating::{GpuCoating, coating_eta, coating_lobes, width_of};
use super::conductor::ConductorMaterial;
use super::roughness::anisotropy;
use crate::materials::layout::*;
use crate::materials::pack::Packer;
use crate::materials::tables::{Base, widening};
use crate::materials::types::{MaterialRole, MaterialType, MaterialValue};

gpu_struct! {
    struct CoatedConductorMaterial {
        metal: ConductorMaterial,
        coating: GpuCoating,
        /// How much of the coat's GGX width the metal's lobe takes on.
        widening: f32,
        /// Whether the rows of the response are for the coat's roughness, and not the metal's.
        rows_follow_coat: u32,
        _pad: [u32; 2],
    }
}

impl MaterialType for CoatedConductorMaterial {
    const FILE: &str = "lib/material/types/coated_conductor.hlsl";
    const ROLE: MaterialRole = MaterialRole::Lobes;
}

pub fn pack(packer: &mut Packer, metal: &Metal, roughness: &Roughness, coating: &Coating) -> MaterialValue {
    let material = CoatedConductorMaterial {
        metal: ConductorMaterial::new(packer, metal, roughness),
        coating: GpuCoating::new(packer, coating, Base::Metal(width_of(roughness))),
        widening: widening(coating_eta(coating)),
        rows_follow_coat: u32::from(!width_of(roughness).varies),
        _pad: [0; 2],
    };
    let lobes = CONDUCTOR_LOBE | BSDF_BURIED | BSDF_COAT | anisotropy(roughness) | coating_lobes(coating);
    MaterialValue::new(material).with_lobes(lobes)
}
