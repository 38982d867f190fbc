//! How sharply a material can scatter, and so whether it can make caustics.

use glam::Vec3;
use lucerna_content::{Convention, Material, MaterialKind, Roughness, Texture};

use super::MaterialRole;
use super::layout::{BSDF_COAT, BSDF_FOURIER, BSDF_REFRACTS, BSDF_SPECULAR, BSDF_THIN};

/// The shaders take a lobe with a smaller GGX width for a mirror.
const MIRROR_ALPHA: f32 = 1e-3;
/// A glTF material that is at least this rough focuses nothing.
const MATTE_ROUGHNESS: f32 = 0.6;

/// The sharpest that a material may be anywhere. A texture or a user's shader is taken to reach any value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gloss {
    /// All of its lobes are broad.
    Matte,
    /// It may have a narrow lobe.
    Glossy,
    /// It may reflect or refract perfectly, so that no light sample can pass it.
    Perfect,
}

impl Gloss {
    /// `lobes` are the material's `BSDF_` bits.
    pub(super) fn of(material: &Material, role: MaterialRole, lobes: u32) -> Self {
        let is_glossy = match &material.kind {
            MaterialKind::Standard(standard) => {
                may_be_below(&standard.roughness, MATTE_ROUGHNESS) || lobes & BSDF_COAT != 0
            }
            MaterialKind::Custom(_) => true,
            _ => role == MaterialRole::Bsdf || lobes & (BSDF_SPECULAR | BSDF_COAT | BSDF_FOURIER) != 0,
        };
        match (may_be_perfect(material, role, lobes), is_glossy) {
            (true, _) => Self::Perfect,
            (false, true) => Self::Glossy,
            (false, false) => Self::Matte,
        }
    }
}

fn may_be_below(texture: &Texture, limit: f32) -> bool {
    texture.constant().is_none_or(|value| value.x < limit)
}

fn may_be_perfect(material: &Material, role: MaterialRole, lobes: u32) -> bool {
    let is_smooth = |roughness: &Roughness| may_be_below(&roughness.u, MIRROR_ALPHA);
    let transmits = lobes & (BSDF_REFRACTS | BSDF_THIN) != 0;
    match &material.kind {
        MaterialKind::Mirror { .. } | MaterialKind::ThinDielectric { .. } => true,
        MaterialKind::Dielectric { roughness, eta, .. } => is_smooth(roughness) || eta.constant() == Some(Vec3::ONE),
        MaterialKind::Conductor { roughness, .. } => material.convention != Convention::PbrtV3 && is_smooth(roughness),
        MaterialKind::CoatedDiffuse { coating, .. } => is_smooth(&coating.roughness),
        MaterialKind::CoatedConductor { roughness, coating, .. } => {
            is_smooth(roughness) || is_smooth(&coating.roughness)
        }
        MaterialKind::Uber { kr, kt, opacity, .. } => {
            [kr, kt].iter().any(|lobe| lobe.constant() != Some(Vec3::ZERO)) || may_be_below(opacity, 1.0)
        }
        // Its opaque lobes always keep some width.
        MaterialKind::Standard(standard) => transmits && may_be_below(&standard.roughness, MIRROR_ALPHA.sqrt()),
        MaterialKind::Custom(_) => transmits || role == MaterialRole::Lobes && lobes & (BSDF_SPECULAR | BSDF_COAT) != 0,
        _ => false,
    }
}
