//! What a material is to the light that crosses it: a wall, a pane, or the boundary of a volume.

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::Arc;

use lucerna_content::{Convention, Material, MaterialKind, Texture};
use rustc_hash::FxBuildHasher;

use super::layout::{BSDF_DIFFUSE_TRANSMISSION, BSDF_PASS_THROUGH, BSDF_REFRACTS, BSDF_THIN, MATCHED_INDICES};
use crate::layout::{INSTANCE_HAZY, INSTANCE_INTERFACE, INSTANCE_PANE, INSTANCE_TRANSMISSIVE, INSTANCE_VOLUME};

/// A smoother pane is a mirror to the shaders, and paths find the glow of a rougher one by themselves.
const HAZY_ROUGHNESS: Range<f32> = 0.03..0.3;

/// What an instance needs to know of its material.
#[derive(Clone, Copy)]
pub struct Boundary {
    /// `INSTANCE_` bits.
    pub flags: u32,
    /// The index of refraction behind the surface.
    pub index: f32,
    /// A hash of the colour that the surface gives to what crosses it.
    pub tint: u32,
}

impl Boundary {
    /// `lobes` are the material's `BSDF_` bits, and `parts` the boundaries of the materials that it mixes.
    pub fn of(material: &Material, lobes: u32, parts: impl Iterator<Item = Self>) -> Self {
        let plain = |flags| Self { flags, index: 1.0, tint: 0 };
        let (index, tint) = match &material.kind {
            MaterialKind::Interface => return plain(INSTANCE_INTERFACE),
            MaterialKind::Mix { .. } => {
                let either = parts.fold(0, |flags, part| flags | part.flags);
                return plain(if either == 0 {
                    0
                } else {
                    INSTANCE_TRANSMISSIVE | either & (INSTANCE_PANE | INSTANCE_HAZY)
                });
            }
            MaterialKind::Standard(standard) => (standard.ior, hash_of(&standard.base_color)),
            MaterialKind::Dielectric { eta, transmittance, .. } => (eta.average().x, hash_of(transmittance)),
            MaterialKind::Uber { eta, kt, .. } => (eta.average().x, hash_of(kt)),
            _ => (1.0, 0),
        };
        if lobes & (BSDF_REFRACTS | BSDF_THIN | BSDF_PASS_THROUGH) == 0 || lobes & BSDF_DIFFUSE_TRANSMISSION != 0 {
            return plain(0);
        }
        // In pbrt all glass stops shadow rays, and its index is taken against air. So it is for a custom material that
        // refracts, whose index only its shader knows.
        let hides_index = matches!(material.kind, MaterialKind::Custom(_)) && lobes & BSDF_REFRACTS != 0;
        if material.convention != Convention::Gltf || hides_index {
            return plain(INSTANCE_TRANSMISSIVE);
        }
        if lobes & BSDF_REFRACTS == 0 {
            return plain(INSTANCE_TRANSMISSIVE | INSTANCE_PANE | if is_hazy(material) { INSTANCE_HAZY } else { 0 });
        }
        let bends_nothing = (index - 1.0).abs() < MATCHED_INDICES;
        let pane = if bends_nothing || lobes & BSDF_PASS_THROUGH != 0 { INSTANCE_PANE } else { 0 };
        Self { flags: INSTANCE_TRANSMISSIVE | INSTANCE_VOLUME | pane, index, tint }
    }
}

fn is_hazy(material: &Material) -> bool {
    let MaterialKind::Standard(standard) = &material.kind else { return false };
    standard.roughness.constant().is_none_or(|roughness| HAZY_ROUGHNESS.contains(&roughness.x))
}

fn hash_of(texture: &Texture) -> u32 {
    match texture {
        Texture::Constant(color) => FxBuildHasher.hash_one(color.to_array().map(f32::to_bits)) as u32,
        Texture::Node(node) => FxBuildHasher.hash_one(Arc::as_ptr(node)) as u32,
    }
}
