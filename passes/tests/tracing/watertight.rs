//! The `compute` tracer loses no hit to a crack, a ray offset or a full stack.

use std::sync::Arc;

use fastrand::Rng;
use glam::{Affine3A, Quat, Vec3, vec3};
use lucerna_content::{Geometry, TriangleMesh};
use lucerna_engine::layout::NONE;
use lucerna_engine::{Mesh, Transform, World};
use lucerna_passes::testing::Harness;

use crate::rays::{Probe, random_point, trace};

/// A closed, convex mesh about the unit sphere, whose triangles share their corners exactly.
fn ball() -> TriangleMesh {
    let midpoint = |a: Vec3, b: Vec3| (a + b).normalize();
    let mut faces = Vec::from_iter(
        (0..8).map(|octant| [0, 1, 2].map(|axis| Vec3::AXES[axis] * if octant >> axis & 1 == 0 { 1.0 } else { -1.0 })),
    );
    for _ in 0..3 {
        let split = |[a, b, c]: [Vec3; 3]| {
            let (ab, bc, ca) = (midpoint(a, b), midpoint(b, c), midpoint(c, a));
            [[a, ab, ca], [b, bc, ab], [c, ca, bc], [ab, bc, ca]]
        };
        faces = faces.into_iter().flat_map(split).collect();
    }
    TriangleMesh::from_corners(faces)
}

/// Each corner and a point of each edge: where rays would slip through.
fn seams(mesh: &TriangleMesh, rng: &mut Rng) -> Vec<Vec3> {
    let edges = mesh.positions.chunks(3).flat_map(|face| [(face[0], face[1]), (face[1], face[2]), (face[2], face[0])]);
    edges.flat_map(|(from, to)| [from, from.lerp(to, rng.f32())]).collect()
}

#[test]
fn closed_meshes_hold_rays_at_any_scale_and_distance() {
    let mut rng = Rng::with_seed(1);
    let mesh = ball();
    let targets = seams(&mesh, &mut rng);
    let geometry = Arc::new(Geometry::from(mesh));
    let mut harness = Harness::new(World::new(), 1, 1);
    for (scale, distance) in [(1.0, 0.0), (1e-6, 0.0), (1e9, 0.0), (1.0, 3e3), (1e-4, 0.1)] {
        for instanced in [false, true] {
            let place = Affine3A::from_scale_rotation_translation(
                scale * vec3(1.0, 0.7, -1.3),
                Quat::from_scaled_axis(vec3(0.3, 0.5, 0.7)),
                distance * vec3(1.0, -0.6, 0.8),
            );
            harness.reset(World::new());
            // A second copy in the same place makes the mesh an instanced one.
            (0..=u32::from(instanced))
                .for_each(|_| _ = harness.world.spawn((Mesh(geometry.clone()), Transform(place))));
            let ray = |from: Vec3, to: Vec3| Probe::towards(place.transform_point3(from), place.transform_point3(to));
            let case = format!("scale {scale}, distance {distance}, instanced: {instanced}");

            let inside = Vec::from_iter(targets.iter().map(|&target| ray(0.3 * random_point(&mut rng), target)));
            let results = trace(&mut harness, &inside);
            let leaks = results.iter().filter(|result| result.instance == NONE || result.blocked == 0).count();
            assert_eq!(leaks, 0, "rays slipped out at {case}");

            // At a seam, a ray's offset from one face can cross the next, so these aim at the faces' middles.
            let middles = Vec::from_iter(targets.chunks(6).map(|face| (face[0] + face[2] + face[4]) / 3.0));
            let results =
                trace(&mut harness, &Vec::from_iter(middles.iter().map(|&to| ray(0.3 * random_point(&mut rng), to))));
            assert!(results.iter().all(|result| result.bounce_blocked == 1), "bounces slipped out at {case}");
            let results = trace(
                &mut harness,
                &Vec::from_iter(middles.iter().map(|&to| ray(3.0 * to + random_point(&mut rng), to))),
            );
            assert!(results.iter().all(|result| result.instance != NONE), "rays missed at {case}");
            assert!(results.iter().all(|result| result.bounce_blocked == 0), "bounces hit their own surface at {case}");
        }
    }
}

#[test]
fn a_very_deep_tree_loses_no_hit() {
    // Each triangle is much larger than the last, which makes the tree a chain. All face a ray along z.
    let sizes = Vec::from_iter((0..240).map(|step| 1e-9 * 1.2_f32.powi(step)));
    let corners = |size: f32| [vec3(-size, -size, size), vec3(3.0 * size, -size, size), vec3(-size, 3.0 * size, size)];
    let mesh = TriangleMesh::from_corners(sizes.iter().copied().map(corners));
    let mut harness = Harness::new(World::new(), 1, 1);
    harness.world.spawn((Mesh::new(mesh),));
    let probes = Vec::from_iter(sizes.iter().map(|&size| Probe::towards(0.9 * size * Vec3::Z, size * Vec3::Z)));
    for (size, result) in sizes.iter().zip(trace(&mut harness, &probes)) {
        assert!((result.t / size - 0.1).abs() < 1e-3, "the triangle of size {size} was found at {}", result.t);
    }
}

#[test]
fn many_copies_of_one_triangle_build_and_trace() {
    let positions = vec![vec3(-1.0, -1.0, 1.0), vec3(1.0, -1.0, 1.0), vec3(0.0, 1.0, 1.0)];
    let mut harness = Harness::new(World::new(), 1, 1);
    harness.world.spawn((Mesh::new(TriangleMesh {
        positions,
        triangles: vec![[0, 1, 2]; 50_000],
        ..TriangleMesh::default()
    }),));
    assert_eq!(trace(&mut harness, &[Probe::towards(Vec3::ZERO, Vec3::Z)])[0].t, 1.0);
}
