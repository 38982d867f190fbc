//! The path tracer against closed forms, and how it accumulates.

use std::f32::consts::FRAC_PI_2;
use std::time::Duration;

use glam::{Affine3A, Vec3, vec3};
use lucerna_content::{
    self as content, Camera, Emission, Light, MaterialKind, Media, Medium, Quadric, QuadricKind, Sides, TriangleMesh,
};
use lucerna_engine::{Material, Mesh, Transform, World};
use lucerna_passes::path;
use lucerna_passes::testing::Harness;

const ALBEDO: Vec3 = vec3(0.2, 0.5, 0.8);

/// The camera is inside a box that glows with radiance 1 and reflects `ALBEDO`.
fn glowing_box() -> World {
    let mut world = World::new();
    world.spawn((Camera::perspective(1.5), Transform::looking_at(vec3(0.1, 0.2, 0.3), Vec3::NEG_ONE)));
    let inwards = Sides { reversed: true, ..Sides::default() };
    world.spawn((
        Mesh::new(TriangleMesh::cube()),
        Material::new(content::Material::diffuse(ALBEDO)),
        Emission::new(Vec3::ONE),
        inwards,
    ));
    world
}

fn assert_near(found: Vec3, expected: Vec3, tolerance: f32) {
    assert!((found / expected - 1.0).abs().max_element() <= tolerance, "{found} is not {expected}");
}

#[test]
fn each_bounce_adds_one_power_of_the_albedo() {
    let mut harness = Harness::new(glowing_box(), 16, 16);
    for depth in [0, 1, 2, 40] {
        harness.renderer.options.film.max_depth = depth;
        assert_near(harness.path_trace(128).mean(), (1.0 - ALBEDO.powf(depth as f32 + 1.0)) / (1.0 - ALBEDO), 0.01);
    }
}

#[test]
fn stages_give_the_image_of_one_kernel() {
    let mut harness = Harness::new(glowing_box(), 15, 9);
    harness.renderer.options.film.max_depth = 5;
    let images = [0.0, 2.0, 6.0].map(|stages| {
        harness.renderer.controls.set("path.stages", stages);
        harness.path_trace(8)
    });
    assert!(images[1..].iter().all(|image| image.error_from(&images[0]) < 1e-4));
}

/// A room whose only lamp shines at the ceiling from just below it, so that all light arrives from one small patch.
fn uplit_room() -> World {
    let mut world = World::new();
    world.spawn((Camera::perspective(1.0), Transform::looking_at(vec3(0.0, 0.0, 0.45), vec3(0.0, -0.5, 0.0))));
    world.spawn((Mesh::new(TriangleMesh::cube()), Material::new(content::Material::diffuse(Vec3::splat(0.5)))));
    let facing_up = Affine3A::from_translation(vec3(0.2, 0.45, -0.2)) * Affine3A::from_rotation_x(-FRAC_PI_2);
    let lamp =
        Mesh::new(Quadric { kind: QuadricKind::Disk { height: 0.0, inner_radius: 0.0 }, ..Quadric::sphere(0.05) });
    world.spawn((lamp, Transform(facing_up), Emission::new(Vec3::splat(500.0))));
    world
}

#[test]
fn the_guide_removes_noise_and_adds_no_bias() {
    let mut harness = Harness::new(uplit_room(), 32, 32);
    harness.renderer.options.film.max_depth = 3;
    // As for a long render, of which only the first samples are taken.
    harness.renderer.options.film.samples = 1 << 16;
    let [(guided, guided_noise), (plain, plain_noise)] = [true, false].map(|guided| {
        harness.renderer.controls.switch("guide", guided);
        let [a, b] = [1, 2].map(|seed| {
            harness.renderer.options.seed = seed;
            harness.path_trace(128)
        });
        (a.mean() + b.mean(), a.error_from(&b))
    });
    assert_near(guided, plain, 0.03);
    assert!(guided_noise < 0.7 * plain_noise, "the guide left {guided_noise} of {plain_noise}");
}

#[test]
fn a_slow_gpu_gets_smaller_passes_and_gives_the_same_image() {
    let mut harness = Harness::new(uplit_room(), 160, 120);
    harness.renderer.options.film.max_depth = 3;
    harness.renderer.options.film.samples = 1 << 9;
    let [(whole, few), (cut, many)] = [Duration::MAX, Duration::ZERO].map(|limit| {
        harness.gpu.set_submission_limit(limit);
        let image = harness.path_trace(2);
        let count = |name| harness.gpu.timings().passes.iter().filter(|pass| pass.name == name).count();
        (image, [count("guide_train"), count("start_paths"), harness.gpu.timings().submissions])
    });
    assert_eq!(few, [3, 1, 1]);
    assert!(many[0] > 3 && many[1] == 4 && many[2] > many[0] + many[1], "{many:?}");
    assert!(whole == cut);
}

