//! Media that scatter and glow.

use std::sync::Arc;

use glam::{Vec3, vec3};
use lucerna_content::{AlphaMode, Cutout, Density, Material, MaterialKind, Media, Medium, MediumField};
use lucerna_engine::World;

use crate::stage::*;

fn fill_box(world: &mut World, center: Vec3, size: Vec3, inside: Medium) {
    let boundary = block(world, center, size, Material::new(MaterialKind::Interface));
    world.insert_one(boundary, Media { inside, outside: Medium::default() }).unwrap();
}

#[test]
fn fog_shows_the_shaft_of_light_between_two_shadows() {
    let mut world = World::new();
    panel(&mut world, vec3(0.0, -2.0, 0.0), Vec3::Y, 8.0, matte(Vec3::splat(0.2)));
    for x in [-2.3, 2.3] {
        panel(&mut world, vec3(x, 2.0, 0.0), Vec3::Y, 4.0, grey());
    }
    point_light(&mut world, vec3(0.0, 4.0, 0.0), 50.0);
    let fog = Medium { sigma_s: vec3(0.2, 0.15, 0.1), g: 0.3, ..Medium::default() };
    fill_box(&mut world, Vec3::ZERO, Vec3::splat(3.8), fog);
    look(&mut world, vec3(0.0, 0.0, 4.0), Vec3::ZERO);
    let mut harness = harness(world, &[]);
    assert_agrees_only_with(&mut harness, "scattering", 0.1);
    let picture = radiance(&mut harness, 8);
    let [shaft, shadow] = [22..26, 4..8].map(|columns| mean_of(&picture, columns, 18..26).x);
    assert!(shaft > 3.0 * shadow, "the shaft has {shaft}, and the shadow {shadow}");
}

#[test]
fn a_glowing_medium_dims_a_transparent_surface_behind_it_and_adds_its_own_light() {
    const ABSORPTION: f32 = 0.7;
    let mut world = World::new();
    let sheet = panel(&mut world, Vec3::ZERO, Vec3::Z, 8.0, matte(Vec3::ZERO));
    glowing(&mut world, sheet, Vec3::X);
    world.insert_one(sheet, Cutout { alpha: 0.5.into(), mode: AlphaMode::Blend, shadow_alpha: None }).unwrap();
    let field = MediumField { density: Density::Even, radiance: Vec3::Y, glow: None, heat: None };
    let gas = Medium { sigma_a: Vec3::splat(ABSORPTION), field: Some(Arc::new(field)), ..Medium::default() };
    fill_box(&mut world, Vec3::Z, vec3(8.0, 8.0, 1.0), gas);
    look(&mut world, 3.0 * Vec3::Z, Vec3::ZERO);
    let mut harness = harness(world, &["reflections", "global-illumination"]);
    let (color, passed) = (radiance(&mut harness, 2).at(24, 24), (-ABSORPTION).exp());
    assert!(color.abs_diff_eq(vec3(0.5 * passed, 1.0 - passed, 0.0), 0.02), "the colour is {color}");
}
