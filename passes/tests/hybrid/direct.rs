//! Direct light and its shadows.

use std::sync::Arc;

use glam::{Vec3, uvec2, vec3};
use lucerna_content::{Bitmap, EnvironmentMap, Light, Projection, Quadric, SphereLayout, SpotFalloff};
use lucerna_engine::{Material, Mesh, Transform, World};
use lucerna_passes::testing::Harness;

use crate::stage::*;

const LAMP: Vec3 = vec3(-1.5, 2.5, -0.5);
const LIMIT: f32 = 0.05;

fn lit_yard(add_light: impl FnOnce(&mut World)) -> Harness {
    let mut world = yard();
    add_light(&mut world);
    let mut harness = harness(world, &[]);
    harness.renderer.options.film.max_depth = 1;
    harness
}

fn assert_agrees(add_light: impl FnOnce(&mut World)) {
    let mut harness = lit_yard(add_light);
    let error = block_error(&radiance(&mut harness, 24), &harness.path_trace(128));
    assert!(error < LIMIT, "the error is {error}");
}

fn aimed(world: &mut World, light: Light) {
    world.spawn((Transform::looking_at(LAMP, Vec3::ZERO), light));
}

fn area_light(world: &mut World) {
    let lamp = panel(world, LAMP, Vec3::NEG_Y, 1.0, grey());
    glowing(world, lamp, vec3(10.0, 8.0, 6.0));
}

/// More than a word of summary bits' worth, in several colours.
fn many_ranged_lights(world: &mut World) {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..1100 {
        let mut point = || vec3(random.f32(), random.f32(), random.f32());
        let position = point() * vec3(12.0, 1.0, 12.0) + vec3(-6.0, 1.2, -6.0);
        world.spawn((Transform::at(position), Light::Point { intensity: point(), range: 2.0 }));
    }
}

#[test]
fn a_point_light_agrees_with_the_path_tracer() {
    assert_agrees(|world| _ = point_light(world, LAMP, 10.0));
}

#[test]
fn a_spot_light_agrees_with_the_path_tracer() {
    let (intensity, falloff) = (Vec3::splat(10.0), SpotFalloff::Square);
    assert_agrees(|world| {
        aimed(world, Light::Spot { intensity, range: 6.0, inner_angle: 0.3, outer_angle: 0.7, falloff })
    });
}

#[test]
fn a_directional_light_agrees_with_the_path_tracer() {
    assert_agrees(|world| aimed(world, Light::Directional { irradiance: vec3(3.0, 2.0, 1.0) }));
}

#[test]
fn an_area_light_agrees_with_the_path_tracer() {
    assert_agrees(area_light);
}

#[test]
fn an_emissive_mesh_agrees_with_the_path_tracer() {
    assert_agrees(|world| {
        let lamp = block(world, LAMP, vec3(0.3, 0.6, 0.9), grey());
        glowing(world, lamp, Vec3::splat(10.0));
    });
}

#[test]
fn a_glowing_sphere_lights_a_quadric_as_in_the_path_tracer() {
    assert_agrees(|world| {
        let mut ball =
            |at, radius| world.spawn((Transform::at(at), Mesh::new(Quadric::sphere(radius)), Material::new(grey())));
        let (lamp, _lit) = (ball(LAMP, 0.3), ball(vec3(-1.0, 0.7, 1.0), 0.7));
        glowing(world, lamp, Vec3::splat(30.0));
    });
}

#[test]
fn an_environment_map_agrees_with_the_path_tracer() {
    let image = Bitmap::from_fn("sky", uvec2(8, 4), |texel| {
        if texel == uvec2(2, 1) { vec3(20.0, 15.0, 5.0) } else { Vec3::splat(0.3) }
    });
    let map = Some(EnvironmentMap::new(Arc::new(image), SphereLayout::LatLong));
    assert_agrees(|world| _ = world.spawn((Transform::default(), Light::Environment { radiance: Vec3::ONE, map })));
}

#[test]
fn clusters_lose_none_of_many_lights() {
    assert_agrees(many_ranged_lights);
}

#[test]
fn clusters_hold_for_an_orthographic_camera() {
    assert_agrees(|world| {
        many_ranged_lights(world);
        let camera = world.camera().unwrap();
        world.get_mut::<lucerna_content::Camera>(camera).unwrap().projection = Projection::Orthographic { scale: 2.0 };
    });
}

#[test]
fn the_shadows_pass_shadows_each_light_in_its_own_colour() {
    let mut harness = lit_yard(|world| {
        for (x, color) in [(-2.0, Vec3::X), (2.0, Vec3::Z)] {
            world.spawn((
                Transform::at(vec3(x, 1.5, -0.5)),
                Light::Point { intensity: 10.0 * color, range: f32::INFINITY },
            ));
        }
    });
    assert_agrees_only_with(&mut harness, "shadows", 0.03);
}

#[test]
fn the_lighting_pass_is_all_that_lights_a_surface() {
    assert_agrees_only_with(&mut lit_yard(area_light), "lighting", LIMIT);
}

#[test]
fn ambient_occlusion_darkens_corners_towards_the_traced_image() {
    let mut harness = lit_yard(sky);
    let reference = harness.path_trace(64);
    TRACING.iter().for_each(|name| harness.renderer.controls.switch(name, false));
    let with = block_error(&radiance(&mut harness, 8), &reference);
    let without = block_error(&radiance_without(&mut harness, "ambient-occlusion", 8), &reference);
    assert!(with < 0.8 * without, "the error is {with} with ambient occlusion, and {without} without it");
}

#[test]
fn with_tracing_off_no_tree_of_any_kind_is_built() {
    let mut world = yard();
    many_ranged_lights(&mut world);
    sky(&mut world);
    let picture = harness(world, &TRACING).frame(|frame| {
        let radiance = lucerna_passes::hybrid(frame).radiance;
        assert!(frame.graph.find_buffer("punctual_lights").is_some());
        assert!(frame.graph.find_buffer("light_nodes").is_none());
        radiance
    });
    assert!(picture.mean().min_element() > 0.1);
}

#[test]
fn a_camera_that_sees_all_round_is_lit_with_no_clusters() {
    assert_agrees(|world| {
        point_light(world, LAMP, 10.0);
        let camera = world.camera().unwrap();
        world.get_mut::<lucerna_content::Camera>(camera).unwrap().projection =
            Projection::Spherical(SphereLayout::LatLong);
    });
}

#[test]
fn an_empty_world_is_black_at_any_size() {
    let mut harness = harness(World::new(), &[]);
    for size in [uvec2(1, 1), uvec2(37, 3)] {
        harness.renderer.options.film.size = size;
        let picture = harness.frames(2, |frame| lucerna_passes::hybrid(frame).display);
        assert_eq!((picture.size, picture.mean()), (size, Vec3::ZERO));
    }
}
