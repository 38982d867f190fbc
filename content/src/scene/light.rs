//! Sources of light.

use std::any::Any;
use std::f32::consts::PI;
use std::sync::Arc;

use glam::{Vec2, Vec3, uvec2};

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
    /// Shines with an image's colours: a lamp's measured profile, or a slide.
    Image {
        /// Radiant intensity, where the image is 1.
        intensity: Vec3,
        /// The image, and where it is sent.
        shape: LightImage,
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
            Self::Point { .. } | Self::Spot { .. } | Self::Image { .. } | Self::Custom { .. } => LightOrigin::Position,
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

/// A factor on a light's intensity for each direction, in the space of the light's node.
#[derive(Clone, Debug)]
pub struct LightImage {
    /// The factor.
    pub image: Arc<Bitmap>,
    /// From pixels to directions.
    pub throw: Throw,
    /// Takes the nearest pixel, with no filtering.
    pub nearest: bool,
}

/// Where a [`LightImage`] is sent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Throw {
    /// All round.
    Around(SphereLayout),
    /// Onto the plane z = -1, with its right edge at this x and its top at this y.
    Slide(Vec2),
}

impl LightImage {
    /// The factor, integrated over all directions.
    pub fn integral(&self) -> Vec3 {
        let size = self.image.size.as_vec2();
        // The solid angle for each unit of the image's square.
        let stretch = |uv: Vec2| match self.throw {
            Throw::Around(SphereLayout::EqualArea) => 4.0 * PI,
            Throw::Around(SphereLayout::LatLong) => 2.0 * PI * PI * (PI * uv.y).sin(),
            Throw::Slide(corner) => {
                4.0 * corner.element_product() / ((2.0 * uv - 1.0) * corner).extend(1.0).length().powi(3)
            }
        };
        let pixel = |x, y| self.image.texel(x, y).truncate() * stretch((uvec2(x, y).as_vec2() + 0.5) / size);
        let row = |y| (0..self.image.size.x).map(|x| pixel(x, y)).sum::<Vec3>();
        (0..self.image.size.y).map(row).sum::<Vec3>() / size.element_product()
    }
}

/// A rectangle of world space, through which alone an environment's light comes. It shines on the side from which the
/// turn from the first edge to the second is counter-clockwise.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Portal {
    /// One corner.
    pub corner: Vec3,
    /// From there to the two next ones.
    pub edges: [Vec3; 2],
}

/// Radiance by direction, in the space of the light's node.
#[derive(Clone, Debug)]
pub struct EnvironmentMap {
    /// The radiance.
    pub image: Arc<Bitmap>,
    /// From pixels to directions.
    pub layout: SphereLayout,
    /// The only opening that it shines through, if there is one.
    pub portal: Option<Portal>,
}

impl EnvironmentMap {
    /// One that shines from all round.
    pub fn new(image: Arc<Bitmap>, layout: SphereLayout) -> Self {
        Self { image, layout, portal: None }
    }
}

/// How an image covers the sphere of directions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SphereLayout {
    /// Rows run from +z at the top to -z, and columns from +x towards +y.
    LatLong,
    /// Clarberg's equal-area octahedral square, as in pbrt-v4.
    EqualArea,
}
