//! The trees that the GPU builds and refits lose no hit. It builds those of all that comes after a scene's first frame.

use std::time::{Duration, Instant};

use fastrand::Rng;
use glam::{Affine3A, Vec3, vec3};
use lucerna_content::{MorphTarget, Quadric, TriangleMesh};
use lucerna_engine::layout::NONE;
use lucerna_engine::tracing::Tracer;
use lucerna_engine::{Mesh, MorphWeights, Transform, World};
use lucerna_passes::testing::Harness;

use crate::rays::{Probe, random_point, trace};

type Corners = [Vec3; 3];

fn harness() -> Harness {
    let mut harness = Harness::new(World::new(), 1, 1);
    harness.renderer.options.tracer = Tracer::Compute;
    harness
}

fn start_empty(harness: &mut Harness) {
    harness.reset(World::new());
    trace(harness, &[Probe::towards(Vec3::ZERO, Vec3::Z)]);
}

fn ran(harness: &Harness, pass: &str) -> bool {
    harness.gpu.pass_facts().iter().any(|facts| facts.name == pass)
}

fn scattered(rng: &mut Rng, count: usize, size: f32) -> Vec<Corners> {
    let triangle = |_| [random_point(rng); 3].map(|center| center + size * random_point(rng));
    (0..count).map(triangle).collect()
}

/// A ray at the middle of each triangle that has an area, from about its own size away.
fn probes_at(triangles: &[Corners], rng: &mut Rng) -> Vec<Probe> {
    let probe = |&[a, b, c]: &Corners| {
        let normal = (b - a).as_dvec3().cross((c - a).as_dvec3()).try_normalize()?.as_vec3();
        let direction = (normal + 0.3 * random_point(rng)).normalize();
        Some(Probe { origin: (a + b + c) / 3.0 - 0.1 * a.distance(b) * direction, direction, ..Probe::default() })
    };
    triangles.iter().filter_map(probe).collect()
}

/// Each ray must hit, where the search of every triangle in `World::pick` does.
fn check(harness: &mut Harness, probes: &[Probe], case: &str) {
    for (probe, result) in probes.iter().zip(trace(harness, probes)) {
        let expected = harness.world.pick(probe.origin, probe.direction).expect(case).distance;
        let is_right = result.instance != NONE && result.blocked == 1 && (result.t / expected - 1.0).abs() < 1e-2;
        assert!(is_right, "{case}: {result:?} for {probe:?}, which hits at {expected}");
    }
}

#[test]
fn degenerate_meshes_lose_no_hit() {
    let mut rng = Rng::with_seed(1);
    let one = [vec3(-1.0, -1.0, 1.0), vec3(3.0, -1.0, 1.0), vec3(-1.0, 3.0, 1.0)];
    let scaled =
        |triangles: Vec<Corners>, scale: Vec3| Vec::from_iter(triangles.iter().map(|it| it.map(|p| scale * p)));
    let mut broken = scattered(&mut rng, 300, 0.2);
    for (index, triangle) in broken.iter_mut().enumerate().step_by(2) {
        triangle[1] = [triangle[0], triangle[2], Vec3::NAN][index % 3];
    }
    let cases = [
        ("scattered", scattered(&mut rng, 2000, 0.05)),
        ("all overlapping", scattered(&mut rng, 300, 5.0)),
        ("copies of one", vec![one; 700]),
        ("a chain of sizes", (0..240).map(|step| one.map(|p| 1e-9 * 1.2_f32.powi(step) * p)).collect()),
        ("flat", scaled(scattered(&mut rng, 300, 0.1), vec3(1.0, 0.0, 1.0))),
        ("tiny", scaled(scattered(&mut rng, 100, 0.2), Vec3::splat(1e-12))),
        ("huge", scaled(scattered(&mut rng, 100, 0.2), Vec3::splat(1e12))),
        ("one far from the rest", [scattered(&mut rng, 300, 0.1), scaled(vec![one], Vec3::splat(1e9))].concat()),
        ("no area, or not a number", broken),
    ];
    let mut harness = harness();
    for (case, triangles) in cases {
        start_empty(&mut harness);
        harness.world.spawn((Mesh::new(TriangleMesh::from_corners(triangles.iter().copied())),));
        check(&mut harness, &probes_at(&triangles, &mut rng), case);
        assert!(ran(&harness, "tree_clustering") && !ran(&harness, "tree_planting"), "{case}");
    }
}

