//! Every texture node, and the sharing of images and slots.

use std::f32::consts::PI;
use std::sync::Arc;

use glam::{Affine2, Affine3A, Vec3, vec2, vec3};
use lucerna_content::*;

use crate::Failures;
use crate::catalogue::*;
use crate::probe::{ProbeQuestion, probe};

fn expect(cases: impl IntoIterator<Item = (TextureNode, Vec3, Vec3)>, footprint: f32) {
    let (mut probe, mut failures) = (probe(), Failures::default());
    for (index, (node, position, expected)) in cases.into_iter().enumerate() {
        failures.near(&format!("case {index}"), probe.look_up(&node.into(), footprint, &[position])[0], expected, 4e-3);
    }
}

fn uv(u: f32, v: f32) -> Vec3 {
    vec3(u, v, 0.25)
}

#[test]
fn images_wrap_and_give_their_channels() {
    let wrapped = |wrap| TextureNode::Image(ImageTexture { wrap: [wrap, Wrap::Repeat], ..ramp() });
    let channel = |channel| TextureNode::Image(ImageTexture { channel, ..ramp() });
    let nearest = ImageTexture { nearest: true, ..image(2, Pixels::Srgb8(vec![[0, 128, 255, 0], [255; 4]])) };
    let cases = [
        (wrapped(Wrap::Repeat), uv(1.3, -0.4), uv(0.3, 0.6)),
        (wrapped(Wrap::Mirror), uv(1.3, -0.4), uv(0.7, 0.6)),
        (wrapped(Wrap::Clamp), uv(1.3, -0.4), uv(127.0 / 128.0, 0.6)),
        (wrapped(Wrap::Black), uv(1.3, -0.4), Vec3::ZERO),
        (channel(Channel::Green), uv(0.3, 0.6), Vec3::splat(0.6)),
        (channel(Channel::Alpha), uv(0.3, 0.6), Vec3::splat(0.75)),
        (channel(Channel::Luminance), uv(0.3, 0.6), Vec3::splat(luminance(uv(0.3, 0.6)))),
        (TextureNode::Image(nearest), uv(0.45, 0.5), vec3(0.0, 0.216, 1.0)),
        (TextureNode::VertexColor(Channel::Rgb), uv(0.0, 0.0), vec3(0.2, 0.4, 0.6)),
        (TextureNode::VertexColor(Channel::Alpha), uv(0.0, 0.0), Vec3::splat(0.8)),
    ];
    expect(cases, 0.0);
}

#[test]
fn mappings_give_their_coordinates() {
    let mapped =
        |source, transform| TextureNode::Image(ImageTexture { mapping: Mapping { source, transform }, ..ramp() });
    let from = |source| mapped(source, Affine2::IDENTITY);
    let shift = Affine3A::from_translation(vec3(0.0, 0.0, 0.2));
    let turn = Affine2::from_cols(vec2(0.0, 1.0), vec2(-0.5, 0.0), vec2(0.9, 0.1));
    let (point, length) = (vec3(0.0, 0.3, 0.2), 0.5);
    let cases = [
        (mapped(Coordinates::Uv, turn), uv(0.3, 0.6), uv(0.6, 0.4)),
        (from(Coordinates::SecondUv), uv(0.3, 0.6), uv(0.6, 0.3)),
        (from(Coordinates::Planar(Affine3A::from_rotation_y(PI / 2.0))), point, uv(0.2, 0.3)),
        (from(Coordinates::Spherical(shift)), point, uv(f32::acos(0.4 / length) / PI, 0.25)),
        (from(Coordinates::Cylindrical(shift)), point, uv(0.75, 0.4)),
        (from(Coordinates::NormalizedCylindrical(shift)), point, uv(0.75, 0.4 / length)),
    ];
    expect(cases, 0.0);
}

#[test]
fn nodes_nest() {
    let picture = || Texture::from(TextureNode::Image(ramp()));
    let solid = || checkerboard(CLAY.into(), picture().times(2.0), Coordinates::Solid(Affine3A::IDENTITY));
    let graph =
        || TextureNode::Mix { from: solid(), to: picture().times(picture()), amount: disguised(vec3(0.0, 0.5, 1.0)) };
    let blend = |from: Vec3| from + (uv(0.3, 0.6) * uv(0.3, 0.6) - from) * vec3(0.0, 0.5, 1.0);
    let cases = [
        (graph(), vec3(0.3, 0.6, 0.5), blend(CLAY)),
        (graph(), vec3(0.3, 0.6, -0.5), blend(2.0 * uv(0.3, 0.6))),
        (graph(), vec3(1.3, -0.4, 0.5), blend(CLAY)),
    ];
    expect(cases, 0.0);
}

