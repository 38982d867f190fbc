//! Small scenes, and ways to compare their images.

use std::ops::Range;

use glam::{Affine3A, Quat, Vec3, vec3};
use lucerna_content::{self as content, Camera, Emission, Light, TriangleMesh};
use lucerna_engine::{Entity, Material, Mesh, Transform, World};
use lucerna_passes::hybrid;
use lucerna_passes::testing::{Harness, TestImage};

/// The width and height of every image.
pub const SIDE: u32 = 48;
/// The switches of every pass that traces.
pub const TRACING: [&str; 4] = ["shadows", "global-illumination", "reflections", "refraction"];

pub fn matte(color: Vec3) -> content::Material {
    content::Material::standard(color, 0.0, 0.7)
}

pub fn grey() -> content::Material {
    matte(Vec3::splat(0.7))
}

pub fn block(world: &mut World, center: Vec3, size: Vec3, material: content::Material) -> Entity {
    let transform = Affine3A::from_scale_rotation_translation(size, Quat::IDENTITY, center);
    world.spawn((Transform(transform), Mesh::new(TriangleMesh::cube()), Material::new(material)))
}

/// A square whose front looks along `normal`.
pub fn panel(world: &mut World, center: Vec3, normal: Vec3, side: f32, material: content::Material) -> Entity {
    let rotation = Quat::from_rotation_arc(Vec3::Z, normal);
    let transform = Affine3A::from_scale_rotation_translation(Vec3::splat(side), rotation, center);
    world.spawn((Transform(transform), Mesh::new(TriangleMesh::quad()), Material::new(material)))
}

pub fn glowing(world: &mut World, entity: Entity, radiance: Vec3) -> Entity {
    world.insert_one(entity, Emission::new(radiance)).unwrap();
    entity
}

pub fn point_light(world: &mut World, position: Vec3, intensity: f32) -> Entity {
    world.spawn((Transform::at(position), Light::Point { intensity: Vec3::splat(intensity), range: f32::INFINITY }))
}

pub fn sky(world: &mut World) {
    world.spawn((Transform::default(), Light::Environment { radiance: Vec3::ONE, map: None }));
}

pub fn look(world: &mut World, from: Vec3, at: Vec3) {
    let camera = world.spawn((Transform::looking_at(from, at), Camera::perspective(1.0)));
    world.set_camera(camera);
}

/// A block on a floor that fills the image, with no light.
pub fn yard() -> World {
    let mut world = World::new();
    panel(&mut world, Vec3::ZERO, Vec3::Y, 20.0, grey());
    block(&mut world, vec3(0.0, 0.5, 0.0), Vec3::ONE, content::Material::standard(vec3(0.8, 0.3, 0.2), 0.0, 0.4));
    look(&mut world, vec3(1.0, 3.5, 2.5), Vec3::ZERO);
    world
}

/// A closed room, `2 * unit` on a side, seen from inside. Its walls have no thickness, and run on past each other.
pub fn room(unit: f32) -> World {
    let mut world = World::new();
    for normal in [Vec3::X, Vec3::Y, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Y, Vec3::NEG_Z] {
        let color = if normal == Vec3::X { vec3(0.8, 0.1, 0.1) } else { Vec3::splat(0.75) };
        panel(&mut world, -normal * unit, normal, 4.0 * unit, matte(color));
    }
    block(&mut world, vec3(0.2, -0.7, -0.4) * unit, Vec3::splat(0.6 * unit), grey());
    look(&mut world, vec3(0.3, 0.0, 0.95) * unit, vec3(-0.2, -0.4, -1.0) * unit);
    world
}

/// A lamp that shines at the room's ceiling, so that all the light that the camera sees is indirect.
pub fn uplight(world: &mut World, unit: f32) -> Entity {
    let lamp = panel(world, vec3(0.0, 0.3, 0.3) * unit, Vec3::Y, 0.8 * unit, grey());
    glowing(world, lamp, Vec3::splat(10.0))
}

pub fn harness(world: World, disabled: &[&str]) -> Harness {
    let mut harness = Harness::new(world, SIDE, SIDE);
    disabled.iter().for_each(|name| harness.renderer.controls.switch(name, false));
    harness
}

/// The hybrid pipeline's radiance after this many more frames.
pub fn radiance(harness: &mut Harness, frames: u32) -> TestImage {
    let picture = harness.frames(frames, |frame| hybrid(frame).radiance);
    assert_eq!(harness.renderer.controls.unknown_switches().next(), None);
    picture
}

/// The same from no history, with one more switch off.
pub fn radiance_without(harness: &mut Harness, switch: &str, frames: u32) -> TestImage {
    harness.renderer.controls.switch(switch, false);
    let picture = harness.frames(frames, |frame| frame.scope(switch, hybrid).radiance);
    assert_eq!(harness.renderer.controls.unknown_switches().next(), None);
    harness.renderer.controls.switch(switch, true);
    picture
}

/// The mean colour of a rectangle.
pub fn mean_of(picture: &TestImage, columns: Range<u32>, rows: Range<u32>) -> Vec3 {
    let count = columns.len() * rows.len();
    rows.flat_map(|y| columns.clone().map(move |x| picture.at(x, y))).sum::<Vec3>() / count as f32
}

/// The mean absolute error over the reference's mean, after blocks of 6x6 pixels are averaged. That removes most of
/// the reference's noise and of the difference in pixel filters, and leaves misplaced light.
pub fn block_error(picture: &TestImage, reference: &TestImage) -> f32 {
    const BLOCK: u32 = 6;
    let shrink = |picture: &TestImage| {
        let size = picture.size / BLOCK;
        let span = |block| block * BLOCK..(block + 1) * BLOCK;
        let mean = |index| mean_of(picture, span(index % size.x), span(index / size.x)).extend(1.0);
        TestImage { size, pixels: (0..size.element_product()).map(mean).collect() }
    };
    shrink(picture).error_from(&shrink(reference))
}

/// Checks that the hybrid image agrees with the path tracer's, and that it does not with `switch` off.
pub fn assert_agrees_only_with(harness: &mut Harness, switch: &str, limit: f32) {
    let reference = harness.path_trace(64);
    let with = block_error(&radiance(harness, 16), &reference);
    let without = block_error(&radiance_without(harness, switch, 8), &reference);
    assert!(with < limit && without > 2.0 * limit, "the error is {with} with {switch}, and {without} without it");
}
