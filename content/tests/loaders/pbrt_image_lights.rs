//! pbrt's goniometric and projection lights.

use std::f32::consts::PI;

use glam::{Vec3, vec2};
use lucerna_content::{Light, Throw};

use crate::support::*;

fn folder() -> Folder {
    Folder::new().with("tall.pfm", pfm(&[0.5; 64])).with("grey.exr", exr(0.5))
}

#[test]
fn a_projector_shines_along_z_and_pbrt_v3_throws_upside_down() {
    let v4 = folder().v4(r#"LightSource "projection" "string filename" "tall.pfm""#);
    let v3 = folder().v3(r#"LightSource "projection" "string mapname" "tall.pfm" "float fov" 90"#);
    for (scene, top) in [(v4, Vec3::Y), (v3, Vec3::NEG_Y)] {
        let (Light::Image { shape, .. }, to_world) = light(&scene) else { panic!("it has no image") };
        assert!(matches!(shape.throw, Throw::Slide(corner) if corner.abs_diff_eq(vec2(1.0, 64.0), 1e-3)));
        assert_eq!(
            [Vec3::X, Vec3::Y, Vec3::NEG_Z].map(|axis| to_world.transform_vector3(axis)),
            [Vec3::X, top, Vec3::Z]
        );
    }
}

#[test]
fn power_counts_the_image_and_the_solid_angle() {
    // A slide at 90 degrees is one face of a cube.
    for (kind, solid_angle) in [("goniometric", 4.0 * PI), ("projection", 4.0 * PI / 6.0)] {
        let scene = folder().v4(&format!(r#"LightSource "{kind}" "string filename" "grey.exr" "float power" 10"#));
        let (Light::Image { intensity, .. }, _) = light(&scene) else { panic!("it has no image") };
        assert!((intensity.y * 0.5 * solid_angle / 10.0 - 1.0).abs() < 0.03, "{kind}: {intensity}");
    }
}

#[test]
fn what_has_no_meaning_is_refused_and_a_stretch_is_listed() {
    let load = |light: &str| folder().load(format!("WorldBegin {light}"));
    assert_refused(load(r#"LightSource "goniometric" "string filename" "tall.pfm""#), ":1", "an image of 1x64");
    assert_refused(load(r#"LightSource "projection" "float fov" 180"#), ":1", "below 180");
    assert_listed(&load(r#"Scale 1 2 1 LightSource "projection""#).unwrap(), ":1", "uneven scale");
}
