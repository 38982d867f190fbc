//! Area lights that no ray hits.

use glam::{Affine3A, Vec3};
use lucerna_content::{self as content, AlphaMode, Camera, Cutout, Emission, Quadric};
use lucerna_engine::{Material, Mesh, Transform, World};
use lucerna_passes::testing::Harness;

/// The camera looks through a glowing ball at the white floor just below it.
fn floor_seen_through_ball(mode: AlphaMode) -> Vec3 {
    let mut world = World::new();
    world.spawn((Camera::perspective(0.01), Transform::looking_at(5.0 * Vec3::Z, Vec3::ZERO)));
    world.spawn((Mesh::new(Quadric::disk(1.0)), Material::new(content::Material::diffuse(Vec3::ONE))));
    world.spawn((
        Mesh::new(Quadric::sphere(1.0)),
        Transform(Affine3A::from_translation(2.0 * Vec3::Z)),
        Emission::new(Vec3::ONE),
        Cutout { alpha: 0.0.into(), mode, shadow_alpha: None },
    ));
    Harness::new(world, 8, 8).path_trace(32).mean()
}

#[test]
fn a_hidden_light_is_not_seen_and_loses_none_of_its_light() {
    // A ball gives the irradiance π L (radius / distance)².
    let found = floor_seen_through_ball(AlphaMode::HIDDEN);
    assert!(found.abs_diff_eq(Vec3::splat(0.25), 0.002), "{found}");
    assert_eq!(floor_seen_through_ball(AlphaMode::Blend), Vec3::ZERO);
}