#[test]
fn the_seed_alone_decides_the_image() {
    let mut harness = Harness::new(glowing_box(), 16, 16);
    let whole = harness.path_trace(21);
    harness.renderer.progress_mut().restart(0..21);
    harness.renderer.progress_mut().batch = 5;
    assert_eq!(harness.frames(6, |frame| path(frame).radiance), whole);
    harness.renderer.options.seed = 1;
    assert_ne!(harness.path_trace(21), whole);
}

#[test]
fn a_path_trapped_between_mirrors_ends() {
    let mut harness = Harness::new(glowing_box(), 2, 2);
    let mirror = Material::new(content::Material::new(MaterialKind::Mirror { reflectance: 1.0.into() }));
    harness.world.query_mut::<&mut Material>().into_iter().for_each(|material| *material = mirror.clone());
    harness.renderer.options.film.max_depth = u32::MAX;
    assert!(harness.path_trace(1).mean().min_element() > 100.0);
}

#[test]
fn a_million_samples_lose_no_precision() {
    let mut harness = Harness::new(glowing_box(), 1, 1);
    let radiance = vec3(0.1, 0.7, 1234.567);
    harness.world.query_mut::<&mut Emission>().into_iter().for_each(|emission| emission.radiance = radiance);
    harness.renderer.options.film.max_depth = 0;
    harness.renderer.progress_mut().restart(0..1_000_000);
    harness.renderer.progress_mut().batch = 1000;
    let image = harness.frames(1000, path::path_trace);
    assert!(harness.renderer.progress().is_finished());
    assert_near(image.mean(), radiance, 2.0 * f32::EPSILON);
}

#[test]
fn accumulation_restarts_when_the_camera_or_the_world_changes() {
    let mut harness = Harness::new(glowing_box(), 4, 4);
    let done_after = |harness: &mut Harness, frames| {
        harness.frames(frames, |frame| path(frame).radiance);
        harness.renderer.progress().done()
    };
    assert_eq!(done_after(&mut harness, 3), 3);
    harness.world.get_mut::<Transform>(harness.world.camera().unwrap()).unwrap().translation.x += 0.01;
    assert_eq!(done_after(&mut harness, 2), 2);
    harness.world.query_mut::<&mut Emission>().into_iter().for_each(|emission| emission.radiance *= 2.0);
    assert_eq!(done_after(&mut harness, 1), 1);
}

#[test]
fn fog_absorbs_by_beers_law_and_scattering_keeps_energy() {
    let sigma = vec3(0.2, 0.7, 1.5);
    let cases = [
        (Medium { sigma_a: sigma, ..Medium::default() }, (-2.0 * sigma).exp()),
        (Medium { sigma_s: sigma, g: 0.6, ..Medium::default() }, Vec3::ONE),
    ];
    let mut harness = Harness::new(World::new(), 16, 16);
    harness.renderer.options.film.max_depth = 100;
    for (inside, expected) in cases {
        harness.reset(World::new());
        harness.world.spawn((Camera::perspective(0.001), Transform::at(5.0 * Vec3::Z)));
        harness.world.spawn((Light::Environment { radiance: Vec3::ONE, map: None },));
        let boundary = Material::new(content::Material::new(MaterialKind::Interface));
        harness.world.spawn((
            Mesh::new(Quadric::sphere(1.0)),
            boundary,
            Media { inside: inside.clone(), ..Media::default() },
        ));
        assert_near(harness.path_trace(256).mean(), expected, 0.02);
    }
}

#[test]
fn empty_and_degenerate_scenes_give_finite_images() {
    let mut harness = Harness::new(World::new(), 8, 8);
    assert_eq!(harness.path_trace(2).mean(), Vec3::ZERO);

    harness.reset(glowing_box());
    harness.renderer.options.film.max_depth = 1;
    let mut no_normals = TriangleMesh::cube();
    no_normals.normals.fill(Vec3::ZERO);
    no_normals.triangles.extend([[0, 0, 0], [0, 1, 1]]);
    let look =
        (Material::new(content::Material::diffuse(ALBEDO)), Emission { two_sided: true, ..Emission::new(Vec3::ONE) });
    let place = Transform(Affine3A::from_translation(Vec3::splat(-0.2)) * Affine3A::from_scale(Vec3::splat(0.2)));
    harness.world.spawn((Mesh::new(no_normals), place, look.0, look.1));
    assert_near(harness.path_trace(256).mean(), 1.0 + ALBEDO, 0.01);
}
