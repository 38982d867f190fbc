//! Scenes whose right image is known, and a check of both pipelines against it.

use std::f32::consts::PI;

use glam::{Affine3A, Quat, Vec3, vec3};
use lucerna_content::{self as content, Camera, Light, MaterialKind, Projection, Standard, TriangleMesh};
use lucerna_engine::{Entity, Material, Mesh, Transform, World};
use lucerna_passes::hybrid;
use lucerna_passes::testing::{Harness, TestImage};

pub const SIDE: u32 = 32;

pub fn standard(standard: Standard) -> content::Material {
    content::Material::new(MaterialKind::Standard(Box::new(standard)))
}

/// Smooth, clear and thin.
pub fn glass() -> Standard {
    Standard { roughness: 0.0.into(), transmission: 1.0.into(), ..Standard::default() }
}

pub fn add(world: &mut World, mesh: TriangleMesh, center: Vec3, size: Vec3, material: content::Material) -> Entity {
    let transform = Affine3A::from_scale_rotation_translation(size, Quat::IDENTITY, center);
    world.spawn((Transform(transform), Mesh::new(mesh), Material::new(material)))
}

/// A wide square at this z that faces +z.
pub fn sheet(world: &mut World, z: f32, material: content::Material) -> Entity {
    add(world, TriangleMesh::quad(), z * Vec3::Z, Vec3::splat(20.0), material)
}

/// A camera at this z that sees the square from -`reach` to `reach` along -z, with parallel rays.
pub fn seen_from(z: f32, reach: f32) -> World {
    let mut world = World::new();
    let camera = Camera { projection: Projection::Orthographic { scale: reach }, ..Camera::perspective(1.0) };
    world.spawn((camera, Transform::at(z * Vec3::Z)));
    world
}

/// A white floor at z = 0, seen from z = 1.
pub fn floor() -> World {
    let mut world = seen_from(1.0, 0.1);
    sheet(&mut world, 0.0, content::Material::diffuse(Vec3::ONE));
    world
}

/// A sun that gives a radiance of 1 to a white surface that faces it.
pub fn sun(world: &mut World, towards: Vec3) {
    let place = Transform(content::look_at(towards, Vec3::ZERO, vec3(0.0, 1.0, 0.0)));
    world.spawn((place, Light::Directional { irradiance: Vec3::splat(PI) }));
}

pub fn white_sky(world: &mut World) {
    world.spawn((Light::Environment { radiance: Vec3::ONE, map: None },));
}

pub fn rig(max_depth: u32) -> Harness {
    let mut harness = Harness::new(World::new(), SIDE, SIDE);
    harness.renderer.options.film.max_depth = max_depth;
    harness
}

/// The path tracer's image and the hybrid pipeline's, with their names.
pub fn both(harness: &mut Harness, world: World) -> [(&'static str, TestImage); 2] {
    harness.reset(world);
    [("path", harness.path_trace(32)), ("hybrid", harness.frames(12, |frame| hybrid(frame).radiance))]
}

#[track_caller]
pub fn assert_mean(name: &str, picture: &TestImage, expected: Vec3, tolerance: f32) {
    let mean = picture.mean();
    assert!(mean.abs_diff_eq(expected, tolerance), "{name}: {mean} is not {expected}");
}

#[track_caller]
pub fn assert_both(harness: &mut Harness, world: World, expected: Vec3, tolerance: f32) {
    for (name, picture) in both(harness, world) {
        assert_mean(name, &picture, expected, tolerance);
    }
}

/// The mean absolute difference of the pixels from their mean, over that mean.
pub fn noise(picture: &TestImage) -> f32 {
    picture.error_from(&TestImage { pixels: vec![picture.mean().extend(1.0); picture.pixels.len()], ..*picture })
}
