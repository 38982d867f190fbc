//! Whole images with a registered light and shape.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Affine3A, Quat, Vec3, vec3};
use lucerna_content::{self as content, Camera, Emission, Light, Projection, Quadric, TriangleMesh};
use lucerna_engine::{Entity, LightType, Material, Mesh, Transform, World};
use lucerna_passes::hybrid;
use lucerna_passes::testing::Harness;

use crate::types::{Halves, unit_ball};

const SIDE: u32 = 32;
/// Half the width of the wall that the camera sees.
const HALF_WIDTH: f32 = 4.0;

/// A white wall at z = 0, seen square on.
fn wall() -> Harness {
    let mut world = World::new();
    let white = Material::new(content::Material::diffuse(Vec3::ONE));
    world.spawn((Mesh::new(TriangleMesh::quad()), white, Transform(Affine3A::from_scale(Vec3::splat(40.0)))));
    let camera = Camera { projection: Projection::Orthographic { scale: HALF_WIDTH }, ..Camera::perspective(1.0) };
    world.spawn((camera, Transform::at(9.0 * Vec3::Z)));
    let mut harness = Harness::new(world, SIDE, SIDE);
    harness.renderer.options.film.max_depth = 1;
    harness
}

fn halves(reach: f32, spread: f32) -> Light {
    Halves { intensity: 10.0, reach, spread, _pad: 0 }.into_light()
}

#[test]
fn a_light_shines_as_its_shader_says_within_its_cone_and_reach() {
    const HEIGHT: f32 = 2.0;
    let mut harness = wall();
    // Its right is the image's top, and its top the image's left. The scale changes nothing.
    let turned =
        Affine3A::from_scale_rotation_translation(Vec3::splat(3.0), Quat::from_rotation_z(FRAC_PI_2), HEIGHT * Vec3::Z);
    let lamp = harness.world.spawn((Transform(turned),));
    harness.world.spawn((Transform(turned), Light::Point { intensity: Vec3::ONE, range: f32::INFINITY }));
    for (reach, spread) in [(f32::INFINITY, PI), (4.0, PI), (f32::INFINITY, 0.8)] {
        harness.world.insert_one(lamp, halves(reach, spread)).unwrap();
        let image = harness.path_trace(256);
        for (x, y) in [(12, 12), (19, 12), (12, 19), (19, 19), (24, 6), (1, 30)] {
            let [right, down] = [x, y].map(|index| ((index as f32 + 0.5) / SIDE as f32 * 2.0 - 1.0) * HALF_WIDTH);
            let distance = vec3(right, down, HEIGHT).length();
            let is_in_cone = (HEIGHT / distance).acos() < spread;
            let window = if is_in_cone { (1.0 - (distance / reach).powi(4)).max(0.0) } else { 0.0 };
            let intensity = 1.0 + 10.0 * window * vec3(f32::from(down < 0.0), f32::from(right < 0.0), 1.0);
            let (found, expected) = (image.at(x, y), intensity * HEIGHT / distance.powi(3) / PI);
            assert!((found / expected).abs_diff_eq(Vec3::ONE, 0.1), "{found} for {expected}: {x} {y} {reach} {spread}");
        }
    }
}

#[test]
fn a_glowing_shape_that_states_its_area_lights_as_a_quadric_does() {
    let mut harness = wall();
    let stretched = Affine3A::from_scale_rotation_translation(vec3(0.3, 0.1, 0.2), Quat::IDENTITY, vec3(0.0, 5.0, 2.0));
    let lamp = harness.world.spawn((Transform(stretched), Emission::new(Vec3::splat(100.0))));
    let [shape, quadric] = [unit_ball(), Mesh::new(Quadric::sphere(1.0))].map(|mesh| {
        harness.world.insert_one(lamp, mesh).unwrap();
        harness.path_trace(256)
    });
    assert!(shape.error_from(&quadric) < 0.05, "{}", shape.error_from(&quadric));
}

#[test]
fn hybrid_agrees_with_the_path_tracer_on_their_light_shadow_and_reflection() {
    let mut harness = wall();
    let mut add = |mesh: Mesh, transform: Affine3A, material| -> Entity {
        harness.world.spawn((mesh, Transform(transform), Material::new(material)))
    };
    let ball =
        add(unit_ball(), Affine3A::from_translation(vec3(-1.5, 0.0, 1.5)), content::Material::diffuse(Vec3::ONE));
    // Tilted so that it shows the ball.
    let tilt = Quat::from_rotation_y(-PI / 4.0);
    let mirror = Affine3A::from_scale_rotation_translation(Vec3::splat(3.0), tilt, vec3(2.5, 0.0, 1.5));
    add(Mesh::new(TriangleMesh::quad()), mirror, content::Material::standard(Vec3::ONE, 1.0, 0.0));
    harness.world.spawn((Transform::at(vec3(0.0, -1.5, 4.0)), halves(9.0, 1.4)));
    harness.renderer.options.film.max_depth = 2;
    harness.renderer.controls.switch("refraction", false);

    let image = harness.frames(16, |frame| hybrid(frame).radiance);
    let error = image.error_from(&harness.path_trace(128));
    harness.world.despawn(ball).unwrap();
    let error_without = image.error_from(&harness.path_trace(128));
    assert!(error < 0.1 && error_without > 2.0 * error, "the error is {error}, and {error_without} with no ball");
}
