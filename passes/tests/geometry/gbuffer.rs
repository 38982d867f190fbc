//! What the G-buffer holds.

use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles, Vec4, vec2, vec3};
use lucerna_content::{self as content, Emission, TriangleMesh};
use lucerna_engine::{Material, Mesh, Skeleton, Transform};
use lucerna_passes::geometry::gbuffer;
use lucerna_passes::testing::Harness;

use crate::scenes::*;

#[test]
fn it_holds_the_material_the_normal_and_the_emission_in_24_bytes() {
    let mut harness = stage(8, 8);
    let (color, radiance) = (vec3(0.8, 0.3, 0.02), vec3(9e20, 2.0, 5e-20));
    let turned = Transform(*across(2.0, 9.0) * Affine3A::from_rotation_y(0.3));
    let material = Material::new(content::Material::standard(color, 0.25, 0.6));
    harness.world.spawn((Mesh::new(TriangleMesh::quad()), turned, material, Emission::new(radiance)));
    let [base_color, material, normal, emissive] = ["base_color", "material", "normal", "emissive"].map(|name| {
        let image = harness.frame(|frame| {
            let g = gbuffer(frame);
            let targets = [g.base_color, g.normal, g.material, g.packed_emissive, g.motion];
            assert_eq!(targets.iter().map(|image| image.desc().mip_bytes(0)).sum::<u64>(), 24 * 64);
            frame.graph.find_image(name).unwrap()
        });
        image.at(4, 4)
    });
    assert!((base_color * base_color).abs_diff_eq(color, 0.005), "{base_color}");
    assert!(material.abs_diff_eq(vec3(0.25, 0.6, 0.2), 0.005), "{material}");
    assert!(normal.abs_diff_eq(vec3(0.3_f32.sin(), 0.0, 0.3_f32.cos()), 0.001), "{normal}");
    assert!((emissive / radiance).abs_diff_eq(Vec3::ONE, 0.002), "{emissive}");
}

/// Runs a jittered frame, and checks the motion in the middle of the image.
#[track_caller]
fn assert_motion(harness: &mut Harness, expected: Vec2) {
    let image = harness.frame(|frame| {
        frame.jitter(Vec2::splat(if frame.view.frame % 2 == 0 { 0.3 } else { -0.4 }));
        gbuffer(frame).motion
    });
    let motion = image.at(8, 8).xy();
    assert!(motion.abs_diff_eq(expected, 0.02), "{motion}, not {expected}");
}

// At a depth of 8, a pixel of these images is one unit wide.
#[test]
fn motion_follows_the_camera_and_objects_but_not_newcomers() {
    let mut harness = stage(16, 16);
    let first = wall(&mut harness.world, 8.0, 20.0);
    assert_motion(&mut harness, Vec2::ZERO);
    place_camera(&mut harness, Transform::at(Vec3::X));
    assert_motion(&mut harness, Vec2::X);
    harness.world.get_mut::<Transform>(first).unwrap().translation.y += 2.0;
    assert_motion(&mut harness, vec2(0.0, 2.0));
    assert_motion(&mut harness, Vec2::ZERO);

    harness.world.despawn(first).unwrap();
    assert_eq!(wall(&mut harness.world, 8.0, 20.0).id(), first.id());
    assert_motion(&mut harness, Vec2::ZERO);
}

#[test]
fn motion_follows_a_skin() {
    let mut harness = stage(16, 16);
    let joint = harness.world.spawn((across(8.0, 20.0),));
    let mesh = TriangleMesh { joints: vec![[0; 4]; 4], joint_weights: vec![Vec4::X; 4], ..TriangleMesh::quad() };
    let skeleton = Skeleton { joints: Arc::new([joint]), inverse_binds: Arc::new([Affine3A::IDENTITY]) };
    harness.world.spawn((Mesh::new(mesh), skeleton));
    assert_motion(&mut harness, Vec2::ZERO);
    for step in [3.0, 1.0, 0.0] {
        harness.world.get_mut::<Transform>(joint).unwrap().translation.x += step;
        assert_motion(&mut harness, -step * Vec2::X);
    }
}

#[test]
fn the_sky_moves_when_the_camera_turns_but_not_when_it_travels() {
    let mut harness = stage(16, 16);
    assert_motion(&mut harness, Vec2::ZERO);
    place_camera(&mut harness, Transform::at(Vec3::X));
    assert_motion(&mut harness, Vec2::ZERO);
    place_camera(&mut harness, Transform(Affine3A::from_rotation_y(0.05)));
    assert_motion(&mut harness, vec2(-0.4, 0.0));
}
