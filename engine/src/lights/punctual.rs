//! Point, spot and directional lights.

use std::f32::consts::FRAC_PI_2;

use glam::{Affine3A, Vec3, Vec3A, vec3};
use lucerna_content::{Light, SpotFalloff};
use lucerna_framegraph::gpu_struct;
use obvhs::aabb::Aabb;

use super::tree::LightBound;
use super::{GpuLight, LIGHT_PUNCTUAL};

gpu_struct! {
    /// A point or spot light, in world space.
    pub struct PunctualLight {
        /// Where it stands.
        pub position: Vec3,
        /// The distance at which it has faded to nothing. Finite.
        pub range: f32,
        /// Its peak radiant intensity.
        pub intensity: Vec3,
        /// `t = saturate(cos * cone_scale + cone_offset)` runs from 0 at the cone's rim to 1.
        pub cone_scale: f32,
        /// The direction of a spot light.
        pub axis: Vec3,
        /// See `cone_scale`.
        pub cone_offset: f32,
        /// The coefficients of `t²`, `t³` and `t⁴` in the fade.
        pub falloff: Vec3,
        /// The angle from the axis beyond which it gives no light.
        pub outer_angle: f32,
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
    pub(super) fn new((light, transform): &(Light, Affine3A)) -> Option<Self> {
        let (Light::Point { intensity, range } | Light::Spot { intensity, range, .. }) = *light else { return None };
        let point = Self {
            position: transform.translation.into(),
            range: range.min(f32::MAX.sqrt()),
            intensity,
            cone_scale: 0.0,
            axis: shining_direction(transform),
            cone_offset: 1.0,
            falloff: Vec3::X,
            outer_angle: std::f32::consts::PI,
        };
        let Light::Spot { inner_angle, outer_angle, falloff, .. } = *light else { return Some(point) };
        let cone_scale = 1.0 / (inner_angle.cos() - outer_angle.cos()).max(1e-6);
        let falloff = match falloff {
            SpotFalloff::Square => Vec3::X,
            SpotFalloff::FourthPower => Vec3::Z,
            SpotFalloff::Smoothstep => vec3(3.0, -2.0, 0.0),
        };
        Some(Self { cone_scale, cone_offset: -outer_angle.cos() * cone_scale, falloff, outer_angle, ..point })
    }

    /// Its leaf in the light tree, given its place in `punctual_lights`.
    pub(super) fn leaf(&self, index: u32) -> (GpuLight, LightBound) {
        let position = Vec3A::from(self.position);
        let bound = LightBound {
            id: 0,
            bounds: Aabb::from_point(position),
            plane: (self.outer_angle < FRAC_PI_2).then_some((position, self.axis.into())),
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
