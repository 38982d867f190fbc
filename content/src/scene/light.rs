//! Sources of light.

use std::any::Any;
use std::sync::Arc;

use glam::Vec3;

use super::{Bitmap, Texture};

/// Light that leaves a surface equally in all directions.
#[derive(Clone, Debug)]
pub struct Emission {
    /// The radiance.
    pub radiance: Vec3,
    /// Multiplies the radiance.
    pub texture: Option<Texture>,
    /// Whether the back emits too.
    pub two_sided: bool,
}

impl Emission {
    /// The same radiance everywhere on the front.
    pub fn new(radiance: Vec3) -> Self {
        Self { radiance, texture: None, two_sided: false }
    }
}

/// A light with no surface. It stands at its node's origin and points along -z. The node's scale does not change it.
#[derive(Clone, Debug)]
pub enum Light {
    /// Shines equally in all directions.
    Point {
        /// Radiant intensity.
        intensity: Vec3,
        /// The distance at which it has faded to nothing, as glTF defines it, or infinity.
        range: f32,
    },
    /// Shines in a cone.
    Spot {
        /// Radiant intensity along the axis.
        intensity: Vec3,
        /// As for a point light.
        range: f32,
        /// The angle from the axis at which it starts to fade.
        inner_angle: f32,
        /// The angle from the axis at which it ends.
        outer_angle: f32,
        /// How it fades between the two.
        falloff: SpotFalloff,
    },
    /// Parallel light.
    Directional {
        /// Irradiance on a surface that faces it.
        irradiance: Vec3,
    },
    /// Light from infinitely far away on all sides.
    Environment {
        /// The radiance, or the factor on the map's.
        radiance: Vec3,
        /// How the radiance varies with direction.
        map: Option<EnvironmentMap>,
    },
    /// Shines as a shader says. The engine's `LightType::into_light` makes one.
    Custom {
        /// Multiplies the intensity that the shader gives.
        scale: Vec3,
        /// Its type and parameters, which only the engine reads.
        profile: Arc<dyn Any + Send + Sync>,
    },
}

impl Light {
    /// Where its light comes from, which decides how it is sampled.
    pub fn origin(&self) -> LightOrigin {
        match self {
            Self::Point { .. } | Self::Spot { .. } | Self::Custom { .. } => LightOrigin::Position,
            Self::Directional { .. } => LightOrigin::Direction,
            Self::Environment { .. } => LightOrigin::AllSides,
        }
    }
}

/// Where a [`Light`]'s light comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LightOrigin {
    /// One point of the scene.
    Position,
    /// One direction, infinitely far away.
    Direction,
    /// Every direction, infinitely far away.
    AllSides,
}

/// How a spot light fades, in `t`, which is linear in the cosine and runs from 0 at the rim to 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SpotFalloff {
    /// `t²`, as in glTF.
    Square,
    /// `t⁴`, as in pbrt-v3.
    FourthPower,
    /// `t² (3 - 2t)`, as in pbrt-v4.
    Smoothstep,
}

/// Radiance by direction, in the space of the light's node.
#[derive(Clone, Debug)]
pub struct EnvironmentMap {
    /// The radiance.
    pub image: Arc<Bitmap>,
    /// From pixels to directions.
    pub layout: SphereLayout,
}

/// How an image covers the sphere of directions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SphereLayout {
    /// Rows run from +z at the top to -z, and columns from +x towards +y.
    LatLong,
    /// Clarberg's equal-area octahedral square, as in pbrt-v4.
    EqualArea,
}
