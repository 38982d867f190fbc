//! The image does not depend on the scene's units, on how bright it is, or on where it stands.

use glam::{Affine3A, Vec3, vec3};
use lucerna_content::{Light, Material};
use lucerna_engine::{Transform, World};
use lucerna_passes::hybrid;
use lucerna_passes::testing::{Harness, TestImage};

use crate::stage::*;

const FRAMES: u32 = 6;

/// The yard with a low shelf, a mirror and each kind of light, scaled by `unit` and then moved to `place`.
fn lit_yard(unit: f32, brightness: f32, place: Vec3) -> World {
    let mut world = yard();
    block(&mut world, vec3(1.2, 0.1, 0.3), vec3(0.8, 0.02, 0.8), grey());
    panel(&mut world, vec3(0.0, 0.75, -1.2), Vec3::Z, 1.5, Material::standard(Vec3::splat(0.9), 1.0, 0.0));
    let lamp = panel(&mut world, vec3(-1.2, 0.6, 0.5), Vec3::X, 0.5, grey());
    glowing(&mut world, lamp, Vec3::splat(8.0 * brightness));
    point_light(&mut world, vec3(2.5, 1.5, 1.0), 10.0 * brightness * unit * unit);
    world.spawn((Transform::default(), Light::Environment { radiance: Vec3::splat(0.2 * brightness), map: None }));

    let camera = world.camera().unwrap();
    let eye = world.world_transform(camera);
    let placing = Affine3A::from_translation(place) * Affine3A::from_scale(Vec3::splat(unit));
    world.query_mut::<&mut Transform>().into_iter().for_each(|transform| transform.0 = placing * transform.0);
    world.get_mut::<Transform>(camera).unwrap().0.matrix3 = eye.matrix3;
    world
}

/// Checks each `(unit, brightness, place)` against the plain yard.
fn assert_same(cases: &[(f32, f32, Vec3)], limit: f32) {
    let mut harness = harness(World::new(), &[]);
    let mut render = |(unit, brightness, place): (f32, f32, Vec3)| {
        harness.reset(lit_yard(unit, brightness, place));
        // The scope keeps this case's history apart.
        let scope = format!("{unit} {brightness} {place}");
        let TestImage { size, pixels } = harness.frames(FRAMES, |frame| frame.scope(&scope, hybrid).radiance);
        TestImage { size, pixels: pixels.iter().map(|pixel| pixel / brightness).collect() }
    };
    let plain = render((1.0, 1.0, Vec3::ZERO));
    let errors = Vec::from_iter(cases.iter().map(|&case| render(case).error_from(&plain)));
    assert!(errors.iter().all(|&error| error < limit), "the errors are {errors:?}");
}

#[test]
fn units_and_brightness_change_nothing() {
    // Powers of two change no rounding, so even the noise stays much the same.
    let scales = [(-39, 0), (-20, 0), (20, 0), (0, -80), (0, -24), (0, 24), (0, 80)];
    assert_same(&scales.map(|(unit, brightness)| (2f32.powi(unit), 2f32.powi(brightness), Vec3::ZERO)), 0.03);
}

#[test]
fn shadows_stay_far_from_the_origin() {
    assert_same(&[(1.0, 1.0, vec3(1e4, 1e4, -1e4)), (1.0, 1.0, vec3(1e5, 0.0, 1e5))], 0.04);
}

/// Two emitters side by side.
fn lamps(radiances: [f32; 2]) -> Harness {
    let mut world = World::new();
    for (x, radiance) in [-1.0, 1.0].into_iter().zip(radiances) {
        let lamp = panel(&mut world, vec3(x, 0.0, 0.0), Vec3::Z, 1.5, grey());
        glowing(&mut world, lamp, Vec3::splat(radiance));
    }
    look(&mut world, 4.0 * Vec3::Z, Vec3::ZERO);
    let mut harness = harness(world, &[]);
    harness.renderer.options.film.max_depth = 0;
    harness
}

#[test]
fn a_dim_and_a_bright_emitter_both_show_their_radiance() {
    let picture = radiance(&mut lamps([1e-20, 1e20]), 2);
    let shares = vec3(picture.at(13, 24).x / 1e-20, picture.at(35, 24).x / 1e20, 1.0);
    assert!(shares.abs_diff_eq(Vec3::ONE, 0.002), "{shares}");
}

#[test]
fn the_shown_image_is_the_same_at_any_brightness() {
    let [plain, dim, bright] =
        [1.0, 1e-25, 1e25].map(|level| lamps([level, 4.0 * level]).frame(|frame| hybrid(frame).display));
    assert!(dim.error_from(&plain) < 0.02 && bright.error_from(&plain) < 0.02 && plain.mean().x > 0.05);
}
