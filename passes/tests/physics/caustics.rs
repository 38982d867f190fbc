//! Light that only paths from the lights can find, in the path tracer. Most scenes here have a mirror above a white
//! floor, and a light between them that shines upwards. All that the floor gets comes from the light's mirror image.

use std::f32::consts::PI;

use glam::{Affine3A, Quat, Vec3, vec3};
use lucerna_content::{
    self as content, Camera, Emission, Filter, FilterKind, Light, MaterialKind, Medium, Projection, SphereLayout,
    SpotFalloff, Standard, TriangleMesh,
};
use lucerna_engine::materials::{MaterialRole, MaterialType};
use lucerna_engine::{Transform, World};
use lucerna_framegraph::gpu_struct;
use lucerna_passes::path;
use lucerna_passes::testing::Harness;

use crate::rig::*;

const SAMPLES: u32 = 48;
const MIRROR_HEIGHT: f32 = 2.0;
const LAMP_HEIGHT: f32 = 1.0;
/// From the lamp's mirror image to the floor.
const DISTANCE: f32 = 2.0 * MIRROR_HEIGHT - LAMP_HEIGHT;
/// It gives a radiance of 1 to the floor right below it.
const INTENSITY: f32 = PI * DISTANCE * DISTANCE;

fn rig_with_light_paths(max_depth: u32) -> Harness {
    let mut harness = rig(max_depth);
    harness.renderer.options.film.light_paths = true;
    harness
}

fn mirror() -> content::Material {
    content::Material::new(MaterialKind::Mirror { reflectance: 1.0.into() })
}

fn parallel(reach: f32) -> Camera {
    Camera { projection: Projection::Orthographic { scale: reach }, ..Camera::perspective(1.0) }
}

fn upwards(height: f32) -> Transform {
    Transform(Affine3A::from_rotation_translation(Quat::from_rotation_x(PI), height * Vec3::Z))
}

/// The mirror and the floor, with no light.
fn room(camera: Camera, place: Transform) -> World {
    let mut world = World::new();
    world.spawn((camera, place));
    sheet(&mut world, 0.0, content::Material::diffuse(Vec3::ONE));
    sheet(&mut world, MIRROR_HEIGHT, mirror());
    world
}

fn spotlit_room(camera: Camera, place: Transform) -> World {
    let mut world = room(camera, place);
    let (intensity, falloff) = (Vec3::splat(INTENSITY), SpotFalloff::Square);
    let spot = Light::Spot { intensity, range: f32::INFINITY, inner_angle: 0.1, outer_angle: 0.11, falloff };
    world.spawn((spot, upwards(LAMP_HEIGHT)));
    world
}

fn looking_down() -> Transform {
    Transform::at(0.5 * Vec3::Z)
}

#[track_caller]
fn assert_image(harness: &mut Harness, name: &str, world: World, expected: f32, tolerance: f32) {
    harness.reset(world);
    harness.renderer.controls.set("path.light_paths", 1.0);
    assert_mean(name, &harness.path_trace(SAMPLES), Vec3::splat(expected), tolerance);
}

#[test]
fn every_camera_and_filter_sees_the_caustic_of_a_spot_light() {
    let mut harness = rig_with_light_paths(2);
    let lens = Camera { lens_radius: 0.05, focus_distance: 0.3, ..Camera::perspective(0.6) };
    for (name, camera) in [("parallel", parallel(0.2)), ("perspective", Camera::perspective(0.7)), ("lens", lens)] {
        assert_image(&mut harness, name, spotlit_room(camera, looking_down()), 1.0, 0.02);
    }
    for kind in [FilterKind::Gaussian { sigma: 0.5 }, FilterKind::Lanczos { tau: 3.0 }] {
        harness.renderer.options.film.filter = Filter::new(kind);
        assert_image(&mut harness, "filtered", spotlit_room(parallel(0.2), looking_down()), 1.0, 0.03);
    }
    // From just above the lit patch, that fills the lower half of the sphere.
    harness.renderer.options.film.filter = Filter::new(FilterKind::Box);
    let all_round = Camera { projection: Projection::Spherical(SphereLayout::EqualArea), ..Camera::perspective(1.0) };
    let half_angle = (DISTANCE * 0.105_f32.tan() / 0.2).atan();
    let world = spotlit_room(all_round, Transform::at(0.2 * Vec3::Z));
    assert_image(&mut harness, "spherical", world, (1.0 - half_angle.cos()) / 2.0, 0.01);
}

#[test]
fn a_caustic_is_seen_in_a_mirror_and_counts_its_bounces() {
    let mut harness = rig_with_light_paths(3);
    assert_image(&mut harness, "merged", spotlit_room(parallel(0.18), upwards(1.5)), 1.0, 0.03);
    harness.renderer.options.film.max_depth = 2;
    assert_image(&mut harness, "too deep", spotlit_room(parallel(0.18), upwards(1.5)), 0.0, 0.0);
}

#[test]
fn the_switch_and_the_film_turn_light_paths_off() {
    let mut harness = rig_with_light_paths(2);
    harness.reset(spotlit_room(parallel(0.2), looking_down()));
    harness.renderer.controls.switch("caustics", false);
    assert_eq!(harness.path_trace(2).mean(), Vec3::ZERO);
    harness.renderer.options.film.light_paths = false;
    assert_image(&mut harness, "film", spotlit_room(parallel(0.2), looking_down()), 0.0, 0.0);
}

