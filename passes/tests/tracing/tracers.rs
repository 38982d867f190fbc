//! Every tracer finds what a plain search on the CPU finds, while the world changes.

use fastrand::Rng;
use glam::{Affine3A, Quat, Vec3, vec3};
use lucerna_content::{AlphaMode, Cutout, Geometry, MaterialKind, MorphTarget, Quadric, Sides, TriangleMesh};
use lucerna_engine::layout::NONE;
use lucerna_engine::tracing::Tracer;
use lucerna_engine::{Entity, Material, Mesh, MorphWeights, Transform, World};
use lucerna_passes::testing::Harness;

use crate::rays::{Probe, random_point, trace};

fn on_each_tracer(test: impl Fn(&mut Harness)) {
    let mut harness = Harness::new(World::new(), 1, 1);
    for tracer in harness.tracers() {
        harness.renderer.options.tracer = tracer;
        harness.reset(World::new());
        test(&mut harness);
    }
}

/// Where a ray enters a unit cube or a sphere of radius 0.5, from outside.
fn entry_distance(geometry: &Geometry, place: &Affine3A, probe: &Probe) -> Option<f32> {
    let inverse = place.inverse();
    let (origin, direction) = (inverse.transform_point3(probe.origin), inverse.transform_vector3(probe.direction));
    let (enter, leave) = if let Geometry::Quadric(_) = geometry {
        let closest = -origin.dot(direction) / direction.length_squared();
        let half = ((0.25 - (origin + closest * direction).length_squared()) / direction.length_squared()).sqrt();
        (closest - half, closest + half)
    } else {
        let (low, high) = ((-0.5 - origin) / direction, (0.5 - origin) / direction);
        (low.min(high).max_element(), low.max(high).min_element())
    };
    (enter > 0.0 && enter < leave).then_some(enter)
}

fn check_against_search(harness: &mut Harness, rng: &mut Rng) {
    let probes =
        Vec::from_iter((0..200).map(|_| Probe::towards(40.0 * random_point(rng).normalize(), 8.0 * random_point(rng))));
    let results = trace(harness, &probes);
    let tracer = harness.renderer.options.tracer;
    let mut query = harness.world.query::<(Entity, &Mesh, &Transform)>();
    for (probe, result) in probes.iter().zip(&results) {
        let hits = query
            .iter()
            .filter_map(|(entity, mesh, place)| Some((entry_distance(&mesh.0, place, probe)?, entity.id())));
        let (t, instance) = hits.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((result.t, NONE));
        assert_eq!((result.instance, result.blocked == 1), (instance, instance != NONE), "{tracer}: {probe:?}");
        assert!((result.t - t).abs() <= 1e-3 * t, "{tracer}: hit at {}, not {t}", result.t);
    }
}

#[test]
fn the_drivers_structures_are_compacted_once_and_give_the_same_hits() {
    on_each_tracer(|harness| {
        let mut cube = TriangleMesh::cube();
        cube.triangles = cube.triangles.repeat(100);
        harness.world.spawn((Mesh::new(cube), Transform(Affine3A::from_scale(Vec3::splat(9.0)))));
        let compactions = [1, 2, 3].map(|seed| {
            check_against_search(harness, &mut Rng::with_seed(seed));
            harness.gpu.timings().passes.iter().any(|pass| pass.name == "compact bottom levels")
        });
        assert_eq!(compactions, [false, harness.renderer.options.tracer != Tracer::Compute, false]);
    });
}

#[test]
fn tracers_follow_spawns_moves_and_despawns() {
    on_each_tracer(|harness| {
        let mut rng = Rng::with_seed(2);
        let shared = [Mesh::new(TriangleMesh::cube()), Mesh::new(Quadric::sphere(0.5))];
        let place = |rng: &mut Rng| {
            let scale = (random_point(rng).abs() + 0.3) * vec3(1.0, 1.0, if rng.bool() { 1.0 } else { -1.0 });
            Transform(Affine3A::from_scale_rotation_translation(
                scale,
                Quat::from_scaled_axis(random_point(rng)),
                10.0 * random_point(rng),
            ))
        };
        let mut entities: Vec<Entity> = Vec::new();
        // Enough spawns, now and then, for the instances to get new trees, and those to be merged.
        for spawns in [700, 0, 5, 600, 0, 0, 20, 0, 0, 3] {
            for _ in 0..entities.len() / 8 {
                harness.world.despawn(entities.swap_remove(rng.usize(..entities.len()))).unwrap();
                harness.world.get_mut::<Transform>(*rng.choice(&entities).unwrap()).unwrap().translation.x += 0.4;
                *harness.world.get_mut::<Transform>(*rng.choice(&entities).unwrap()).unwrap() = place(&mut rng);
            }
            for _ in 0..spawns {
                let mesh = if rng.u32(..20) == 0 {
                    Mesh::new(TriangleMesh::cube())
                } else {
                    shared[usize::from(rng.u32(..8) == 0)].clone()
                };
                entities.push(harness.world.spawn((mesh, place(&mut rng))));
            }
            check_against_search(harness, &mut rng);
        }
        harness.world.despawn_trees(entities);
        check_against_search(harness, &mut rng);
    });
}

