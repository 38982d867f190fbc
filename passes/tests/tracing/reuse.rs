//! Path reuse and adaptive sampling, which a GPU has by default and a software driver does not.

use glam::{Affine3A, Quat, Vec3, vec3};
use lucerna_content::{self as content, Camera, Emission, Light, TriangleMesh};
use lucerna_engine::{Material, Mesh, Transform, World};
use lucerna_passes::path;
use lucerna_passes::testing::{Harness, TestImage};

const SAMPLES: u32 = 64;

/// A yard with a floor, walls of pure colours, a shiny pillar, a lamp and some sky. Neighbouring pixels differ in what
/// they see, and in which channels they reflect.
fn yard() -> World {
    let mut world = World::new();
    world.spawn((Camera::perspective(1.0), Transform::looking_at(vec3(0.0, 1.5, 3.0), vec3(0.0, 1.2, 0.0))));
    world.spawn((Light::Environment { radiance: Vec3::splat(0.2), map: None },));
    let mut add = |center: Vec3, size: Vec3, material| {
        let place = Transform(Affine3A::from_scale_rotation_translation(size, Quat::IDENTITY, center));
        world.spawn((Mesh::new(TriangleMesh::cube()), place, Material::new(material)))
    };
    let matte = content::Material::diffuse;
    add(vec3(0.0, -0.5, 0.0), vec3(8.0, 1.0, 8.0), matte(Vec3::splat(0.8)));
    add(vec3(-1.0, 0.6, -1.0), vec3(2.0, 1.2, 0.2), matte(vec3(0.9, 0.0, 0.0)));
    add(vec3(1.0, 0.6, -1.0), vec3(2.0, 1.2, 0.2), matte(vec3(0.0, 0.8, 0.8)));
    add(vec3(0.2, 0.6, 0.2), vec3(0.4, 1.2, 0.4), content::Material::standard(Vec3::splat(0.7), 0.0, 0.5));
    let lamp = add(vec3(-1.6, 0.5, 1.6), Vec3::splat(0.6), matte(Vec3::ZERO));
    world.insert_one(lamp, Emission::new(Vec3::splat(8.0))).expect("it exists");
    world
}

fn harness(team: f32, sweep: f32) -> Harness {
    let mut harness = Harness::new(yard(), 45, 40);
    (harness.renderer.options.film.max_depth, harness.renderer.options.film.samples) = (3, SAMPLES);
    choose(&mut harness, team, sweep);
    harness
}

fn choose(harness: &mut Harness, team: f32, sweep: f32) {
    harness.renderer.controls.set("path.team", team);
    harness.renderer.controls.set("path.sweep", sweep);
}

fn two_images(harness: &mut Harness) -> [TestImage; 2] {
    [(); 2].map(|()| {
        harness.renderer.options.seed += 1;
        harness.path_trace(SAMPLES)
    })
}

fn mean_of(first: &TestImage, second: &TestImage) -> TestImage {
    TestImage {
        pixels: Vec::from_iter(first.pixels.iter().zip(&second.pixels).map(|(a, b)| (*a + *b) / 2.0)),
        ..*first
    }
}

#[test]
fn each_removes_noise_and_adds_no_bias() {
    let mut harness = harness(1.0, 1.0);
    let plain = two_images(&mut harness);
    let plain_noise = plain[0].error_from(&plain[1]);
    for (team, sweep) in [(8.0, 1.0), (1.0, 4.0)] {
        choose(&mut harness, team, sweep);
        let images = two_images(&mut harness);
        let noise = images[0].error_from(&images[1]);
        assert!(noise < 0.95 * plain_noise, "team {team}, sweep {sweep}: {noise} is left of {plain_noise}");
        // With one image of each kind on either side, only noise is left between the two.
        let [first, second] = [0, 1].map(|i| mean_of(&images[i], &plain[i]));
        let (mean, plain_mean) = (mean_of(&images[0], &images[1]), mean_of(&plain[0], &plain[1]));
        let (difference, expected) = (mean.error_from(&plain_mean), first.error_from(&second));
        assert!(difference < 1.1 * expected, "team {team}, sweep {sweep}: {difference}, and not {expected}");
        assert!((mean.mean() / plain_mean.mean()).abs_diff_eq(Vec3::ONE, 0.005));
    }
}

#[test]
fn batches_shards_waves_and_stages_give_the_same_image() {
    let mut harness = harness(8.0, 4.0);
    let whole = harness.path_trace(12);
    let mut part = |samples, batch| {
        harness.renderer.progress_mut().restart(samples);
        harness.renderer.progress_mut().batch = batch;
        harness.frames(3, |frame| path(frame).radiance)
    };
    assert!(part(0..12, 1) == whole);
    // The two meet in the middle of a sweep.
    assert!(mean_of(&part(0..6, 6), &part(6..12, 1)).error_from(&whole) < 1e-5);
    harness.renderer.controls.set("path.stages", 2.0);
    assert!(harness.path_trace(12).error_from(&whole) < 1e-3);

    harness.renderer.controls.set("path.stages", 0.0);
    harness.renderer.options.film.size *= 2;
    let uncut = harness.path_trace(4);
    harness.gpu.set_submission_limit(std::time::Duration::ZERO);
    assert!(harness.path_trace(4) == uncut);
    assert_eq!(harness.gpu.timings().passes.iter().filter(|pass| pass.name == "accumulate").count(), 2);
}

#[test]
fn a_render_learns_its_scene_once_whatever_it_has_to_learn() {
    let mut harness = harness(1.0, 1.0);
    // A guide and no sweeps, and then sweeps and no guide.
    for (samples, sweep, lesson) in [(4096, 1.0, "guide_build"), (SAMPLES, 4.0, "plan_visits")] {
        choose(&mut harness, 1.0, sweep);
        harness.renderer.options.film.samples = samples;
        harness.renderer.progress_mut().restart(0..samples);
        harness.renderer.progress_mut().batch = 4;
        let learns = [(); 3].map(|()| {
            harness.frame(|frame| path(frame).radiance);
            harness.gpu.timings().passes.iter().any(|pass| pass.name == lesson)
        });
        assert_eq!(learns, [true, false, false], "{lesson}");
    }
}
