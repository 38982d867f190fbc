//! Rays and the rasteriser find a procedural shape where its closed form is.

use std::f32::consts::FRAC_PI_2;

use fastrand::Rng;
use glam::{Affine3A, Quat, Vec3, Vec3Swizzles, uvec2, vec2, vec3};
use lucerna_content::{self as content, AlphaMode, Bounds, Camera, Cutout, Projection, Quadric, SphereLayout};
use lucerna_engine::{Entity, Mesh, ShapeType, Transform, World};
use lucerna_framegraph::gpu_struct;
use lucerna_passes::geometry::gbuffer;
use lucerna_passes::testing::{Harness, TestImage};

use crate::rays::{Probe, random_point, trace};
use crate::types::{Ball, unit_ball};

const SIDE: u32 = 32;

/// Mirrored, stretched and turned.
fn skewed(position: Vec3) -> Transform {
    Transform(Affine3A::from_scale_rotation_translation(vec3(-2.0, 1.0, 1.5), Quat::from_rotation_y(0.6), position))
}

fn stage() -> (Harness, Entity) {
    let mut world = World::new();
    let camera = world.spawn((Camera::perspective(FRAC_PI_2), Transform::default()));
    (Harness::new(world, SIDE, SIDE), camera)
}

fn depths_and_normals(harness: &mut Harness) -> (TestImage, TestImage) {
    let depths = harness.frame(|frame| gbuffer(frame).depth);
    let normals = harness.frame(|frame| {
        gbuffer(frame);
        frame.graph.find_image("normal").unwrap()
    });
    (depths, normals)
}

#[test]
fn every_tracer_meets_it_from_outside_and_inside_beside_a_quadric() {
    let (mut harness, _) = stage();
    let off_center = Mesh::new(Ball { center: Vec3::X, radius: 0.5 }.into_geometry());
    let ball = harness.world.spawn((unit_ball(), skewed(Vec3::ZERO)));
    harness.world.spawn((off_center, Transform::at(50.0 * Vec3::X)));
    harness.world.spawn((Mesh::new(Quadric::sphere(1.0)), Transform::at(-50.0 * Vec3::X)));
    let mut rng = Rng::with_seed(2);
    let targets = [Vec3::ZERO, 51.0 * Vec3::X, -50.0 * Vec3::X].repeat(100).into_iter();
    let outside = targets.map(|at| Probe::towards(at + 9.0 * random_point(&mut rng).normalize(), at + 0.25));
    let mut probes = Vec::from_iter(outside);
    let outside_count = probes.len();
    probes.extend((0..100).map(|_| Probe::towards(0.5 * random_point(&mut rng), random_point(&mut rng))));
    probes.push(Probe::towards(vec3(0.0, 1.01, 9.0), vec3(0.0, 1.01, 0.0)));
    for tracer in harness.tracers() {
        harness.renderer.options.tracer = tracer;
        let results = trace(&mut harness, &probes);
        for (index, (probe, result)) in probes.iter().zip(results).enumerate() {
            let Some(pick) = harness.world.pick(probe.origin, probe.direction) else {
                assert_eq!((result.instance, result.blocked), (u32::MAX, 0), "{tracer}");
                continue;
            };
            assert_eq!((result.instance, result.blocked), (pick.entity.id(), 1), "{tracer}, ray {index}");
            assert!((result.t - pick.distance).abs() < 5e-3, "{tracer}: {} for {}", result.t, pick.distance);
            if pick.entity == ball {
                assert!((result.t - pick.distance).abs() < 1e-4, "{tracer}: {} for {}", result.t, pick.distance);
                assert_eq!(result.bounce_blocked == 1, index >= outside_count, "{tracer}, ray {index}");
            }
        }
    }
}

#[test]
fn the_gbuffer_holds_its_depth_and_normal_for_any_camera() {
    let (mut harness, camera) = stage();
    let placement = skewed(-4.0 * Vec3::Z);
    harness.world.spawn((unit_ball(), placement));
    harness.world.spawn((unit_ball(), Transform::at(vec3(1.0, 0.5, -3.5))));
    let perspective = || Camera::perspective(FRAC_PI_2);
    let projected = |projection| Camera { projection, ..perspective() };
    let in_corner_of_box = Transform::looking_at(placement.transform_point3(Vec3::splat(0.9)), -4.0 * Vec3::Z);
    let cases = [
        ("perspective", perspective(), Transform::default()),
        ("mirrored", perspective(), Transform(Affine3A::from_scale(vec3(-1.0, 1.0, 1.0)))),
        ("within the box", perspective(), in_corner_of_box),
        ("far plane", Camera { far: 4.0, ..perspective() }, Transform::default()),
        ("orthographic", projected(Projection::Orthographic { scale: 2.5 }), Transform::default()),
    ];
    for (name, lens, transform) in cases {
        harness.world.insert(camera, (lens.clone(), transform)).unwrap();
        let (depths, normals) = depths_and_normals(&mut harness);
        let view = *harness.renderer.view().unwrap();
        let (mut right, mut wrong) = (0, 0);
        for pixel in (0..SIDE * SIDE).map(|index| uvec2(index % SIDE, index / SIDE)) {
            let (origin, direction) = view.ray_through(pixel.as_vec2() + 0.5);
            let depth_of = |point: Vec3| -transform.inverse().transform_point3(point).z;
            let depth = depths.at(pixel.x, pixel.y).x;
            let Some(pick) = harness.world.pick(origin, direction).filter(|pick| depth_of(pick.position) < lens.far)
            else {
                wrong += u32::from(depth != 0.0);
                continue;
            };
            let to_ball = harness.world.world_transform(pick.entity).inverse();
            let normal = (to_ball.matrix3.transpose() * to_ball.transform_point3(pick.position)).normalize();
            let is_right = (view.linear_depth(depth) - depth_of(pick.position)).abs() < 1e-3
                && normals.at(pixel.x, pixel.y).abs_diff_eq(normal, 0.01);
            *(if is_right { &mut right } else { &mut wrong }) += 1;
        }
        assert!(right > 60 && wrong <= 2, "{name}: {right} pixels are right and {wrong} wrong");
    }
}

