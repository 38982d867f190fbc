//! Light that has bounced.

use glam::{Vec3, vec3};
use lucerna_content::{Light, NoiseKind, Relief, TextureNode};
use lucerna_engine::{Transform, World};
use lucerna_passes::lighting::Quality;
use lucerna_passes::testing::{Harness, TestImage};

use crate::stage::*;

const LIMIT: f32 = 0.06;

fn uplit_room(unit: f32) -> Harness {
    let mut world = room(unit);
    uplight(&mut world, unit);
    harness(world, &[])
}

fn assert_agrees(harness: &mut Harness, what: &str) {
    let error = block_error(&radiance(harness, 16), &harness.path_trace(64));
    assert!(error < LIMIT, "{what}: the error is {error}");
}

#[test]
fn global_illumination_lights_a_room_as_the_path_tracer_does() {
    assert_agrees_only_with(&mut uplit_room(1.0), "global-illumination", LIMIT);
}

#[test]
fn the_unit_of_length_does_not_matter() {
    for unit in [1e-3, 1e4] {
        assert_agrees(&mut uplit_room(unit), &format!("a unit of {unit}"));
    }
}

#[test]
fn the_limit_on_bounces_is_kept() {
    let mut harness = uplit_room(1.0);
    harness.renderer.options.film.max_depth = 3;
    assert_agrees(&mut harness, "three bounces");
}

#[test]
fn every_quality_agrees() {
    let reference = uplit_room(1.0).path_trace(64);
    for (quality, frames) in [(Quality::Low, 32), (Quality::High, 8)] {
        let mut harness = uplit_room(1.0);
        harness.renderer.options.quality = quality;
        let error = block_error(&radiance(&mut harness, frames), &reference);
        assert!(error < LIMIT, "{quality:?}: the error is {error}");
    }
}

#[test]
fn every_tracer_agrees() {
    let mut harness = uplit_room(1.0);
    let reference = harness.path_trace(64);
    for tracer in harness.tracers() {
        // After so few frames the cache's noise moves the whole image by about 3%, so one seed decides too little.
        let errors = [0, 1, 2, 3].map(|seed| {
            let mut harness = uplit_room(1.0);
            (harness.renderer.options.tracer, harness.renderer.options.seed) = (tracer, seed);
            block_error(&radiance(&mut harness, 12), &reference)
        });
        let error = errors.iter().sum::<f32>() / errors.len() as f32;
        assert!(error < LIMIT, "{tracer}: the error is {error}");
    }
}

/// Each pixel's brightness less that of the one two rows below, in the middle of the image.
fn relief(picture: &TestImage) -> Vec<f32> {
    let middle = || SIDE / 4..3 * SIDE / 4;
    middle().flat_map(|y| middle().map(move |x| picture.at(x, y).y - picture.at(x, y + 2).y)).collect()
}

#[test]
fn bumps_keep_their_shading_under_indirect_light() {
    // The lamp shines down from below the wall, which gets only the light of the floor.
    let mut world = World::new();
    panel(&mut world, vec3(0.0, -1.0, 1.0), Vec3::Y, 4.0, grey());
    let lamp = panel(&mut world, vec3(0.0, -0.5, 1.0), Vec3::NEG_Y, 0.3, grey());
    glowing(&mut world, lamp, Vec3::splat(100.0));
    let world_to_texture = glam::Affine3A::from_scale(Vec3::splat(5.0));
    let noise = TextureNode::Noise { kind: NoiseKind::Fbm, octaves: 1, roughness: 0.5, world_to_texture };
    let mut plaster = lucerna_content::Material::diffuse(Vec3::splat(0.7));
    plaster.relief = Some(Relief::Bump(TextureNode::Product(noise.into(), 0.05.into()).into()));
    panel(&mut world, vec3(0.0, 0.3, 0.0), Vec3::Z, 1.5, plaster);
    look(&mut world, vec3(0.0, 0.3, 1.0), vec3(0.0, 0.3, 0.0));
    let mut harness = harness(world, &[]);
    let (wanted, found) = (relief(&harness.path_trace(256)), relief(&radiance(&mut harness, 24)));
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    let kept = dot(&found, &wanted) / dot(&wanted, &wanted);
    assert!((0.7..1.2).contains(&kept), "{kept} of the bumps' contrast is kept");
}

fn light_from_outside(world: &mut World) {
    sky(world);
    world.spawn((
        Transform::looking_at(vec3(-3.0, 2.0, -1.0), Vec3::ZERO),
        Light::Directional { irradiance: Vec3::splat(100.0) },
    ));
    point_light(world, vec3(-1.05, -0.95, -0.5), 100.0);
    let lamp = panel(world, vec3(0.0, -0.7, -1.2), Vec3::Z, 0.5, grey());
    glowing(world, lamp, Vec3::splat(100.0));
}

#[test]
fn no_light_leaks_through_walls_with_no_thickness() {
    let mut world = room(1.0);
    light_from_outside(&mut world);
    let mut harness = harness(world, &[]);
    let camera = harness.world.camera().unwrap();
    for frame in 0..24 {
        harness.world.get_mut::<Transform>(camera).unwrap().0.translation.x -= 0.02;
        let brightest =
            radiance(&mut harness, 1).pixels.iter().map(|pixel| pixel.truncate().max_element()).fold(0.0, f32::max);
        assert!(brightest < 1e-4, "a pixel of frame {frame} has {brightest}");
    }
    // The same lights, from the other side of the wall.
    *harness.world.get_mut::<Transform>(camera).unwrap() =
        Transform::looking_at(vec3(-1.9, 0.0, 0.0), vec3(-1.0, -1.0, -0.5));
    assert!(radiance(&mut harness, 2).mean().x > 1.0);
}

#[test]
fn a_lamp_that_goes_out_leaves_less_than_a_tenth_after_30_frames() {
    let mut world = room(1.0);
    let lamp = uplight(&mut world, 1.0);
    // With another lamp still on, the same passes go on running and keep their history.
    let pilot = panel(&mut world, vec3(0.5, 0.6, 0.7), Vec3::Y, 0.3, grey());
    glowing(&mut world, pilot, Vec3::splat(10.0));
    let mut harness = harness(world, &[]);
    let before = radiance(&mut harness, 64).mean();
    harness.world.despawn(lamp).unwrap();
    let after = radiance(&mut harness, 30).mean();
    let settled = harness.path_trace(32).mean();
    let left = (after - settled) / (before - settled);
    assert!(before.y > 2.0 * settled.y && left.abs().max_element() < 0.1, "{left} of the lamp's light is left");
}
