//! The widths of pbrt's microfacet lobes.

use std::sync::Arc;

use glam::{Vec2, vec2};
use lucerna_content::{Remap, Roughness, Texture};
use lucerna_framegraph::{gpu_constants, gpu_struct};

use crate::materials::layout::BSDF_ANISOTROPIC;
use crate::materials::pack::{Packer, when};

gpu_constants! { RoughnessRemaps {
    const REMAP_NONE: u32 = 0;
    const REMAP_PBRT_V3: u32 = 1;
    const REMAP_SQUARE_ROOT: u32 = 2;
} }

gpu_struct! {
    pub struct GpuRoughness {
        values: Vec2,
        /// A `REMAP_` value.
        remap: u32,
        _pad: u32,
    }
}

impl GpuRoughness {
    /// The slot for v follows the one for u.
    pub fn new(packer: &mut Packer, slot: u32, roughness: &Roughness) -> Self {
        let values = vec2(packer.program.scalar(slot, &roughness.u), packer.program.scalar(slot + 1, &roughness.v));
        let remap = match roughness.remap {
            Remap::None => REMAP_NONE,
            Remap::PbrtV3 => REMAP_PBRT_V3,
            Remap::SquareRoot => REMAP_SQUARE_ROOT,
        };
        Self { values, remap, _pad: 0 }
    }
}

/// `BSDF_ANISOTROPIC`, unless the two widths are the same.
pub fn anisotropy(Roughness { u, v, .. }: &Roughness) -> u32 {
    let same = match (u, v) {
        (Texture::Constant(u), Texture::Constant(v)) => u == v,
        (Texture::Node(u), Texture::Node(v)) => Arc::ptr_eq(u, v),
        _ => false,
    };
    when(!same, BSDF_ANISOTROPIC)
}
