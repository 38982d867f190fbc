//! Exposure, bloom and tonemapping, on images that the tests paint.

use glam::{Vec3, Vec4};
use lucerna_content::{linear_to_srgb, srgb_to_linear};
use lucerna_engine::World;
use lucerna_framegraph::Format;
use lucerna_passes::display::{Exposure, Tonemap, finish};
use lucerna_passes::testing::{Harness, TestImage};
use lucerna_passes::{Frame, Output};

use crate::stage::*;

/// One step of eight bits, and the dither.
const BYTE: f32 = 1.5 / 255.0;

fn painted(frame: &mut Frame, paint: impl Fn(u32, u32) -> f32) -> Output {
    let pixels = Vec::from_iter((0..SIDE * SIDE).map(|index| Vec4::splat(paint(index % SIDE, index / SIDE))));
    let mut image = frame.image("painted", Format::Rgba32Float);
    frame.graph.write_image(&mut image, &pixels);
    finish(frame, image)
}

fn shown(harness: &mut Harness, paint: impl Fn(u32, u32) -> f32) -> TestImage {
    harness.frame(|frame| painted(frame, paint).display)
}

fn fixed(disabled: &[&str]) -> Harness {
    let mut harness = harness(World::new(), disabled);
    harness.renderer.options.exposure = Exposure::Fixed { stops: 0.0 };
    harness
}

#[test]
fn the_first_frame_is_exposed_for_its_subject_at_any_brightness() {
    for level in [1e-4, 1e4] {
        // A black background and a small lamp change nothing.
        let paint = |x, y| {
            if x < SIDE / 2 {
                0.0
            } else if y == 0 {
                1e3 * level
            } else {
                level
            }
        };
        let subject = |disabled| shown(&mut harness(World::new(), disabled), paint).at(40, 24).x;
        assert!((subject(&["tonemap", "bloom"]) - linear_to_srgb(0.18)).abs() < 0.02);
        assert!((subject(&["tonemap", "bloom", "auto-exposure"]) - linear_to_srgb(0.18)).abs() > 0.4);
    }
}

#[test]
fn exposure_adapts_smoothly() {
    let mut harness = harness(World::new(), &[]);
    let settled = shown(&mut harness, |_, _| 1.0).mean().x;
    let levels = Vec::from_iter((0..80).map(|_| shown(&mut harness, |_, _| 8.0).mean().x));
    assert!(levels[0] > settled + 0.2 && (levels[79] - settled).abs() < 0.01, "{levels:?}");
    assert!(levels.windows(2).all(|pair| (-BYTE..0.03).contains(&(pair[0] - pair[1]))), "{levels:?}");
}

#[test]
fn ev100_and_the_films_scale_multiply_radiance() {
    let mut harness = fixed(&["tonemap"]);
    harness.renderer.options.exposure = Exposure::Ev100(3.0);
    harness.renderer.options.film.scale = 2.0;
    assert!((shown(&mut harness, |_, _| 1.2).mean().x - linear_to_srgb(0.25)).abs() < BYTE);
    assert_eq!(harness.frame(|frame| painted(frame, |_, _| 1.5).radiance).mean(), Vec3::splat(3.0));
}

#[test]
fn each_curve_rises_from_black_and_keeps_highlights_apart() {
    let ramp = |x, _| if x == 0 { 0.0 } else { (x as f32 / 4.0 - 8.0).exp2() };
    let mut harness = fixed(&["bloom"]);
    for curve in [Tonemap::Agx, Tonemap::Aces, Tonemap::Reinhard] {
        harness.renderer.options.tonemap = curve;
        let picture = shown(&mut harness, ramp);
        let level = |x| mean_of(&picture, x..x + 1, 0..SIDE).y;
        assert!(level(0) == 0.0 && (1..SIDE).all(|x| level(x) > level(x - 1) - 1e-3), "{curve:?}");
        assert!((0.4..0.55).contains(&level(22)), "{curve:?} shows middle grey as {}", level(22));
        assert!(level(40) > level(34) + 0.03, "{curve:?} clips");
    }
    assert!((shown(&mut harness, ramp).at(32, 0).x - linear_to_srgb(0.5)).abs() < BYTE, "Reinhard takes 1 to a half");
    let clipped = shown(&mut fixed(&["bloom", "tonemap"]), ramp);
    assert_eq!(clipped.at(34, 0), clipped.at(40, 0));
}

#[test]
fn bloom_spreads_a_lamps_light_and_adds_none() {
    let lamp = |x, y| if (20..28).contains(&x) && (20..28).contains(&y) { 0.9 } else { 0.0 };
    let mut harness = fixed(&["tonemap"]);
    harness.renderer.controls.set("bloom.strength", 0.5);
    let (with, without) = (shown(&mut harness, lamp), shown(&mut fixed(&["tonemap", "bloom"]), lamp));
    assert!(with.at(31, 24).x > 0.05 && without.at(31, 24).x == 0.0);
    let light = |picture: &TestImage| picture.pixels.iter().map(|pixel| srgb_to_linear(pixel.x)).sum::<f32>();
    assert!((light(&with) / light(&without) - 1.0).abs() < 0.05);
}
