//! pbrt's integrators, where their images differ from a plain path tracer's.

use std::f32::consts::PI;

use lucerna_content::load;
use lucerna_engine::World;
use lucerna_passes::testing::Harness;

use crate::harness;

const FLOOR: &str = r#"Shape "disk" "float radius" 100"#;

/// The radiance of the origin, seen from z = 1. The film's type sets the version.
fn radiance(harness: &mut Harness, film: &str, integrator: &str, world: &str) -> f32 {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("scene.pbrt");
    let camera = r#"LookAt 0 0 1  0 0 0  0 1 0  Camera "perspective" "float fov" 0.1"#;
    std::fs::write(&file, format!("{camera} Film \"{film}\" Integrator {integrator} WorldBegin {world}")).unwrap();
    let scene = load(file).unwrap();
    assert_eq!(scene.unsupported, []);
    harness.reset(World::from_scene(&scene));
    harness.renderer.options.film.integrator = scene.film.integrator;
    harness.path_trace(64).mean().y
}

#[track_caller]
fn assert_near(found: f32, expected: f32) {
    assert!((found - expected).abs() <= 0.02 * expected, "{found} is not {expected}");
}

#[test]
fn direct_lighting_has_one_diffuse_bounce() {
    let harness = &mut harness();
    // Everything glows with 1 and reflects a half.
    let world = format!(r#"AreaLightSource "diffuse" "bool twosided" "true" {FLOOR} Shape "sphere" "float radius" 5"#);
    for (integrator, expected) in [(r#""path""#, 2.0), (r#""directlighting""#, 1.5), (r#""whitted""#, 1.5)] {
        assert_near(radiance(harness, "image", integrator, &world), expected);
    }
}

#[test]
fn ambient_occlusion_is_the_open_share_within_reach() {
    let harness = &mut harness();
    let world = format!(r#"{FLOOR} Shape "disk" "float radius" 2 "float height" 2"#);
    assert_near(radiance(harness, "image", r#""ambientocclusion""#, &world), PI / 2.0);
    assert_near(radiance(harness, "rgb", r#""ambientocclusion" "float maxdistance" 1"#, &world), 1.0);
}

#[test]
fn a_shape_with_no_material_casts_a_shadow_unless_the_integrator_knows_media() {
    let harness = &mut harness();
    // A sky that gives the floor 0.5, a sun that gives it as much again, and a shell round the floor and the camera.
    let lights = format!(r#"LightSource "infinite" LightSource "distant" "point3 to" [0 0 -1] "float scale" {PI}"#);
    let world = format!(r#"{lights} {FLOOR} Material "" Shape "sphere" "float radius" 5"#);
    assert_near(radiance(harness, "rgb", r#""volpath""#, &world), 1.0);
    assert_near(radiance(harness, "rgb", r#""path""#, &world), 0.5);
    assert_near(radiance(harness, "image", r#""path""#, &world), 0.0);
}
