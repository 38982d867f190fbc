//! Light through blended sheets and thin glass.

use std::f32::consts::PI;

use glam::{Vec3, vec3};
use lucerna_content::{AlphaMode, Convention, Cutout, Emission, Light, Material, Sides, Standard, TriangleMesh};
use lucerna_engine::{Transform, World};

use crate::rig::*;

const TINT: Vec3 = vec3(0.9, 0.5, 0.2);
/// What one face of glass lets through at normal incidence.
const CLEAR: f32 = 0.96;

fn veil(world: &mut World, z: f32) {
    let veil = sheet(world, z, Material::diffuse(Vec3::ZERO));
    world.insert_one(veil, Cutout { alpha: 0.25.into(), mode: AlphaMode::Blend, shadow_alpha: None }).unwrap();
}

fn floor_under(pane: Standard) -> World {
    let mut world = floor();
    sheet(&mut world, 2.0, standard(Standard { base_color: TINT.into(), ..pane }));
    world
}

#[test]
fn parallel_rays_pass_blended_sheets_and_tinted_panes_on_every_tracer() {
    let mut harness = rig(1);
    // The stages test shadow rays apart from the rest, in two steps.
    harness.renderer.controls.set("path.stages", 2.0);
    for tracer in harness.tracers() {
        harness.renderer.options.tracer = tracer;
        // The camera's rays cross one blended sheet. The sun's cross two, and two panes between them.
        let mut world = floor_under(glass());
        sheet(&mut world, 3.0, standard(Standard { transmission: 0.5.into(), ..glass() }));
        veil(&mut world, 0.5);
        veil(&mut world, 4.0);
        sun(&mut world, Vec3::Z);
        assert_both(&mut harness, world, TINT * CLEAR * CLEAR * 0.5 * 0.75f32.powi(3), 0.008);
    }
}

#[test]
fn a_lamp_and_a_glowing_surface_are_each_counted_once_through_a_pane() {
    let mut harness = rig(1);
    let mut world = floor_under(glass());
    world.spawn((
        Transform::at(4.0 * Vec3::Z),
        Light::Point { intensity: Vec3::splat(16.0 * PI), range: f32::INFINITY },
    ));
    assert_both(&mut harness, world, TINT * CLEAR, 0.005);

    // Both light samples and scattered rays find so wide a light. It fills 96.8% of the floor's view.
    for max_depth in [1, 2] {
        let mut world = floor_under(Standard { specular: 0.0.into(), ..glass() });
        let lamp =
            add(&mut world, TriangleMesh::quad(), 2.01 * Vec3::Z, Vec3::splat(19.9), Material::diffuse(Vec3::ZERO));
        world.insert(lamp, (Emission::new(Vec3::ONE), Sides { reversed: true, ..Sides::default() })).unwrap();
        harness.renderer.options.film.max_depth = max_depth;
        assert_both(&mut harness, world, TINT * 0.968, 0.02);
    }
}

#[test]
fn the_sun_passes_a_rough_pane_without_fireflies() {
    let mut harness = rig(2);
    for roughness in [0.05, 0.2] {
        let mut world = floor_under(Standard { roughness: roughness.into(), specular: 0.0.into(), ..glass() });
        sun(&mut world, Vec3::Z);
        for (name, picture) in both(&mut harness, world) {
            assert_mean(name, &picture, TINT, 0.03);
            assert!(noise(&picture) < 0.15, "{name}: the noise is {} at roughness {roughness}", noise(&picture));
        }
    }
}

#[test]
fn pbrts_panes_stop_the_sun_as_they_do_in_pbrt() {
    let mut world = floor();
    sheet(&mut world, 2.0, Material { convention: Convention::PbrtV4, ..standard(glass()) });
    sun(&mut world, Vec3::Z);
    assert_both(&mut rig(1), world, Vec3::ZERO, 0.0);
}
