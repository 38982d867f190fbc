//! Burley's (2015) principled material.

use super::Texture;

/// pbrt-v3's `disney`. All its numbers but `eta` run from 0 to 1.
#[derive(Clone, Debug)]
pub struct Disney {
    /// The base colour.
    pub color: Texture,
    /// 0 for a dielectric, 1 for a metal.
    pub metallic: Texture,
    /// The index of refraction.
    pub eta: Texture,
    /// The square root of GGX's alpha.
    pub roughness: Texture,
    /// How far a partly metallic highlight takes the base colour's hue.
    pub specular_tint: Texture,
    /// Stretches the highlight along the tangent.
    pub anisotropic: Texture,
    /// The strength of a glow at grazing angles.
    pub sheen: Texture,
    /// How far that takes the base colour's hue.
    pub sheen_tint: Texture,
    /// The strength of a second highlight.
    pub clearcoat: Texture,
    /// How sharp that is.
    pub clearcoat_gloss: Texture,
    /// The share of the dielectric that refracts.
    pub transmission: Texture,
    /// Whether the surface is a sheet. The next two count only then.
    pub thin: bool,
    /// Blends the diffuse lobe towards one that imitates subsurface scattering.
    pub flatness: Texture,
    /// Twice the share of the diffuse light that leaves on the other side.
    pub diffuse_transmission: Texture,
}

impl Default for Disney {
    /// pbrt's defaults.
    fn default() -> Self {
        Self {
            color: 0.5.into(),
            metallic: 0.0.into(),
            eta: 1.5.into(),
            roughness: 0.5.into(),
            specular_tint: 0.0.into(),
            anisotropic: 0.0.into(),
            sheen: 0.0.into(),
            sheen_tint: 0.5.into(),
            clearcoat: 0.0.into(),
            clearcoat_gloss: 1.0.into(),
            transmission: 0.0.into(),
            thin: false,
            flatness: 0.0.into(),
            diffuse_transmission: 1.0.into(),
        }
    }
}

impl Disney {
    /// Each texture, with its field's name.
    pub fn parameters(&self) -> Vec<(&'static str, &Texture)> {
        vec![
            ("color", &self.color),
            ("metallic", &self.metallic),
            ("eta", &self.eta),
            ("roughness", &self.roughness),
            ("specular_tint", &self.specular_tint),
            ("anisotropic", &self.anisotropic),
            ("sheen", &self.sheen),
            ("sheen_tint", &self.sheen_tint),
            ("clearcoat", &self.clearcoat),
            ("clearcoat_gloss", &self.clearcoat_gloss),
            ("transmission", &self.transmission),
            ("flatness", &self.flatness),
            ("diffuse_transmission", &self.diffuse_transmission),
        ]
    }
}
