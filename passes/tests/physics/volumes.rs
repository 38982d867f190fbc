//! Volumes that nest and overlap, and what is inside them.

use std::f32::consts::PI;

use glam::{Vec3, vec3};
use lucerna_content::{Camera, Emission, Light, Material, Media, Medium, Sides, Standard, TriangleMesh};
use lucerna_engine::{Entity, Transform, World};

use crate::rig::*;

/// What a unit's depth of each lets through.
const AMBER: Vec3 = vec3(0.8, 0.5, 0.3);
const INK: Vec3 = vec3(0.4, 0.6, 0.9);

fn fill(world: &mut World, body: Entity, color: Vec3) {
    let inside = Medium { sigma_a: -color.map(f32::ln), ..Medium::default() };
    let single_sided = Sides { cull_back: true, ..Sides::default() };
    world.insert(body, (Media { inside, ..Media::default() }, single_sided)).unwrap();
}

/// A box between two values of z, whose surface reflects nothing.
fn slab(world: &mut World, near: f32, far: f32, ior: f32, color: Vec3) {
    let material = standard(Standard { solid: true, ior, specular: 0.0.into(), ..glass() });
    let size = vec3(4.0 + near - far, 4.0 + near - far, near - far);
    let body = add(world, TriangleMesh::cube(), (near + far) / 2.0 * Vec3::Z, size, material);
    fill(world, body, color);
}

/// A glowing square at z = 0, seen from z = 5.
fn lamp() -> World {
    let mut world = seen_from(5.0, 0.1);
    let lamp = add(&mut world, TriangleMesh::quad(), Vec3::ZERO, Vec3::ONE, Material::diffuse(Vec3::ZERO));
    world.insert_one(lamp, Emission::new(Vec3::ONE)).unwrap();
    world
}

#[test]
fn what_is_inside_a_volume_is_seen_through_its_medium() {
    let mut harness = rig(8);
    for ior in [1.0, 1.5] {
        let mut world = lamp();
        slab(&mut world, 2.0, -1.0, ior, AMBER);
        assert_both(&mut harness, world, AMBER * AMBER / (ior * ior), 0.005);
    }
}

#[test]
fn a_ray_that_leaves_an_inner_volume_is_in_the_outer_one_again() {
    let mut harness = rig(8);
    let mut world = lamp();
    slab(&mut world, 4.0, 1.0, 1.33, AMBER);
    slab(&mut world, 3.5, 2.0, 1.5, INK);
    slab(&mut world, 3.0, 2.5, 1.0, Vec3::ONE);
    assert_both(&mut harness, world, AMBER.powf(1.5) * INK, 0.005);
}

#[test]
fn the_volume_that_was_entered_last_fills_an_overlap() {
    let mut harness = rig(8);
    for second in [AMBER, INK] {
        let mut world = lamp();
        slab(&mut world, 4.0, 2.0, 1.5, AMBER);
        slab(&mut world, 3.0, 1.0, 1.5, second);
        assert_both(&mut harness, world, AMBER * second * second, 0.005);
    }
}

#[test]
fn the_stages_of_the_wavefront_remember_nested_volumes() {
    let mut harness = rig(16);
    harness.reset(lamp());
    for depth in 0..6 {
        let inset = 0.25 * depth as f32;
        slab(&mut harness.world, 4.0 - inset, 1.0 + inset, 1.2, if depth % 2 == 0 { AMBER } else { INK });
    }
    harness.renderer.controls.set("path.stages", 10.0);
    assert_mean("path", &harness.path_trace(32), (AMBER * INK).powf(1.5), 0.005);
}

#[test]
fn a_ball_in_a_body_of_the_same_tinted_glass_is_invisible() {
    let mut harness = rig(8);
    let [plain, with_ball] = [false, true].map(|has_ball| {
        let mut world = lamp();
        let material = || standard(Standard { solid: true, base_color: INK.into(), ..glass() });
        add(&mut world, TriangleMesh::cube(), 2.0 * Vec3::Z, Vec3::splat(2.0), material());
        if has_ball {
            add(&mut world, TriangleMesh::sphere(0.1), 2.0 * Vec3::Z, Vec3::ONE, material());
        }
        both(&mut harness, world)
    });
    for ((name, plain), (_, with_ball)) in plain.iter().zip(&with_ball) {
        assert_mean(name, with_ball, plain.mean(), 0.005);
    }
}

#[test]
fn a_camera_and_a_light_under_water_are_in_the_water() {
    let mut world = World::new();
    world.spawn((Camera::perspective(0.01), Transform::at(Vec3::Z)));
    add(&mut world, TriangleMesh::quad(), Vec3::ZERO, Vec3::ONE, Material::diffuse(Vec3::ONE));
    world
        .spawn((Transform::at(2.0 * Vec3::Z), Light::Point { intensity: Vec3::splat(4.0 * PI), range: f32::INFINITY }));
    slab(&mut world, 3.0, -1.0, 1.33, AMBER);
    // More of the same water, between the light and the floor.
    slab(&mut world, 1.7, 1.3, 1.33, AMBER);
    assert_both(&mut rig(1), world, AMBER.powf(3.0), 0.005);
}