#[test]
fn a_camera_that_sees_all_round_finds_it_as_it_does_a_quadric() {
    let (mut harness, camera) = stage();
    harness.world.get_mut::<Camera>(camera).unwrap().projection = Projection::Spherical(SphereLayout::LatLong);
    let centers = [1.2 * Vec3::X, -1.2 * Vec3::X];
    harness.world.spawn((unit_ball(), Transform::at(centers[0])));
    harness.world.spawn((Mesh::new(Quadric::sphere(1.0)), Transform::at(centers[1])));
    let (depths, normals) = depths_and_normals(&mut harness);
    let view = *harness.renderer.view().unwrap();
    let mut counts = [0, 0];
    for (depth, normal) in depths.pixels.iter().zip(&normals.pixels).filter(|(depth, _)| depth.x > 0.0) {
        // Each ball's normals face the origin.
        let ball = usize::from(normal.x > 0.0);
        let distance = (centers[ball] + normal.truncate()).length();
        assert!((view.linear_depth(depth.x) - distance).abs() < 0.01, "{depth} and {normal}");
        counts[ball] += 1;
    }
    assert!(counts[0] > 100 && counts[0] == counts[1], "{counts:?}");
}

#[test]
fn its_motion_is_that_of_the_surface_and_not_of_the_box() {
    let (mut harness, _) = stage();
    let ball = harness.world.spawn((unit_ball(), Transform::at(-3.0 * Vec3::Z)));
    harness.frame(|frame| gbuffer(frame).motion);
    let turn = 0.1;
    harness.world.get_mut::<Transform>(ball).unwrap().set_rotation(Quat::from_rotation_y(turn));
    let motion = harness.frame(|frame| gbuffer(frame).motion).at(SIDE / 2, SIDE / 2).xy();
    // The nearest point is 2 away, where a unit is a quarter of the image.
    let expected = vec2(-turn * SIDE as f32 / 4.0, 0.0);
    assert!(motion.abs_diff_eq(expected, 0.02), "{motion}, not {expected}");
}

#[test]
fn a_blended_shape_has_its_front_and_back_in_two_layers() {
    let (mut harness, _) = stage();
    let veil = Cutout { alpha: 0.5.into(), shadow_alpha: None, mode: AlphaMode::Blend };
    harness.world.spawn((unit_ball(), Transform::at(-3.0 * Vec3::Z), veil));
    let depths = [1, 2, 3].map(|count| {
        let image = harness.frame(|frame| {
            let gbuffer = gbuffer(frame);
            let mut layer = None;
            for _ in 0..count {
                layer = gbuffer.transparent_layer(frame, layer.as_ref());
            }
            layer.unwrap().depth
        });
        harness.renderer.view().unwrap().linear_depth(image.at(SIDE / 2, SIDE / 2).x)
    });
    assert!((depths[0] - 2.0).abs() < 0.02 && (depths[1] - 4.0).abs() < 0.02 && depths[2].is_infinite(), "{depths:?}");
}

#[test]
fn rays_and_pixels_go_on_to_its_back_where_its_front_is_cut_away() {
    let (mut harness, _) = stage();
    // The ball's v is its z, so the front and the back lie in squares of different colours.
    let mapping = content::Mapping::default();
    let checks = content::TextureNode::Checkerboard { even: 0.0.into(), odd: 1.0.into(), mapping };
    let cutout = Cutout { alpha: checks.into(), shadow_alpha: None, mode: AlphaMode::Mask(0.5) };
    harness.world.spawn((unit_ball(), Transform::at(-3.0 * Vec3::Z), cutout));
    let image = harness.frame(|frame| gbuffer(frame).depth);
    let depth = harness.renderer.view().unwrap().linear_depth(image.at(SIDE / 2, SIDE / 2).x);
    assert!((depth - 4.0).abs() < 0.02, "{depth}");
    let result = trace(&mut harness, &[Probe::towards(0.6 * Vec3::Y, vec3(0.0, 0.6, -1.0))])[0];
    assert!((result.t - 3.8).abs() < 1e-3, "{result:?}");
}

#[test]
fn with_no_closed_form_its_box_is_picked() {
    gpu_struct! {
        struct Crate { corner: Vec3, _pad: u32 }
    }
    impl ShapeType for Crate {
        const FILE: &str = "unused.hlsl";

        fn bounds(&self) -> Bounds {
            Bounds { min: Vec3::ZERO, max: self.corner }
        }
    }
    let mut world = World::new();
    world.spawn((Mesh::new(Crate { corner: Vec3::splat(2.0), _pad: 0 }.into_geometry()),));
    assert_eq!(world.pick(vec3(0.5, 1.0, 5.0), Vec3::NEG_Z).map(|pick| pick.distance), Some(3.0));
    assert_eq!(world.pick(vec3(2.5, 1.0, 5.0), Vec3::NEG_Z), None);
}