#[test]
fn meshes_of_each_small_size_are_built_together_and_refitted() {
    let (mut rng, mut harness) = (Rng::with_seed(2), harness());
    start_empty(&mut harness);
    let mut poses = [Vec::new(), Vec::new()];
    for count in (1..=34).chain([63, 64, 65]) {
        // The second pose has nothing to do with the first.
        let [rest, posed] = [(); 2].map(|()| scattered(&mut rng, count, 0.1));
        let offsets = rest.as_flattened().iter().zip(posed.as_flattened()).map(|(from, to)| to - from);
        let target = MorphTarget { positions: Vec::from_iter(offsets).into(), ..MorphTarget::default() };
        let mesh = TriangleMesh { morph_targets: vec![target], ..TriangleMesh::from_corners(rest.iter().copied()) };
        harness.world.spawn((Mesh::new(mesh), MorphWeights(vec![0.0])));
        poses[0].extend(rest.into_iter().step_by(3));
        poses[1].extend(posed.into_iter().step_by(3));
    }
    for pose in [0, 1, 0] {
        harness.world.query_mut::<&mut MorphWeights>().into_iter().for_each(|weights| weights.0[0] = pose as f32);
        check(&mut harness, &probes_at(&poses[pose], &mut rng), &format!("pose {pose}"));
    }
}

#[test]
fn a_few_instances_that_move_or_go_are_refitted() {
    let (mut rng, mut harness) = (Rng::with_seed(3), harness());
    let cube = Mesh::new(TriangleMesh::cube());
    let place = |index: u32| 3.0 * vec3((index % 20) as f32, (index / 20) as f32, 0.0);
    // Once in the CPU's tree, and once in the GPU's.
    for is_first_frame in [true, false] {
        if !is_first_frame {
            start_empty(&mut harness);
        }
        let mut cubes = harness.world.spawn_batch((0..400).map(|index| (cube.clone(), Transform::at(place(index)))));
        for frame in 0..4 {
            let above = |&cube: &_| harness.world.world_transform(cube).transform_point3(vec3(0.4, -0.4, 2.0));
            let probes = Vec::from_iter(cubes.iter().map(above).map(|from| Probe::towards(from, from - Vec3::Z)));
            let hit = Vec::from_iter(trace(&mut harness, &probes).iter().map(|result| result.instance));
            assert_eq!(hit, Vec::from_iter(cubes.iter().map(|cube| cube.id())));
            assert_eq!(ran(&harness, "tree_clustering"), frame == 0 && !is_first_frame);

            harness.world.despawn(cubes.swap_remove(rng.usize(..cubes.len()))).unwrap();
            for &cube in cubes.iter().skip(frame).step_by(9) {
                harness.world.get_mut::<Transform>(cube).unwrap().translation +=
                    glam::Vec3A::from(0.4 * random_point(&mut rng));
            }
        }
    }
}

#[test]
fn the_cpus_tree_replaces_a_still_one_and_gives_the_same_hits() {
    let (mut rng, mut harness) = (Rng::with_seed(4), harness());
    let triangles = scattered(&mut rng, 400, 0.3);
    let mirror = Affine3A::from_scale(vec3(-1.0, 1.0, 1.0));
    let mesh = |triangles: &[Corners]| Mesh::new(TriangleMesh::from_corners(triangles.iter().copied()));
    // The two copies tie for each hit.
    harness.world.spawn_batch([(); 2].map(|()| (mesh(&triangles), Transform(mirror))));
    harness.world.spawn((Mesh::new(Quadric::sphere(0.3)),));
    let most_of_the_scene = harness.world.spawn((mesh(&scattered(&mut rng, 1000, 0.1)),));
    let mut probes =
        probes_at(&Vec::from_iter(triangles.iter().map(|it| it.map(|p| mirror.transform_point3(p)))), &mut rng);
    trace(&mut harness, &probes);

    // That has the GPU build the merged tree again, and one for the new mesh.
    harness.world.despawn(most_of_the_scene).unwrap();
    let added = scattered(&mut rng, 200, 0.2);
    harness.world.spawn((mesh(&added),));
    probes.extend(probes_at(&added, &mut rng));
    let before = trace(&mut harness, &probes);
    assert!(ran(&harness, "tree_clustering") && before.iter().all(|result| result.instance != NONE));

    let deadline = Instant::now() + Duration::from_secs(120);
    while !ran(&harness, "tree_planting") {
        assert!(Instant::now() < deadline, "the CPU's trees never came");
        assert_eq!(trace(&mut harness, &probes), before);
    }
}
