//! Chiang et al.'s (2016) model of a hair.

use super::{Texture, TextureNode};

/// pbrt's `hair`. What its first four fields absorb adds up.
#[derive(Clone, Debug)]
pub struct Hair {
    /// For each radius that light travels inside.
    pub absorption: Texture,
    /// The colour that a dense mass of such hair has.
    pub color: Texture,
    /// The concentration of the brown pigment: 0.3 is blond, 1.3 brown and 8 black.
    pub eumelanin: Texture,
    /// That of the red pigment.
    pub pheomelanin: Texture,
    /// The index of refraction.
    pub eta: Texture,
    /// Along the hair, from 0 to 1: pbrt's `beta_m`.
    pub roughness_along: Texture,
    /// Around it: pbrt's `beta_n`.
    pub roughness_around: Texture,
    /// The tilt of its scales, in degrees.
    pub tilt: Texture,
    /// Where a point lies, from 0 at one edge of the hair to 1 at the other.
    pub across: Texture,
}

impl Default for Hair {
    /// pbrt's defaults, with no pigment.
    fn default() -> Self {
        Self {
            absorption: 0.0.into(),
            color: 1.0.into(),
            eumelanin: 0.0.into(),
            pheomelanin: 0.0.into(),
            eta: 1.55.into(),
            roughness_along: 0.3.into(),
            roughness_around: 0.3.into(),
            tilt: 2.0.into(),
            across: TextureNode::V.into(),
        }
    }
}

impl Hair {
    /// Each texture, with its field's name.
    pub fn parameters(&self) -> Vec<(&'static str, &Texture)> {
        vec![
            ("color", &self.color),
            ("absorption", &self.absorption),
            ("eumelanin", &self.eumelanin),
            ("pheomelanin", &self.pheomelanin),
            ("eta", &self.eta),
            ("roughness_along", &self.roughness_along),
            ("roughness_around", &self.roughness_around),
            ("tilt", &self.tilt),
            ("across", &self.across),
        ]
    }
}
