//! Depth of field.

use glam::{Vec3, vec3};
use lucerna_content::{Camera, Projection};
use lucerna_engine::{Transform, World};
use lucerna_passes::testing::Harness;

use crate::stage::*;

/// Glowing squares before, at and behind the focus. The nearest hides a small one from the middle of the lens.
fn squares(projection: Projection) -> Harness {
    let mut world = World::new();
    for (center, side, radiance) in [
        (vec3(-0.3, 0.0, -1.5), 0.4, Vec3::X),
        (vec3(-0.45, 0.0, -3.0), 0.3, 4.0 * Vec3::Y),
        (vec3(0.5, 0.7, -3.0), 0.6, Vec3::Y),
        (vec3(0.9, -0.6, -6.0), 0.8, 2.0 * Vec3::Z),
    ] {
        let square = panel(&mut world, center, Vec3::Z, side, grey());
        glowing(&mut world, square, radiance);
    }
    let camera = Camera { projection, lens_radius: 0.3, focus_distance: 3.0, ..Camera::perspective(1.0) };
    world.spawn((Transform::default(), camera));
    let mut harness = harness(world, &[]);
    harness.renderer.options.film.max_depth = 0;
    harness
}

#[test]
fn a_still_picture_converges_to_the_thin_lens() {
    for projection in [Projection::Perspective { fov: 1.0 }, Projection::Orthographic { scale: 1.5 }] {
        let mut harness = squares(projection);
        let reference = harness.path_trace(512);
        let [first, last] = [1, 63].map(|frames| radiance(&mut harness, frames).error_from(&reference));
        let pinhole = radiance_without(&mut harness, "depth-of-field", 8).error_from(&reference);
        assert!(last < 0.1 && first < 0.5 * pinhole, "{projection:?}: {first}, then {last}; {pinhole} with no lens");
    }
}

#[test]
fn a_moving_camera_keeps_its_blur() {
    let mut harness = squares(Projection::Perspective { fov: 1.0 });
    let camera = harness.world.camera().unwrap();
    radiance(&mut harness, 8);
    let moved = (1..=12).map(|frame| {
        *harness.world.get_mut::<Transform>(camera).unwrap() = Transform::at(0.02 * frame as f32 * Vec3::Y);
        radiance(&mut harness, 1)
    });
    let (end, reference) = (moved.last().unwrap(), harness.path_trace(512));
    let (error, pinhole) =
        (end.error_from(&reference), radiance_without(&mut harness, "depth-of-field", 8).error_from(&reference));
    assert!(error < 0.5 * pinhole, "the error is {error}, and {pinhole} with no lens");
}

#[test]
fn only_a_lens_costs_anything_and_later_passes_see_from_its_middle() {
    let mut harness = squares(Projection::Perspective { fov: 1.0 });
    let is_blurred = |harness: &mut Harness| {
        harness.submit(|frame| {
            lucerna_passes::hybrid(frame);
            assert_eq!(frame.view.lens_point, glam::Vec2::ZERO);
            frame.graph.find_image("defocused").is_some()
        })
    };
    assert!((0..3).all(|_| is_blurred(&mut harness)));
    harness.world.get_mut::<Camera>(harness.world.camera().unwrap()).unwrap().lens_radius = 0.0;
    assert!(!is_blurred(&mut harness));
}
