//! White things vanish under a white sky, and coarse meshes shade as the smooth shapes that they stand for.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, vec2, vec3};
use lucerna_content::{Camera, Material, Relief, Standard, TriangleMesh};
use lucerna_engine::{Transform, World};

use crate::rig::*;

/// A unit ball of 12 by 6 faces, with smooth normals.
fn coarse_ball() -> TriangleMesh {
    TriangleMesh::grid(12, 6, |uv| {
        let around = Vec2::from_angle(TAU * uv.x) * (PI * uv.y).sin();
        let point = vec3(around.x, -(PI * uv.y).cos(), -around.y);
        (point, point)
    })
}

#[test]
fn coarse_balls_of_rough_metal_and_glass_vanish() {
    let mut harness = rig(32);
    let metal = |roughness: f32| Standard { metallic: 1.0.into(), roughness: roughness.into(), ..Standard::default() };
    let frosted = |solid| Standard { solid, roughness: 0.6.into(), ..glass() };
    for (index, finish) in
        [Standard::default(), metal(0.2), metal(1.0), frosted(false), frosted(true)].into_iter().enumerate()
    {
        let mut world = seen_from(3.0, 0.8);
        add(&mut world, coarse_ball(), Vec3::ZERO, Vec3::ONE, standard(finish));
        white_sky(&mut world);
        let [(_, path), (_, hybrid)] = both(&mut harness, world);
        assert_mean(&format!("path, finish {index}"), &path, Vec3::ONE, 0.015);
        assert_mean(&format!("hybrid, finish {index}"), &hybrid, Vec3::ONE, 0.05);
    }
}

#[test]
fn normal_maps_lose_no_light_at_grazing_angles() {
    let mut harness = rig(8);
    for (metallic, roughness) in [(0.0, 0.2), (0.0, 1.0), (1.0, 0.0), (1.0, 0.5)] {
        for tilt in [0.17f32, 0.7, -0.7] {
            let mut world = World::new();
            world.spawn((Camera::perspective(0.05), Transform::looking_at(vec3(0.0, -5.0, 1.3), Vec3::ZERO)));
            let texture = (0.5 + 0.5 * vec3(0.0, tilt.sin(), tilt.cos())).into();
            let relief = Some(Relief::NormalMap { texture, scale: 1.0 });
            sheet(&mut world, 0.0, Material { relief, ..Material::standard(Vec3::ONE, metallic, roughness) });
            white_sky(&mut world);
            for (name, picture) in both(&mut harness, world) {
                assert_mean(&format!("{name} at {metallic}, {roughness}, {tilt}"), &picture, Vec3::ONE, 0.03);
            }
        }
    }
}

#[test]
fn a_coarse_ball_follows_the_cosine_law_up_to_its_terminator() {
    let mut harness = rig(1);
    let towards = vec3(1.0, 0.3, 0.25).normalize();
    let mut world = seen_from(3.0, 1.0);
    add(&mut world, coarse_ball(), Vec3::ZERO, Vec3::ONE, Material::diffuse(Vec3::ONE));
    sun(&mut world, towards);
    for (name, picture) in both(&mut harness, world) {
        let mut dim_pixels = 0;
        for (x, y) in (0..SIDE * SIDE).map(|index| (index % SIDE, index / SIDE)) {
            let place = (vec2(x as f32, (SIDE - 1 - y) as f32) + 0.5) * 2.0 / SIDE as f32 - 1.0;
            let cosine = place.extend((1.0 - place.length_squared()).sqrt()).dot(towards);
            if place.length() < 0.8 && (0.06..0.3).contains(&cosine) {
                dim_pixels += 1;
                assert!(picture.at(x, y).x > 0.6 * cosine, "{name}: {} at {x}, {y} for {cosine}", picture.at(x, y));
            }
        }
        assert!(dim_pixels > 50);
    }
}

#[test]
fn a_thing_that_lies_on_a_coarse_ball_keeps_its_shadow() {
    let mut world = seen_from(3.0, 0.02);
    let mut ball = coarse_ball();
    // The middle of a face comes to the top, where the smooth surface is far above it.
    let face = ball.triangles[ball.triangles.len() / 2].map(|corner| ball.positions[corner as usize]);
    let (center, normal) = (face.iter().sum::<Vec3>() / 3.0, (face[1] - face[0]).cross(face[2] - face[0]).normalize());
    let turn = glam::Quat::from_rotation_arc(normal, Vec3::Z);
    ball.positions.iter_mut().for_each(|position| *position = turn * (*position - center));
    ball.normals.iter_mut().for_each(|normal| *normal = turn * *normal);
    add(&mut world, ball, Vec3::ZERO, Vec3::ONE, Material::diffuse(Vec3::ONE));
    add(&mut world, TriangleMesh::quad(), vec3(0.06, 0.0, 0.02), Vec3::splat(0.07), Material::diffuse(Vec3::ZERO));
    sun(&mut world, vec3(3.0, 0.0, 1.0));
    assert_both(&mut rig(1), world, Vec3::ZERO, 0.0);
}