#[test]
fn batches_stages_and_shards_give_the_same_caustics() {
    let mut harness = rig_with_light_paths(4);
    harness.reset(spotlit_room(Camera::perspective(2.0), Transform::looking_at(vec3(0.0, 1.0, 1.5), 1.5 * Vec3::Z)));
    let whole = harness.path_trace(12);
    assert!(whole.mean().x > 0.005, "{}", whole.mean());
    let mut part = |samples, batch| {
        harness.renderer.progress_mut().restart(samples);
        harness.renderer.progress_mut().batch = batch;
        harness.frames(3, |frame| path(frame).radiance)
    };
    assert!(part(0..12, 5) == whole);
    let (first, mut merged) = (part(0..6, 2), part(6..12, 6));
    merged.pixels.iter_mut().zip(first.pixels).for_each(|(pixel, other)| *pixel = (*pixel + other) / 2.0);
    assert!(merged.error_from(&whole) < 1e-5);
    harness.renderer.controls.set("path.stages", 2.0);
    assert!(harness.path_trace(12).error_from(&whole) < 1e-3);
    harness.renderer.options.seed = 1;
    assert!(harness.path_trace(12).error_from(&whole) > 1e-2);
}

/// The mean of `value` over a square of this side around the origin.
fn mean_over_square(side: f32, value: impl Fn(Vec3) -> f32) -> f32 {
    let point = |step: u32| vec3((step % 16) as f32 - 7.5, (step / 16) as f32 - 7.5, 0.0) * side / 16.0;
    (0..256).map(|step| value(point(step))).sum::<f32>() / 256.0
}

#[test]
fn both_kinds_of_path_share_the_light_of_lamps_and_lose_none() {
    const REACH: f32 = 3.0;
    let (mut world, mut expected) = (room(parallel(REACH), looking_down()), 0.0);
    // Light paths take all of the small lamp, and a part of the large one. Their shadows fall outside the image.
    for (side, intensity, x) in [(0.001, 0.2 * INTENSITY, 4.0), (1.0, INTENSITY, -4.0)] {
        let (center, black) = (vec3(x, 0.0, LAMP_HEIGHT), content::Material::diffuse(Vec3::ZERO));
        let lamp = add(&mut world, TriangleMesh::quad(), center, Vec3::splat(side), black);
        world.insert_one(lamp, Emission::new(Vec3::splat(intensity / (side * side)))).expect("it exists");
        let at =
            |floor: Vec3| mean_over_square(side, |step| (center.with_z(DISTANCE) + step - floor).normalize().z.powi(4));
        expected += intensity / INTENSITY * mean_over_square(2.0 * REACH, at);
    }
    let mut harness = rig_with_light_paths(2);
    harness.reset(world);
    assert_mean("two lamps", &harness.path_trace(4 * SAMPLES), Vec3::splat(expected), 0.03 * expected);
}

#[test]
fn a_glint_smaller_than_a_pixel_is_steady_and_as_bright_as_it_should_be() {
    const REACH: f32 = 1.2;
    let mut world = seen_from(3.0, REACH);
    add(&mut world, TriangleMesh::sphere(1.0), Vec3::ZERO, Vec3::ONE, mirror());
    let (side, distance) = (0.01, 50.0);
    let black = content::Material::diffuse(Vec3::ZERO);
    let lamp = add(&mut world, TriangleMesh::quad(), Vec3::ZERO, Vec3::ONE, black);
    let place = content::look_at(vec3(0.6, 0.0, 0.8) * distance, vec3(1.2, 0.0, 1.6) * distance, Vec3::Y);
    let emission = Emission::new(Vec3::splat((distance / side).powi(2)));
    world.insert(lamp, (Transform(place * Affine3A::from_scale(Vec3::splat(side))), emission)).expect("it exists");
    let mut harness = rig_with_light_paths(2);
    harness.reset(world);
    // A mirror ball spreads what falls on it evenly: a quarter of its radius squared for each unit of irradiance.
    let expected = 0.25 / (2.0 * REACH).powi(2);
    assert_mean("glint", &harness.path_trace(4 * SAMPLES), Vec3::splat(expected), 0.1 * expected);
}

gpu_struct! {
    struct Chalk { albedo: Vec3, _pad: u32 }
}

impl MaterialType for Chalk {
    const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/physics/chalk.hlsl");
    const ROLE: MaterialRole = MaterialRole::Bsdf;
}

#[test]
fn the_sun_lights_a_bed_of_the_users_material_under_absorbing_water() {
    let (index, depth, sigma_a) = (1.5_f32, 0.5, vec3(0.1, 0.4, 0.8));
    let mut world = seen_from(1.0, 0.1);
    sheet(&mut world, 0.0, Chalk { albedo: Vec3::ONE, _pad: 0 }.into_material());
    let water = Standard { solid: true, ior: index, ..glass() };
    let body = add(&mut world, TriangleMesh::cube(), Vec3::ZERO, vec3(4.0, 4.0, 2.0 * depth), standard(water));
    let inside = Medium { sigma_a, ..Medium::default() };
    world.insert_one(body, content::Media { inside, ..content::Media::default() }).expect("it exists");
    sun(&mut world, Vec3::Z);
    let mut harness = rig_with_light_paths(3);
    harness.reset(world);
    let passed = 1.0 - ((index - 1.0) / (index + 1.0)).powi(2);
    let expected = (passed / index).powi(2) * (-2.0 * depth * sigma_a).exp();
    assert_mean("bed", &harness.path_trace(SAMPLES), expected, 0.015);
}
