//! Point, spot, custom and directional lights.

use std::f32::consts::{PI, TAU};

use glam::{Affine3A, Vec3, Vec3A, vec3};
use lucerna_content::{Light, SpotFalloff};
use lucerna_framegraph::gpu_struct;
use obvhs::aabb::Aabb;

use super::light_type::{CustomLights, LightProfile};
use super::tree::LightBound;
use super::{GpuLight, LIGHT_PUNCTUAL};
use crate::layout::NONE;

/// The least difference in cosine over which a cone fades.
const SHARPEST_RIM: f32 = 1e-6;

gpu_struct! {
    /// A point, spot or custom light, in world space.
    pub struct PunctualLight {
        /// Where it stands.
        pub position: Vec3,
        /// The distance at which it has faded to nothing. Finite.
        pub range: f32,
        /// Its peak radiant intensity, or for a custom light its mean within the cone.
        pub intensity: Vec3,
        /// `t = saturate(cos * cone_scale + cone_offset)` runs from 0 at the cone's rim to 1.
        pub cone_scale: f32,
        /// The direction of a spot light.
        pub axis: Vec3,
        /// See `cone_scale`.
        pub cone_offset: f32,
        /// The coefficients of `t²`, `t³` and `t⁴` in the fade.
        pub falloff: Vec3,
        /// An index into `custom_lights`, or [`NONE`].
        pub custom: u32,
    }
}

gpu_struct! {
    /// Parallel light.
    pub struct DirectionalLight {
        /// Unit, against the light's travel.
        pub to_light: Vec3,
        /// Unused.
        pub _pad: u32,
        /// On a surface that faces it.
        pub irradiance: Vec3,
        /// Unused.
        pub _tail: u32,
    }
}

fn shining_direction(transform: &Affine3A) -> Vec3 {
    transform.transform_vector3(Vec3::NEG_Z).normalize_or(Vec3::NEG_Z)
}

impl PunctualLight {
    /// Packs a light that has a position. A custom one is added to `custom` too. One with an image must have been
    /// made a custom one.
    pub(super) fn new(light: &Light, transform: &Affine3A, custom: &mut CustomLights) -> Option<Self> {
        match *light {
            Light::Point { intensity, range } => Some(Self::point(transform, intensity, range)),
            Light::Spot { intensity, range, inner_angle, outer_angle, falloff } => {
                Some(Self::point(transform, intensity, range).in_cone(inner_angle, outer_angle, falloff))
            }
            Light::Custom { scale, ref profile } => {
                let profile: &LightProfile = profile.downcast_ref()?;
                let spread = profile.spread.clamp(0.0, PI);
                let solid_angle = 2.0 * TAU * (spread / 2.0).sin().powi(2);
                let mean = profile.power / solid_angle;
                let mean = if mean > 0.0 && mean.is_normal() { mean } else { 0.0 };
                let mut light = Self::point(transform, scale * mean, profile.reach);
                light.custom = custom.push(profile, mean, transform, light.axis);
                Some(if spread < PI { light.in_cone(spread, spread, SpotFalloff::Square) } else { light })
            }
            Light::Image { .. } | Light::Directional { .. } | Light::Environment { .. } => None,
        }
    }

    fn point(transform: &Affine3A, intensity: Vec3, range: f32) -> Self {
        Self {
            position: transform.translation.into(),
            range: range.min(f32::MAX.sqrt()),
            intensity,
            cone_scale: 0.0,
            axis: shining_direction(transform),
            cone_offset: 1.0,
            falloff: Vec3::X,
            custom: NONE,
        }
    }

    fn in_cone(self, inner_angle: f32, outer_angle: f32, falloff: SpotFalloff) -> Self {
        let cone_scale = 1.0 / (inner_angle.cos() - outer_angle.cos()).max(SHARPEST_RIM);
        let falloff = match falloff {
            SpotFalloff::Square => Vec3::X,
            SpotFalloff::FourthPower => Vec3::Z,
            SpotFalloff::Smoothstep => vec3(3.0, -2.0, 0.0),
        };
        Self { cone_scale, cone_offset: -outer_angle.cos() * cone_scale, falloff, ..self }
    }

    /// Its leaf in the light tree, given its place in `punctual_lights`.
    pub(super) fn leaf(&self, index: u32) -> (GpuLight, LightBound) {
        let position = Vec3A::from(self.position);
        let is_within_hemisphere = self.cone_offset < 0.0;
        let bound = LightBound {
            id: 0,
            bounds: Aabb::from_point(position),
            plane: (is_within_hemisphere).then_some((position, self.axis.into())),
            intensity: super::brightness(self.intensity),
            is_area: false,
            reach: self.range,
        };
        (GpuLight { kind: LIGHT_PUNCTUAL, primitive: index, ..GpuLight::default() }, bound)
    }
}

impl DirectionalLight {
    pub(super) fn new((light, transform): &(Light, Affine3A)) -> Option<Self> {
        let Light::Directional { irradiance } = *light else { return None };
        Some(Self { to_light: -shining_direction(transform), irradiance, ..Self::default() })
    }
}