#[test]
fn tracers_follow_a_mesh_as_it_is_posed() {
    on_each_tracer(|harness| {
        let mut mesh = TriangleMesh::cube();
        mesh.morph_targets.push(MorphTarget { positions: mesh.positions.clone().into(), ..MorphTarget::default() });
        let cube = harness.world.spawn((Mesh::new(mesh), MorphWeights(vec![0.0])));
        for weight in [0.0, 1.0, 3.0, 2.0] {
            harness.world.get_mut::<MorphWeights>(cube).unwrap().0[0] = weight;
            let half_edge = (1.0 + weight) / 2.0;
            let origin = vec3(0.9 * half_edge, 0.0, 5.0);
            let t = trace(harness, &[Probe::towards(origin, origin - Vec3::Z)])[0].t;
            assert!(
                (t - (5.0 - half_edge)).abs() < 1e-4,
                "{}: weight {weight} gave {t}",
                harness.renderer.options.tracer
            );
        }
    });
}

#[test]
fn tracers_agree_on_what_rays_pass_through() {
    on_each_tracer(|harness| {
        let (cube, world) = (Mesh::new(TriangleMesh::cube()), &mut harness.world);
        let at = |x: f32, mirror: f32| {
            Transform(Affine3A::from_translation(x * Vec3::X) * Affine3A::from_scale(vec3(mirror, 1.0, 1.0)))
        };
        let single_sided = Sides { cull_back: true, ..Sides::default() };
        let cutout = |alpha: f32, shadow: f32| Cutout {
            alpha: alpha.into(),
            mode: AlphaMode::Mask(0.5),
            shadow_alpha: Some(shadow.into()),
        };
        world.spawn((cube.clone(), at(0.0, 1.0), single_sided));
        world.spawn((cube.clone(), at(2.0, -1.0), single_sided));
        world.spawn((Mesh::new(TriangleMesh::cube()), at(4.0, -1.0), single_sided));
        world.spawn((cube.clone(), at(6.0, 1.0), cutout(0.0, 1.0)));
        world.spawn((cube.clone(), at(8.0, 1.0), cutout(1.0, 0.0)));
        world.spawn((Mesh::new(Quadric::sphere(0.5)), at(10.0, 1.0), cutout(1.0, 0.0)));
        world.spawn((cube, at(12.0, 1.0), Material::new(lucerna_content::Material::new(MaterialKind::Interface))));

        // Where a camera ray starts, whether it hits, and whether a shadow ray does.
        let outside = [
            (0.0, true, true),
            (2.0, true, true),
            (4.0, true, true),
            (6.0, false, false),
            (8.0, true, false),
            (10.0, true, false),
            (12.0, true, false),
        ];
        let inside = [(0.0, false, true), (2.0, false, true), (4.0, false, true), (8.0, true, false)];
        for (z, cases) in [(3.0, &outside[..]), (0.0, &inside[..])] {
            let probe = |x: f32| Probe { cull_back: 1, ..Probe::towards(vec3(x, 0.1, z), vec3(x, 0.1, -1.0)) };
            let results = trace(harness, &Vec::from_iter(cases.iter().map(|case| probe(case.0))));
            let found = Vec::from_iter(
                cases.iter().zip(&results).map(|(case, result)| (case.0, result.instance != NONE, result.blocked == 1)),
            );
            assert_eq!(found, cases, "{}, from z = {z}", harness.renderer.options.tracer);
            assert!(
                z == 0.0 || results[..3].iter().all(|result| (result.t - 2.5).abs() < 1e-4),
                "the near faces were culled"
            );
        }
    });
}

#[test]
fn a_scale_whose_cube_no_float_holds_is_traced() {
    on_each_tracer(|harness| {
        let mut probes = Vec::new();
        for (y, scale) in [(0.0, 1e-15), (2.0, 1e15)] {
            let mut cube = TriangleMesh::cube();
            cube.positions.iter_mut().for_each(|position| *position /= scale);
            let shared = Mesh::new(cube);
            for (x, mesh) in [(0.0, shared.clone()), (2.0, shared), (4.0, Mesh::new(Quadric::sphere(0.5 / scale)))] {
                let center = vec3(x, y, 0.0);
                let transform = Affine3A::from_translation(center) * Affine3A::from_scale(vec3(-scale, scale, scale));
                harness.world.spawn((mesh, Transform(transform)));
                probes.push(Probe::towards(center + vec3(0.001, 0.002, 3.0), center));
            }
        }
        for (probe, result) in probes.iter().zip(trace(harness, &probes)) {
            let picked = harness.world.pick(probe.origin, probe.direction).map(|pick| pick.entity.id());
            let is_right = (result.t - 2.5).abs() < 1e-4 && result.bounce_blocked == 0;
            assert!(is_right, "{}: {result:?} from {}", harness.renderer.options.tracer, probe.origin);
            assert_eq!(picked, Some(result.instance));
        }
    });
}
