//! Participating media: fog, smoke, fire, and the insides of coloured glass.

use std::sync::Arc;

use glam::{Affine3A, Vec3};

use super::{Bounds, VoxelGrid};

/// A participating medium. Coefficients are per world unit.
#[derive(Clone, Debug, Default)]
pub struct Medium {
    /// Absorption.
    pub sigma_a: Vec3,
    /// Scattering.
    pub sigma_s: Vec3,
    /// The Henyey-Greenstein asymmetry.
    pub g: f32,
    /// How it varies and glows. With `None` it is the same everywhere, and dark.
    pub field: Option<Arc<MediumField>>,
}

/// Fields are compared by their address.
impl PartialEq for Medium {
    fn eq(&self, other: &Self) -> bool {
        let parts = |medium: &Self| (medium.sigma_a, medium.sigma_s, medium.g, medium.field.as_ref().map(Arc::as_ptr));
        parts(self) == parts(other)
    }
}

/// The media on the two sides of a surface. The default [`Medium`] is a vacuum.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Media {
    /// Behind the surface.
    pub inside: Medium,
    /// In front of it.
    pub outside: Medium,
}

/// What a medium is at each point of the world. It stays there when the surface around it moves.
#[derive(Debug, Default)]
pub struct MediumField {
    /// A factor on the medium's coefficients.
    pub density: Density,
    /// The radiance of what absorbs. A thick stretch that scatters nothing looks this bright.
    pub radiance: Vec3,
    /// A factor on the radiance, with one channel or three.
    pub glow: Option<VoxelGrid>,
    /// Another, which is the colour of a temperature.
    pub heat: Option<Heat>,
}

/// A factor on a medium's coefficients.
#[derive(Debug, Default)]
pub enum Density {
    /// 1 everywhere.
    #[default]
    Even,
    /// One channel for both coefficients, or three for absorption and then three for scattering. None is negative.
    Grid(VoxelGrid),
    /// Made of noise.
    Cloud(Cloud),
}

/// pbrt-v4's procedural cloud. In its own space it is solid at y = 0, and thins out up to y = 1.
#[derive(Clone, Debug)]
pub struct Cloud {
    /// From world space to its own.
    pub world_to_cloud: Affine3A,
    /// In its own space. There is nothing outside.
    pub bounds: Bounds,
    /// A factor on the noise.
    pub density: f32,
    /// How far finer noise pushes it about.
    pub wispiness: f32,
    /// That of the coarsest noise.
    pub frequency: f32,
}

/// Temperatures, and how they look.
#[derive(Debug)]
pub struct Heat {
    /// One channel, in any unit.
    pub grid: VoxelGrid,
    /// The grid's values for the first colour and the last. They differ.
    pub range: [f32; 2],
    /// At least two, evenly spread. The first and the last hold beyond the range.
    pub colors: Vec<Vec3>,
}