#[test]
fn a_wide_footprint_gives_the_mean() {
    let stripes = (0..256).map(|index| [255 * (index % 2) as u8; 4]).collect();
    let stripes = || TextureNode::Image(image(16, Pixels::Srgb8(Vec::clone(&stripes))));
    let checks = || TextureNode::Product(checkerboard(0.0.into(), 1.0.into(), Coordinates::Uv), 1.0.into());
    let (texel, cell) = (uv(1.5 / 16.0, 0.5), uv(1.5, 0.5));
    expect([(stripes(), texel, Vec3::ONE), (checks(), cell, Vec3::ONE)], 0.05);
    expect([(stripes(), texel, Vec3::splat(0.5)), (checks(), cell, Vec3::splat(0.5))], 2.0);
}

#[test]
fn noise_has_perlins_values_and_fades_with_distance() {
    let mut probe = probe();
    let mut at = |kind, octaves, footprint, point| probe.look_up(&noise(kind, octaves), footprint, &[point])[0];
    // The value that Perlin's reference implementation is known by.
    let (point, known) = (vec3(3.0 + 0.14, 42.0, 7.0), 0.13692);
    let mut failures = Failures::default();
    failures.near("one octave", at(NoiseKind::Fbm, 1, 0.0, point), Vec3::splat(known), 1e-4);
    let second = at(NoiseKind::Fbm, 1, 0.0, 1.99 * point);
    failures.near("two octaves", at(NoiseKind::Fbm, 2, 0.0, point), known + 0.5 * second, 1e-4);
    failures.near("wrinkled", at(NoiseKind::Wrinkled, 2, 0.0, point), known + 0.5 * second.abs() + 0.25 * 0.2, 1e-4);
    failures.near("far fbm", at(NoiseKind::Fbm, 4, 10.0, point), Vec3::ZERO, 1e-6);
    failures.near("far wrinkled", at(NoiseKind::Wrinkled, 2, 10.0, point), Vec3::splat(0.2 + 0.2 + 0.1), 1e-6);
    let windy = at(NoiseKind::Fbm, 3, 0.0, 0.1 * point).abs() * at(NoiseKind::Fbm, 6, 0.0, point);
    failures.near("windy", at(NoiseKind::Windy, 0, 0.0, point), windy, 1e-4);
    let marble = NoiseKind::Marble { scale: 2.0, variation: 0.0 };
    failures.near("marble", at(marble, 2, 0.0, Vec3::Y * -PI / 4.0), vec3(0.87, 0.87, 0.9), 1e-3);
    // The second curve at 2, where its control points have the weights -1, 6, -12 and 8.
    let marble = NoiseKind::PbrtV3Marble { scale: 2.0, variation: 0.0 };
    failures.near("pbrt-v3 marble", at(marble, 2, 0.0, Vec3::ZERO), vec3(2.55, 2.43, 2.46), 1e-2);
}

#[test]
fn images_are_shared_and_slots_are_reused() {
    let mut probe = probe();
    let textured = |texture: &ImageTexture| {
        Arc::new(Material::new(MaterialKind::Diffuse {
            reflectance: TextureNode::Image(texture.clone()).into(),
            sigma: 0.0.into(),
        }))
    };
    let question = ProbeQuestion { wo: Vec3::Z, wi: Vec3::Z, position: uv(0.3, 0.6), ..Default::default() };
    probe.run("scatter", 0, &[question]);
    let (before, picture) = (probe.materials.image_count(), ramp());
    let rows = [textured(&picture), textured(&picture)].map(|material| probe.materials.add(&material));
    probe.materials.remove(rows[0]);
    assert!((PI * probe.run("scatter", rows[1], &[question])[0].value).abs_diff_eq(uv(0.3, 0.6), 4e-3));
    assert_eq!(probe.materials.image_count(), before + 1);

    probe.materials.remove(rows[1]);
    let row = probe.materials.add(&textured(&image(1, Pixels::Linear8(vec![[255, 0, 255, 255]]))));
    assert!(rows.contains(&row));
    assert!((PI * probe.run("scatter", row, &[question])[0].value).abs_diff_eq(vec3(1.0, 0.0, 1.0), 4e-3));
    assert_eq!(probe.materials.image_count(), before + 1);
    assert_eq!(Arc::strong_count(&picture.image), 1);
}
