//! Reads an FBX file's cameras and lights.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::Vec3;
use ufbx::{Exporter, LightDecay, LightType};

use super::nodes::index_of;
use crate::models::{ModelContext, affine, vector};
use crate::{Camera, Light, Projection, SpotFalloff};

/// Old files hold the views of their program's own windows, under names that start so.
const WINDOW_CAMERA: &str = "Producer ";

/// Call this once the objects are in the scene. Hiding a node does not hide its camera.
pub fn add_all(file: &ufbx::Scene, shown: &[&ufbx::Node], context: &mut ModelContext) {
    for node in file.nodes.iter().filter(|node| !node.element.name.starts_with(WINDOW_CAMERA)) {
        let Some(described) = &node.camera else { continue };
        let Some(camera) = camera(described, node) else {
            context.diagnostics.warn(context.place("camera", &node.element.name), "it has no field of view (left out)");
            continue;
        };
        if context.scene.first_camera().is_none() {
            context.scene.film.set_aspect(described.aspect_ratio as f32);
        }
        context.scene.nodes[index_of(node)].camera = Some(camera);
    }
    let mut middle = None;
    for node in shown {
        let Some(described) = node.light.as_ref().filter(|light| light.cast_light) else { continue };
        let middle = *middle.get_or_insert_with(|| context.scene.bounds().center());
        let distance = middle.distance(affine(&node.node_to_world).translation.into());
        let place = context.place("light", &node.element.name);
        if matches!(described.type_, LightType::Area | LightType::Volume) {
            context.diagnostics.add(&place, "an area or volume light (a point light)");
        }
        if described.type_ != LightType::Directional && described.decay != LightDecay::Quadratic {
            let feature = "a light that does not fade with the square of distance (one that does, as bright mid-scene)";
            context.diagnostics.add(&place, feature);
        }
        context.scene.nodes[index_of(node)].light = Some(light(described, file, distance));
    }
}

fn camera(camera: &ufbx::Camera, node: &ufbx::Node) -> Option<Camera> {
    let projection = match camera.projection_mode {
        ufbx::ProjectionMode::Perspective => {
            let fov = camera.field_of_view_deg.y.to_radians() as f32;
            (fov > 0.0 && fov < PI).then_some(Projection::Perspective { fov })?
        }
        ufbx::ProjectionMode::Orthographic => {
            let scale = (camera.orthographic_size.y as f32 / 2.0 * affine(&node.node_to_world).y_axis.length()).abs();
            scale.is_normal().then_some(Projection::Orthographic { scale })?
        }
    };
    Some(Camera { projection, ignores_scale: true, ..Camera::perspective(1.0) })
}

/// `distance` is that to the middle of the scene, in metres.
fn light(light: &ufbx::Light, file: &ufbx::Scene, distance: f32) -> Light {
    let is_from_blender = matches!(file.metadata.exporter, Exporter::BlenderBinary | Exporter::BlenderAscii);
    let unit = file.settings.unit_meters as f32;
    // Blender writes watts, or a sun's irradiance. Elsewhere, a light of 1 shows a white surface as 1, one unit away.
    let factor = match (light.type_, light.decay) {
        (LightType::Directional, _) if is_from_blender => 1.0,
        (LightType::Directional, _) => PI,
        _ if is_from_blender => 1.0 / (4.0 * PI),
        (_, LightDecay::None) => PI * distance * distance,
        (_, LightDecay::Linear) => PI * unit * distance,
        (_, LightDecay::Quadratic) => PI * unit * unit,
        (_, LightDecay::Cubic) => PI * unit.powi(3) / distance,
    };
    let intensity = vector(light.color) * light.intensity as f32 * factor;
    let (intensity, range) =
        (if intensity.is_finite() { intensity.max(Vec3::ZERO) } else { Vec3::ZERO }, f32::INFINITY);
    match light.type_ {
        LightType::Directional => Light::Directional { irradiance: intensity },
        LightType::Spot => {
            // The file has the cones' whole angles, in degrees.
            let half = |angle: f64| if angle > 0.0 { (angle.to_radians() as f32 / 2.0).min(FRAC_PI_2) } else { 0.0 };
            let inner_angle = half(light.inner_angle);
            let outer_angle = half(light.outer_angle).max(inner_angle);
            Light::Spot { intensity, range, inner_angle, outer_angle, falloff: SpotFalloff::Square }
        }
        LightType::Point | LightType::Area | LightType::Volume => Light::Point { intensity, range },
    }
}
