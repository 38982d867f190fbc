//! Edits the components of one entity.

use std::sync::Arc;

use egui::{DragValue, Slider, Ui};
use glam::{Affine3A, EulerRot, Quat, Vec3};
use hecs::{Component, Entity};
use lucerna_content::{Camera, Emission, Light, Projection};
use lucerna_engine::{Material, Name, Transform, World};

use super::material_editor;
use super::widgets::{bright_color, row, table};

/// What the viewer calls an entity.
pub(super) fn label(world: &World, entity: Entity) -> String {
    let kind = match world.get::<Light>(entity).as_deref() {
        Ok(Light::Point { .. }) => "Point light",
        Ok(Light::Spot { .. }) => "Spot light",
        Ok(Light::Custom { .. }) => "Custom light",
        Ok(Light::Directional { .. }) => "Directional light",
        Ok(Light::Environment { .. }) => "Environment",
        _ if world.get::<Camera>(entity).is_ok() => "Camera",
        _ if world.get::<Emission>(entity).is_ok() => "Area light",
        _ => "Entity",
    };
    world.get::<Name>(entity).map_or_else(|_| format!("{kind} {}", entity.id()), |name| name.0.clone())
}

/// `scale` is a length that is typical of the view, in world units.
pub(super) fn show(ui: &mut Ui, world: &mut World, entity: Entity, scale: f32) {
    edit(ui, world, entity, "Transform", |ui, transform: &mut Transform| edit_transform(ui, transform, scale));
    edit(ui, world, entity, "Material", |ui, material: &mut Material| {
        material_editor::show(ui, Arc::make_mut(&mut material.0))
    });
    edit(ui, world, entity, "Emission", |ui, emission: &mut Emission| {
        row(ui, "radiance", |ui| bright_color(ui, &mut emission.radiance))
            | row(ui, "two-sided", |ui| ui.checkbox(&mut emission.two_sided, "").changed())
    });
    edit(ui, world, entity, "Light", edit_light);
    edit(ui, world, entity, "Camera", |ui, camera| edit_camera(ui, camera, scale));
}

/// Edits a copy, so that the world sees a change, and the path tracer restarts, only when there is one.
fn edit<T: Component + Clone>(
    ui: &mut Ui,
    world: &mut World,
    entity: Entity,
    title: &str,
    editor: impl FnOnce(&mut Ui, &mut T) -> bool,
) {
    let Ok(mut copy) = world.get::<T>(entity).map(|component| T::clone(&component)) else { return };
    ui.add_space(4.0);
    ui.strong(title);
    if table(ui, title, |ui| editor(ui, &mut copy))
        && let Ok(component) = world.get_mut::<T>(entity)
    {
        *component = copy;
    }
}

fn edit_transform(ui: &mut Ui, transform: &mut Transform, scale: f32) -> bool {
    let (mut stretch, rotation, mut position) = transform.to_scale_rotation_translation();
    let (yaw, pitch, roll) = rotation.to_euler(EulerRot::YXZ);
    let mut degrees = Vec3::new(pitch, yaw, roll).map(f32::to_degrees) + 0.0; // The sum has no negative zero.
    let moved = row(ui, "position", |ui| vector(ui, &mut position, 0.002 * scale));
    let turned = row(ui, "rotation", |ui| vector(ui, &mut degrees, 0.5));
    let step = 0.005 * stretch.abs().max_element();
    let stretched = row(ui, "scale", |ui| vector(ui, &mut stretch, step));
    let [pitch, yaw, roll] = degrees.map(f32::to_radians).to_array();
    let edited =
        Affine3A::from_scale_rotation_translation(stretch, Quat::from_euler(EulerRot::YXZ, yaw, pitch, roll), position);
    if moved && position.is_finite() {
        // Moving alone keeps any shear, which the other two rows cannot express.
        transform.translation = position.into();
    } else if (turned || stretched) && edited.inverse().is_finite() {
        transform.0 = edited;
    }
    moved || turned || stretched
}

fn vector(ui: &mut Ui, vector: &mut Vec3, step: f32) -> bool {
    let drag = |value| ui.add(DragValue::new(value).speed(step)).changed();
    vector.as_mut().iter_mut().map(drag).fold(false, |any, changed| any | changed)
}

fn angle(ui: &mut Ui, radians: &mut f32, largest_degrees: f32) -> bool {
    let mut degrees = radians.to_degrees();
    let slider = Slider::new(&mut degrees, 0.1..=largest_degrees).clamping(egui::SliderClamping::Edits);
    let changed = ui.add(slider.suffix("°").max_decimals(1)).changed();
    if changed {
        *radians = degrees.to_radians();
    }
    changed
}

fn edit_light(ui: &mut Ui, light: &mut Light) -> bool {
    let (name, color) = match light {
        Light::Point { intensity, .. } | Light::Spot { intensity, .. } => ("intensity", intensity),
        Light::Custom { scale, .. } => ("scale", scale),
        Light::Directional { irradiance } => ("irradiance", irradiance),
        Light::Environment { radiance, .. } => ("radiance", radiance),
    };
    let mut changed = row(ui, name, |ui| bright_color(ui, color));
    if let Light::Spot { inner_angle, outer_angle, .. } = light {
        changed |= row(ui, "inner angle", |ui| angle(ui, inner_angle, 90.0));
        changed |= row(ui, "outer angle", |ui| angle(ui, outer_angle, 90.0));
        *inner_angle = inner_angle.min(*outer_angle);
    }
    changed
}

fn edit_camera(ui: &mut Ui, camera: &mut Camera, scale: f32) -> bool {
    let length = |ui: &mut Ui, value: &mut f32, step: f32, least: f32| {
        let drag = DragValue::new(value).range(least..=f32::MAX).clamp_existing_to_range(false);
        ui.add(drag.speed(step * scale)).changed()
    };
    let zoomed = match &mut camera.projection {
        Projection::Perspective { fov } => row(ui, "field of view", |ui| angle(ui, fov, 170.0)),
        Projection::Orthographic { scale: size } => row(ui, "half height", |ui| length(ui, size, 0.002, 1e-6 * scale)),
        Projection::Spherical(_) => false,
    };
    zoomed
        | row(ui, "lens radius", |ui| length(ui, &mut camera.lens_radius, 1e-4, 0.0))
        | row(ui, "focus distance", |ui| length(ui, &mut camera.focus_distance, 0.002, 1e-3 * scale))
}
