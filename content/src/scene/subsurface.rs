//! Materials in which light travels under the surface.

use super::{Roughness, Texture};

/// pbrt's `subsurface` and `kdsubsurface`: a dielectric boundary, under which light diffuses.
#[derive(Clone, Debug)]
pub struct Subsurface {
    /// What fills the body.
    pub filling: Filling,
    /// The Henyey-Greenstein asymmetry of that.
    pub g: f32,
    /// The boundary's index of refraction.
    pub eta: f32,
    /// Its roughness.
    pub roughness: Roughness,
    /// A tint on what it reflects.
    pub reflectance: Texture,
    /// A tint on what it lets in.
    pub transmittance: Texture,
}

/// Two ways to describe what light diffuses in.
#[derive(Clone, Debug)]
pub enum Filling {
    /// By its coefficients, per world unit.
    Coefficients {
        /// Absorption.
        sigma_a: Texture,
        /// Scattering.
        sigma_s: Texture,
    },
    /// By how it looks.
    Look {
        /// The share of the light that comes out again.
        albedo: Texture,
        /// The mean distance between collisions, in world units.
        free_path: Texture,
    },
}

impl Subsurface {
    /// Its textures, without those of its roughness.
    pub fn textures(&self) -> Vec<&Texture> {
        let (Filling::Coefficients { sigma_a: first, sigma_s: second }
        | Filling::Look { albedo: first, free_path: second }) = &self.filling;
        vec![first, second, &self.reflectance, &self.transmittance]
    }
}
