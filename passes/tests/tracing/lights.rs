//! Each light sampler against its density, and against closed forms.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use fastrand::Rng;
use glam::{Affine3A, Quat, Vec3, Vec4, uvec2, vec3};
use lucerna_content::{
    Bitmap, Emission, EnvironmentMap, Geometry, Light, Pixels, Quadric, QuadricKind, Sides, SphereLayout, SpotFalloff,
    TriangleMesh,
};
use lucerna_engine::materials::testing::chi_square;
use lucerna_engine::{Mesh, Transform, World};
use lucerna_framegraph::gpu_struct;
use lucerna_passes::testing::Harness;

use crate::deformed::{lift, sheet};
use crate::rays::random_point;

const ROW: u32 = 256;

gpu_struct! {
    struct Receiver {
        position: Vec3,
        row: u32,
        normal: Vec3,
        _pad: u32,
    }
}

/// The samples taken at the origin, and the densities at the chi-square test's nodes.
fn sample(harness: &mut Harness, normal: Vec3) -> (Vec<Vec4>, Vec<f32>) {
    let nodes = chi_square::nodes();
    let (samples, densities) = harness.submit(|frame| {
        let directions = frame.graph.upload("directions", &nodes);
        let mut densities = frame.graph.buffer::<f32>("densities", nodes.len());
        let mut samples = frame.graph.buffer::<Vec4>("samples", nodes.len());
        frame
            .trace(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/tracing/lights.hlsl"))
            .read("directions", &directions)
            .write("densities", &mut densities)
            .write("samples", &mut samples)
            .constants(Receiver { row: ROW, normal, ..Receiver::default() })
            .dispatch(uvec2(ROW, nodes.len() as u32 / ROW));
        (frame.graph.read_back(&samples), frame.graph.read_back(&densities))
    });
    (samples.wait(&mut harness.gpu).unwrap(), densities.wait(&mut harness.gpu).unwrap())
}

fn check(harness: &mut Harness, name: &str) {
    for normal in [Vec3::ZERO, vec3(0.6, 0.0, 0.8)] {
        let (samples, densities) = sample(harness, normal);
        // A light's density has sharp edges. These few samples keep its integration error below their own noise.
        let samples = &samples[..samples.len() / 4];
        let directions = Vec::from_iter(samples.iter().map(|sample| (sample.w > 0.0).then(|| sample.truncate())));
        assert!(directions.iter().flatten().count() > directions.len() / 10, "{name} gave few samples");
        chi_square::check(&directions, &densities).unwrap_or_else(|error| panic!("{name}, normal {normal}: {error}"));
    }
}

/// The mean of radiance over density: the light that arrives from all sides.
fn fluence(harness: &mut Harness) -> f32 {
    let (samples, _) = sample(harness, Vec3::ZERO);
    (samples.iter().map(|sample| f64::from(sample.w)).sum::<f64>() / samples.len() as f64) as f32
}

fn triangles(corners: impl IntoIterator<Item = [Vec3; 3]>) -> Geometry {
    TriangleMesh::from_corners(corners).into()
}

#[test]
fn area_lights_match_their_densities() {
    let mut rng = Rng::with_seed(3);
    let cloud = (0..60).map(|_| 3.0 * random_point(&mut rng).normalize()).collect::<Vec<_>>();
    // Each faces the origin or away from it. One seen edge-on would have a density too sharp to integrate.
    let cloud = triangles(cloud.into_iter().map(|center| {
        let (u, v) = center.normalize().any_orthonormal_pair();
        let v = if rng.bool() { v } else { -v };
        [u, v, -u - v].map(|corner| center + 0.7 * corner + 0.2 * random_point(&mut rng))
    }));
    let large = triangles([[vec3(-2.0, -1.0, 1.0), vec3(0.0, 3.0, 0.5), vec3(2.0, -1.0, 1.5)]]);
    let cut = |kind| Geometry::from(Quadric { kind, radius: 1.0, phi_max: 5.0 });
    let placed =
        |scale: Vec3| Affine3A::from_scale_rotation_translation(scale, Quat::from_rotation_x(2.8), vec3(0.5, 0.3, 1.8));
    let (stretched, around) = (placed(vec3(1.5, 0.8, 1.0)), Affine3A::from_translation(Vec3::splat(0.3)));
    let squeezed = Affine3A::from_scale(vec3(1.5, 0.8, -1.0));
    let cases = [
        ("a large triangle", large, Affine3A::IDENTITY, false),
        ("many triangles, mirrored", cloud, Affine3A::from_scale(vec3(-1.0, 1.0, 1.0)), false),
        ("a cube", TriangleMesh::cube().into(), stretched, false),
        ("a sphere", Quadric::sphere(1.0).into(), placed(Vec3::ONE), false),
        ("a sphere from inside", Quadric::sphere(1.0).into(), around, true),
        // From inside, since the density has no bound at a silhouette.
        ("part of an ellipsoid", cut(QuadricKind::Sphere { z_min: -0.5, z_max: 0.9 }), around * squeezed, true),
        ("part of a ring", cut(QuadricKind::Disk { height: 0.2, inner_radius: 0.4 }), stretched, false),
        ("part of a cylinder", cut(QuadricKind::Cylinder { z_min: -1.0, z_max: 2.0 }), around, true),
    ];
    let mut harness = Harness::new(World::new(), 1, 1);
    for (name, geometry, place, reversed) in cases {
        harness.reset(World::new());
        let sides = Sides { reversed, ..Sides::default() };
        harness.world.spawn((Mesh::new(geometry), Transform(place), Emission::new(Vec3::ONE), sides));
        check(&mut harness, name);
    }
}

#[test]
fn environments_match_their_densities() {
    let mut rng = Rng::with_seed(4);
    let pixels = Pixels::Float((0..32 * 32).map(|_| [rng.f32().powi(8) * 20.0 + 0.01; 4]).collect());
    let image = Arc::new(Bitmap { name: "sky".into(), size: uvec2(32, 32), pixels });
    let mut harness = Harness::new(World::new(), 1, 1);
    for layout in [None, Some(SphereLayout::LatLong), Some(SphereLayout::EqualArea)] {
        harness.reset(World::new());
        let map = layout.map(|layout| EnvironmentMap::new(image.clone(), layout));
        harness
            .world
            .spawn((Light::Environment { radiance: Vec3::ONE, map }, Transform(Affine3A::from_rotation_y(1.0))));
        check(&mut harness, &format!("{layout:?}"));
    }
    let map = Some(EnvironmentMap::new(image, SphereLayout::LatLong));
    let stretched = Transform(Affine3A::from_scale(Vec3::new(1.0, -2.0, 3.0)));
    harness.world.spawn((Light::Environment { radiance: Vec3::ONE, map }, stretched));
    harness.world.spawn((Light::Environment { radiance: Vec3::ONE, map: None },));
    check(&mut harness, "two maps, one of them stretched, and a uniform sky");
    harness.world.spawn((
        Mesh::new(Quadric::sphere(1.0)),
        Transform::at(2.0 * Vec3::Z),
        Emission::new(Vec3::splat(30.0)),
    ));
    check(&mut harness, "an environment and a sphere");
}

#[test]
fn lights_of_every_kind_add_up() {
    let mut rng = Rng::with_seed(5);
    let mut world = World::new();
    let mut expected = 0.0;
    for index in 0..200 {
        let (position, power) = (3.0 * random_point(&mut rng).normalize() * (0.5 + rng.f32()), rng.f32());
        let (intensity, range) = (Vec3::splat(power), 4.0);
        let spot = Light::Spot { intensity, range, inner_angle: 0.1, outer_angle: 0.5, falloff: SpotFalloff::Square };
        // One spot light in two faces away.
        let (light, target) =
            [(Light::Point { intensity, range }, 0.0), (spot.clone(), 0.0), (spot, 2.0)][index % 3].clone();
        world.spawn((light, Transform::looking_at(position, target * position)));
        let window = (1.0 - (position.length() / range).powi(4)).max(0.0);
        expected += if target == 0.0 { power * window / position.length_squared() } else { 0.0 };
    }
    world.spawn((Light::Directional { irradiance: Vec3::splat(2.0) },));
    world.spawn((Light::Directional { irradiance: Vec3::ONE }, Transform::looking_at(Vec3::X, Vec3::ZERO)));
    world.spawn((Light::Environment { radiance: Vec3::splat(0.25), map: None },));
    world.spawn((Mesh::new(Quadric::sphere(3.0)), Transform::at(5.0 * Vec3::X), Emission::new(Vec3::splat(2.0))));
    expected += 3.0 + PI + 2.0 * TAU * (1.0 - 0.8);
    let found = fluence(&mut Harness::new(world, 1, 1));
    assert!((found / expected - 1.0).abs() < 0.01, "{found} is not {expected}");
}

#[test]
fn a_refitted_tree_samples_lights_where_they_are_now() {
    let mut rng = Rng::with_seed(6);
    let mut harness = Harness::new(World::new(), 1, 1);
    let glow = Emission::new(Vec3::ONE);
    let bowl = harness.world.spawn((Mesh::new(sheet()), lift(20.0), glow.clone()));
    let ball = harness.world.spawn((Mesh::new(Quadric::sphere(1.0)), Transform::at(9.0 * Vec3::Y), glow.clone()));
    let lamp = Light::Point { intensity: Vec3::splat(0.1), range: 4.0 };
    let lamps = harness.world.spawn_batch((0..20).map(|_| (lamp.clone(), Transform::at(9.0 * random_point(&mut rng)))));
    fluence(&mut harness);

    // No part of it is seen edge-on, where its density would be too sharp to integrate.
    *harness.world.get_mut(bowl).unwrap() = lift(5.0);
    let turned = Affine3A::from_rotation_y(0.5) * Affine3A::from_scale(vec3(-1.0, 1.0, 0.2));
    harness.world.insert_one(bowl, Transform(turned)).unwrap();
    *harness.world.get_mut(ball).unwrap() = Transform::at(-2.0 * Vec3::X);
    lamps.iter().for_each(|&lamp| *harness.world.get_mut(lamp).unwrap() = Transform::at(2.0 * random_point(&mut rng)));
    let refitted = fluence(&mut harness);
    assert!(harness.gpu.pass_facts().iter().any(|pass| pass.name == "refit_lights"));

    // The same lights, with the bowl bent on the CPU, in a new tree.
    let mut bent = sheet();
    bent.positions.iter_mut().for_each(|p| p.z = 5.0 + p.truncate().length_squared());
    let mut fresh = World::new();
    fresh.spawn((Mesh::new(bent), Transform(turned), glow.clone()));
    fresh.spawn((Mesh::new(Quadric::sphere(1.0)), Transform::at(-2.0 * Vec3::X), glow));
    fresh.spawn_batch(lamps.iter().map(|&it| (lamp.clone(), Transform(harness.world.world_transform(it)))));
    let mut moved = std::mem::take(&mut harness.world);
    harness.reset(fresh);
    let built = fluence(&mut harness);
    assert!((refitted / built - 1.0).abs() < 0.01, "{refitted} is not {built}");

    moved.despawn_batch(&lamps);
    harness.reset(moved);
    check(&mut harness, "a bowl from a user's pass");
}
