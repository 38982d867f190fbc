//! pbrt's hair, which has a BSDF of its own.

use glam::Vec3;
use lucerna_content::{CustomMaterial, Hair};
use lucerna_framegraph::gpu_struct;

use crate::materials::custom::with_textures;
use crate::materials::layout::BSDF_DIFFUSE_TRANSMISSION;
use crate::materials::types::{MaterialRole, MaterialType, MaterialValue};

gpu_struct! {
    struct HairMaterial {
        color: Vec3,
        eumelanin: f32,
        absorption: Vec3,
        pheomelanin: f32,
        eta: f32,
        roughness_along: f32,
        roughness_around: f32,
        tilt: f32,
        across: f32,
        _pad: [u32; 3],
    }
}

impl MaterialType for HairMaterial {
    const FILE: &str = "lib/material/types/hair.hlsl";
    const ROLE: MaterialRole = MaterialRole::Bsdf;
    const LOBES: u32 = BSDF_DIFFUSE_TRANSMISSION;
}

pub fn as_custom(hair: &Hair) -> CustomMaterial {
    let ones = HairMaterial {
        color: Vec3::ONE,
        absorption: Vec3::ONE,
        eumelanin: 1.0,
        pheomelanin: 1.0,
        eta: 1.0,
        roughness_along: 1.0,
        roughness_around: 1.0,
        tilt: 1.0,
        across: 1.0,
        _pad: [0; 3],
    };
    with_textures(MaterialValue::new(ones), hair.parameters())
}
