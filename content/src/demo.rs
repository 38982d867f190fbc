//! The scene that opens when no file is given.

use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3, vec3};

use crate::*;

/// A small scene that needs no files.
pub fn demo() -> Scene {
    let mut scene = Scene::default();
    let flat = |scale: f32, angle: f32, height: f32| {
        Affine3A::from_scale_rotation_translation(Vec3::splat(scale), Quat::from_rotation_x(angle), Vec3::Y * height)
    };
    let quad = Arc::new(Geometry::from(TriangleMesh::quad()));
    scene.add(flat(10.0, -90f32.to_radians(), 0.0), Object::new(quad.clone(), Material::diffuse(Vec3::splat(0.6))));
    let ball = Object::new(Geometry::from(Quadric::sphere(0.5)), Material::standard(vec3(0.8, 0.2, 0.1), 0.0, 0.3));
    scene.add(Affine3A::from_translation(vec3(-0.7, 0.5, 0.0)), ball);
    let cube = Object::new(Geometry::from(TriangleMesh::cube()), Material::standard(vec3(0.9, 0.7, 0.3), 1.0, 0.4));
    scene.add(Affine3A::from_translation(vec3(0.7, 0.5, 0.0)), cube);
    let emission = Some(Emission::new(Vec3::splat(20.0)));
    scene.add(
        flat(1.0, 90f32.to_radians(), 3.0),
        Object { emission, ..Object::new(quad, Material::diffuse(Vec3::ZERO)) },
    );
    scene.add(look_at(vec3(1.5, 2.0, 4.0), vec3(0.0, 0.5, 0.0), Vec3::Y), Camera::perspective(0.7));
    scene
}
