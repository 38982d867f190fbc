//! pbrt-v3's Disney material, which has a BSDF of its own.

use glam::Vec3;
use lucerna_content::{CustomMaterial, Disney};
use lucerna_framegraph::gpu_struct;

use crate::materials::custom::with_textures;
use crate::materials::layout::BSDF_DIFFUSE_TRANSMISSION;
use crate::materials::pack::{is_constant, when};
use crate::materials::types::{MaterialRole, MaterialType, MaterialValue};

gpu_struct! {
    struct DisneyMaterial {
        color: Vec3,
        metallic: f32,
        eta: f32,
        roughness: f32,
        specular_tint: f32,
        anisotropic: f32,
        sheen: f32,
        sheen_tint: f32,
        clearcoat: f32,
        clearcoat_gloss: f32,
        transmission: f32,
        flatness: f32,
        diffuse_transmission: f32,
        is_thin: u32,
        /// Whether the viewer is behind the surface. Only the shader sets it.
        is_behind: u32,
        _pad: [u32; 3],
    }
}

impl MaterialType for DisneyMaterial {
    const FILE: &str = "lib/material/types/disney.hlsl";
    const ROLE: MaterialRole = MaterialRole::Bsdf;
}

pub fn as_custom(disney: &Disney) -> CustomMaterial {
    let ones = DisneyMaterial {
        color: Vec3::ONE,
        metallic: 1.0,
        eta: 1.0,
        roughness: 1.0,
        specular_tint: 1.0,
        anisotropic: 1.0,
        sheen: 1.0,
        sheen_tint: 1.0,
        clearcoat: 1.0,
        clearcoat_gloss: 1.0,
        transmission: 1.0,
        flatness: 1.0,
        diffuse_transmission: 1.0,
        is_thin: disney.thin.into(),
        ..DisneyMaterial::default()
    };
    let lobes = when(disney.thin || !is_constant(&disney.transmission, 0.0), BSDF_DIFFUSE_TRANSMISSION);
    with_textures(MaterialValue::new(ones).with_lobes(lobes), disney.parameters())
}
