//! Reads glTF's cameras and lights.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::Vec3;

use super::schema;
use crate::{Camera, Light, Projection, SpotFalloff};

/// A camera and the aspect ratio that it asks for, unless it has no field of view.
pub fn camera(camera: &schema::Camera) -> Option<(Camera, Option<f32>)> {
    let is_orthographic = camera.kind == "orthographic" && camera.orthographic.is_some();
    let perspective = camera.perspective.as_ref().filter(|_| !is_orthographic);
    let (projection, aspect, near, far) = match (perspective, &camera.orthographic) {
        (Some(it), _) if it.yfov > 0.0 && it.yfov < PI => {
            (Projection::Perspective { fov: it.yfov }, it.aspect_ratio, it.znear.max(0.0), it.zfar)
        }
        // The specification forbids a near plane behind the camera, but three.js writes and draws one.
        (None, Some(it)) if it.ymag != 0.0 => {
            (Projection::Orthographic { scale: it.ymag.abs() }, Some((it.xmag / it.ymag).abs()), it.znear, it.zfar)
        }
        _ => return None,
    };
    let far = far.filter(|&far| far > near.max(0.0)).unwrap_or(f32::INFINITY);
    Some((Camera { projection, near, far, ignores_scale: true, ..Camera::perspective(1.0) }, aspect))
}

/// A light, unless its type is unknown. Candela and lux are taken as they are, as radiant intensity and irradiance.
pub fn light(light: &schema::Light) -> Option<Light> {
    let intensity = (Vec3::from(light.color) * light.intensity).clamp(Vec3::ZERO, Vec3::MAX);
    let range = if light.range > 0.0 { light.range } else { f32::INFINITY };
    Some(match light.kind.as_str() {
        "directional" => Light::Directional { irradiance: intensity },
        "point" => Light::Point { intensity, range },
        "spot" => {
            let outer_angle = light.spot.outer_cone_angle.clamp(0.0, FRAC_PI_2);
            let inner_angle = light.spot.inner_cone_angle.clamp(0.0, outer_angle);
            Light::Spot { intensity, range, inner_angle, outer_angle, falloff: SpotFalloff::Square }
        }
        _ => return None,
    })
}
