//! The denoiser and anti-aliasing, with things still and moving.

use glam::{Vec3, vec3};
use lucerna_content::{Coordinates, Mapping, Material, MaterialKind, Standard, TextureNode};
use lucerna_engine::{Transform, World};

use crate::stage::*;

fn softly_lit_yard() -> World {
    let mut world = yard();
    let lamp = panel(&mut world, vec3(-2.0, 2.5, -0.5), Vec3::NEG_Y, 1.5, grey());
    glowing(&mut world, lamp, Vec3::splat(10.0));
    world
}

#[test]
fn the_denoiser_removes_most_of_the_noise_of_four_frames() {
    let mut world = room(1.0);
    uplight(&mut world, 1.0);
    let mut harness = harness(world, &[]);
    let reference = harness.path_trace(256);
    let with = radiance(&mut harness, 4).error_from(&reference);
    let without = radiance_without(&mut harness, "denoise", 4).error_from(&reference);
    assert!(with < 0.5 * without, "the error is {with} with the denoiser, and {without} without it");
}

#[test]
fn the_denoiser_keeps_a_texture_one_pixel_fine() {
    let mut world = World::new();
    // With no jitter, each pixel of this wall sees the middle of one square.
    let pixel = 2.0 * 0.5_f32.tan() / SIDE as f32;
    let source = Coordinates::Planar(glam::Affine3A::from_scale(Vec3::splat(1.0 / pixel)));
    let checks = TextureNode::Checkerboard {
        even: 0.8.into(),
        odd: 0.2.into(),
        mapping: Mapping { source, ..Mapping::default() },
    };
    let wall = Standard { base_color: checks.into(), specular: 0.0.into(), ..Standard::default() };
    panel(&mut world, Vec3::ZERO, Vec3::Z, 2.0, Material::new(MaterialKind::Standard(Box::new(wall))));
    sky(&mut world);
    look(&mut world, Vec3::Z, Vec3::ZERO);
    let picture = radiance(&mut harness(world, &["taa"]), 4);
    let contrast = picture.at(24, 24).x / picture.at(25, 24).x;
    assert!(contrast.max(1.0 / contrast) > 2.0, "neighbouring squares differ by a factor of {contrast}");
}

#[test]
fn taa_smooths_edges_as_the_path_tracer_does() {
    let mut world = World::new();
    let lamp = panel(&mut world, Vec3::ZERO, Vec3::Z, 1.0, grey());
    glowing(&mut world, lamp, Vec3::splat(50.0));
    look(&mut world, vec3(1.0, 0.8, 1.5), Vec3::ZERO);
    let mut harness = harness(world, &[]);
    let reference = harness.path_trace(64);
    let smoothed = radiance(&mut harness, 24);
    let (with, without) =
        (smoothed.error_from(&reference), radiance_without(&mut harness, "taa", 1).error_from(&reference));
    assert!(with < 0.5 * without, "the error is {with} with anti-aliasing, and {without} without it");
    assert!((smoothed.mean().x / reference.mean().x - 1.0).abs() < 0.01, "a bright edge lost light");
}

#[test]
fn a_moving_object_and_its_shadow_leave_no_trail() {
    let mut world = softly_lit_yard();
    let mover = block(&mut world, vec3(-1.2, 0.3, -1.5), Vec3::splat(0.6), matte(vec3(0.1, 0.2, 0.9)));
    let mut harness = harness(world, &[]);
    let start = radiance(&mut harness, 16);
    let moved = (0..16).map(|_| {
        harness.world.get_mut::<Transform>(mover).unwrap().0.translation.z += 0.15;
        radiance(&mut harness, 1)
    });
    let (end, reference) = (moved.last().unwrap(), harness.path_trace(64));
    let (error, of_stale_image) = (block_error(&end, &reference), block_error(&start, &reference));
    assert!(error < 0.5 * of_stale_image, "the error is {error}, and that of the first image {of_stale_image}");
    let [before, after, wanted] = [&start, &end, &reference].map(|picture| mean_of(picture, 16..21, 7..12));
    let ghost = after.distance(wanted) / before.distance(wanted);
    assert!(ghost < 0.15, "{ghost} of the object is left where it started");
}

#[test]
fn history_follows_a_moving_camera() {
    let mut harness = harness(softly_lit_yard(), &[]);
    let camera = harness.world.camera().unwrap();
    let moved = (0..24).map(|frame| {
        *harness.world.get_mut::<Transform>(camera).unwrap() =
            Transform::looking_at(vec3(0.1 * frame as f32, 3.5, 2.5), Vec3::ZERO);
        radiance(&mut harness, 1)
    });
    let error = block_error(&moved.last().unwrap(), &harness.path_trace(64));
    assert!(error < 0.05, "the error is {error}");
}

/// A wall with checks that are about three pixels wide, under an even sky.
fn checked_wall() -> World {
    let mut world = World::new();
    let turned = glam::Affine3A::from_rotation_z(0.3) * glam::Affine3A::from_scale(Vec3::splat(14.0));
    let mapping = Mapping { source: Coordinates::Planar(turned), ..Mapping::default() };
    let checks = TextureNode::Checkerboard { even: 0.8.into(), odd: 0.2.into(), mapping };
    let wall = Standard { base_color: checks.into(), specular: 0.0.into(), ..Standard::default() };
    panel(&mut world, Vec3::ZERO, Vec3::Z, 2.0, Material::new(MaterialKind::Standard(Box::new(wall))));
    sky(&mut world);
    look(&mut world, Vec3::Z, Vec3::ZERO);
    world
}

#[test]
fn upscaling_finds_detail_that_one_frame_at_half_size_cannot_hold() {
    let mut harness = harness(checked_wall(), &[]);
    let full_size = radiance(&mut harness, 24);
    harness.renderer.options.render_scale = Some(0.5);
    let upscaled = harness.frames(32, |frame| frame.scope("upscaled", lucerna_passes::hybrid).radiance);
    let stretched = radiance_without(&mut harness, "taa", 4);
    assert_eq!([upscaled.size, stretched.size], [full_size.size; 2]);
    let [upscaled, stretched] = [upscaled, stretched].map(|picture| picture.error_from(&full_size));
    assert!(
        upscaled < 0.05 && stretched > 2.0 * upscaled,
        "the error is {upscaled} upscaled, and {stretched} stretched"
    );
}
