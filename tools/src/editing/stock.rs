//! The fields of the stock components. Saved files hold their titles and names, so those must stay as they are.

use std::ops::RangeInclusive;
use std::sync::Arc;

use egui::{DragValue, Slider, SliderClamping};
use glam::{Affine3A, EulerRot, Mat3A, Quat, Vec3};
use lucerna_content::{Camera, Emission, Light, Projection};
use lucerna_engine::{Material, Transform};

use super::fields::Fields;
use super::inspector::Inspector;
use super::material::{material_fields, tint};
use crate::ui::widgets::vector;

pub(super) const TRANSFORM: &str = "Transform";
pub(super) const CAMERA: &str = "Camera";

/// In degrees.
const SPOT_ANGLES: RangeInclusive<f32> = 0.0..=180.0;
const FIELDS_OF_VIEW: RangeInclusive<f32> = 0.001..=179.9;

pub(crate) fn inspectors() -> Vec<Inspector> {
    vec![
        transform_inspector(),
        Inspector::new("Material", |fields, material: &mut Material| {
            material_fields(fields, Arc::make_mut(&mut material.0));
        }),
        Inspector::new("Emission", emission_fields),
        Inspector::new("Light", light_fields),
        Inspector::new(CAMERA, camera_fields),
    ]
}

pub(crate) fn transform_inspector() -> Inspector {
    Inspector::new(TRANSFORM, transform_fields)
}

/// What is stored is the matrix, since a rotation and a scale cannot express a shear.
fn transform_fields(fields: &mut Fields, transform: &mut Transform) {
    let (mut stretch, rotation, mut position) = transform.to_scale_rotation_translation();
    if fields.vector("position", &mut position, 0.002 * fields.length) && position.is_finite() {
        transform.translation = position.into();
    }
    let mut axes = transform.matrix3.to_cols_array_2d();
    if fields.hidden("axes", &mut axes) {
        transform.matrix3 = Mat3A::from_cols_array_2d(&axes);
    }

    let (yaw, pitch, roll) = rotation.to_euler(EulerRot::YXZ);
    let mut degrees = Vec3::new(pitch, yaw, roll).map(f32::to_degrees) + 0.0; // The sum has no negative zero.
    let step = 0.005 * stretch.abs().max_element();
    let turned = fields.widget("rotation", |ui| vector(ui, &mut degrees, 0.5));
    let stretched = fields.widget("scale", |ui| vector(ui, &mut stretch, step));
    let [pitch, yaw, roll] = degrees.map(f32::to_radians).to_array();
    let edited =
        Affine3A::from_scale_rotation_translation(stretch, Quat::from_euler(EulerRot::YXZ, yaw, pitch, roll), position);
    if (turned || stretched) && edited.inverse().is_finite() {
        transform.0 = edited;
    }
}

fn emission_fields(fields: &mut Fields, emission: &mut Emission) {
    fields.color("radiance", &mut emission.radiance);
    if let Some(texture) = &mut emission.texture {
        tint(fields, "texture", texture, false);
    }
    fields.flag("two-sided", &mut emission.two_sided);
}

fn light_fields(fields: &mut Fields, light: &mut Light) {
    let (name, color) = match light {
        Light::Point { intensity, .. } | Light::Spot { intensity, .. } | Light::Image { intensity, .. } => {
            ("intensity", intensity)
        }
        Light::Custom { scale, .. } => ("scale", scale),
        Light::Directional { irradiance } => ("irradiance", irradiance),
        Light::Environment { radiance, .. } => ("radiance", radiance),
    };
    fields.color(name, color);
    if let Light::Spot { inner_angle, outer_angle, .. } = light
        && angle(fields, "inner angle", inner_angle, SPOT_ANGLES)
            | angle(fields, "outer angle", outer_angle, SPOT_ANGLES)
    {
        *inner_angle = inner_angle.min(*outer_angle);
    }
}

fn camera_fields(fields: &mut Fields, camera: &mut Camera) {
    match &mut camera.projection {
        Projection::Perspective { fov } => _ = angle(fields, "field of view", fov, FIELDS_OF_VIEW),
        Projection::Orthographic { scale } => length(fields, "half height", scale, 0.002, f32::MIN_POSITIVE),
        Projection::Spherical(_) => {}
    }
    length(fields, "lens radius", &mut camera.lens_radius, 1e-4, 0.0);
    length(fields, "focus distance", &mut camera.focus_distance, 0.002, f32::MIN_POSITIVE);
}

/// It is shown and stored in degrees.
fn angle(fields: &mut Fields, name: &str, radians: &mut f32, range: RangeInclusive<f32>) -> bool {
    let mut degrees = radians.to_degrees();
    let changed = fields.value(name, &mut degrees, |ui, degrees| {
        let slider = Slider::new(degrees, range.clone()).clamping(SliderClamping::Edits);
        ui.add(slider.suffix("°").max_decimals(1)).changed()
    });
    if changed {
        fields.require_within(name, degrees, &range);
        *radians = degrees.to_radians();
    }
    changed
}

/// A drag changes it by `step` typical lengths for each point.
fn length(fields: &mut Fields, name: &str, length: &mut f32, step: f32, least: f32) {
    let speed = step * fields.length;
    let changed = fields.value(name, length, |ui, length| {
        ui.add(DragValue::new(length).range(least..=f32::MAX).clamp_existing_to_range(false).speed(speed)).changed()
    });
    if changed && *length < least {
        fields.refuse(name, if least > 0.0 { "it is not above 0" } else { "it is negative" }.into());
    }
}
