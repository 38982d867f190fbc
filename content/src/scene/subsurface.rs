//! Materials in which light travels under the surface.

use std::sync::Arc;

use glam::Vec3;

use super::{Roughness, Texture};

/// pbrt's `subsurface` and `kdsubsurface`: a dielectric boundary, under which light diffuses.
#[derive(Clone, Debug)]
pub struct Subsurface {
    /// What fills the body.
    pub filling: Filling,
    /// The spectra that its colours stand for. Light diffuses by them for as long as those colours stay the same.
    pub spectra: Option<Arc<FillingSpectra>>,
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

/// A [`Filling`] by wavelength. How far light gets depends so steeply on absorption that three channels are too coarse.
#[derive(Debug)]
pub struct FillingSpectra {
    /// The filling's two colours.
    pub colors: [Vec3; 2],
    /// Their values in each of [`Dispersion::bands`](super::Dispersion::bands).
    pub values: Vec<[f32; 2]>,
}

impl Filling {
    /// Its two textures, in the order of its fields.
    pub fn textures(&self) -> [&Texture; 2] {
        let (Self::Coefficients { sigma_a: first, sigma_s: second } | Self::Look { albedo: first, free_path: second }) =
            self;
        [first, second]
    }
}
