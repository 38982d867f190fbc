//! The GPU's poses against glTF's formulas, written plainly in double precision.

use fastrand::Rng;
use glam::{Affine3A, DMat4, DVec3, Quat, Vec3, Vec4};
use lucerna_content::{MorphOffsets, MorphTarget, TriangleMesh};
use lucerna_engine::layout::{Vertex, pack_direction};
use lucerna_engine::{Entity, GpuScene, Mesh, MorphWeights, Skeleton, Transform, VertexPass, World};
use lucerna_framegraph::{Gpu, ShaderSources};

use crate::rig::{Contents, bendable, gpu};

const JOINTS: u16 = 12;

fn vector(random: &mut Rng) -> Vec3 {
    Vec3::from_array([(); 3].map(|()| 2.0 * random.f32() - 1.0))
}

fn near_identity(random: &mut Rng) -> Affine3A {
    let (scale, turn) = (1.0 + 0.3 * vector(random), Quat::from_scaled_axis(0.4 * vector(random)));
    Affine3A::from_scale_rotation_translation(scale, turn, 3.0 * vector(random))
}

/// Its vertices have from four to eleven joints, and each morph target moves some of them.
fn random_mesh(random: &mut Rng, columns: u32) -> TriangleMesh {
    let mut mesh = TriangleMesh::grid(columns, 9, |uv| (uv.extend(0.0), Vec3::Z));
    let count = mesh.positions.len();
    for vertex in 0..count {
        // Weights need not be positive, or sum to 1.
        let mut influence = |weight: f32| (random.u16(1..JOINTS), weight * (random.f32() - 0.1));
        let first_four = [0.8, 0.4, 0.2, 0.2].map(&mut influence);
        mesh.further_influences.push((0..vertex % 8).map(|_| influence(0.2)).collect());
        mesh.joints.push(first_four.map(|(joint, _)| joint));
        mesh.joint_weights.push(Vec4::from(first_four.map(|(_, weight)| weight)) + 0.3 * Vec4::X);
        mesh.tangents.push(Vec3::X.extend(if random.bool() { 1.0 } else { -1.0 }));
    }
    let mut offsets =
        |step| MorphOffsets((0..count as u32).step_by(step).map(|at| (at, 0.3 * vector(random))).collect());
    let shared = offsets(3);
    mesh.morph_targets = vec![
        MorphTarget { positions: offsets(1), normals: offsets(2), tangents: offsets(5) },
        MorphTarget { positions: shared.clone(), normals: shared, ..MorphTarget::default() },
    ];
    mesh
}

/// A vertex's position in the world, and its normal and tangent in the entity's space.
fn reference(world: &World, entity: Entity, mesh: &TriangleMesh, vertex: usize) -> [DVec3; 3] {
    let mut attributes = [mesh.positions[vertex], mesh.normals[vertex], mesh.tangents[vertex].truncate()];
    for (target, weight) in mesh.morph_targets.iter().zip(&world.get::<MorphWeights>(entity).unwrap().0) {
        for (attribute, offsets) in attributes.iter_mut().zip([&target.positions, &target.normals, &target.tangents]) {
            *attribute +=
                offsets.0.iter().find(|(at, _)| *at as usize == vertex).map_or(Vec3::ZERO, |it| weight * it.1);
        }
    }
    let precise = |transform: Affine3A| DMat4::from(transform.as_daffine3());
    let skeleton = world.get::<Skeleton>(entity).unwrap();
    let first_four = mesh.joints[vertex].into_iter().zip(mesh.joint_weights[vertex].to_array());
    let mut blend = DMat4::ZERO;
    for (joint, weight) in first_four.chain(mesh.further_influences[vertex].iter().copied()) {
        let (bone, bind) = (skeleton.joints[usize::from(joint)], skeleton.inverse_binds[usize::from(joint)]);
        blend += precise(world.world_transform(bone)) * precise(bind) * f64::from(weight);
    }
    let [position, normal, tangent] = attributes.map(|attribute| attribute.as_dvec3());
    let linear = glam::DMat3::from_mat4(blend);
    [(blend * position.extend(1.0)).truncate(), linear.inverse().transpose() * normal, linear * tangent]
}

fn assert_same_direction(packed: u32, expected: DVec3) {
    let halves = |packed: u32| [packed as i16, (packed >> 16) as i16].map(i32::from);
    let (found, wanted) = (halves(packed), halves(pack_direction(expected.as_vec3())));
    assert!((found[0] - wanted[0]).abs() <= 2 && (found[1] - wanted[1]).abs() <= 2, "{found:?} is not {wanted:?}");
}

#[test]
fn poses_equal_a_plain_reference_and_lie_in_their_bounds() {
    let (mut gpu, mut scene, mut world, mut random) = (gpu(), GpuScene::default(), World::new(), Rng::with_seed(1));
    let joints = world.spawn_batch((0..JOINTS).map(|_| (Transform::default(),)));
    let inverse_binds = (0..JOINTS).map(|_| near_identity(&mut random)).collect();
    let skeleton = Skeleton { joints: joints.as_slice().into(), inverse_binds };
    let meshes = [3, 20].map(|columns| random_mesh(&mut random, columns));
    let shapes = meshes.clone().map(Mesh::new);
    let figures = [0, 1, 1]
        .map(|shape| (world.spawn((shapes[shape].clone(), skeleton.clone(), MorphWeights(vec![0.0; 2]))), shape));

    let mut last_vertices: Option<Vec<Vertex>> = None;
    for frame in 0..5 {
        // Frame 2 changes one figure, and frame 3 none.
        if frame != 2 && frame != 3 {
            joints.iter().for_each(|&joint| world.get_mut::<Transform>(joint).unwrap().0 = near_identity(&mut random));
        }
        if frame != 3 {
            world.get_mut::<MorphWeights>(figures[frame % 3].0).unwrap().0 = vec![random.f32(), -random.f32()];
        }
        let contents = Contents::after_update(&mut gpu, &mut scene, &mut world);
        for (entity, shape) in figures {
            let info = contents.meshes[contents.instance(entity.id()).mesh as usize];
            for vertex in 0..meshes[shape].positions.len() {
                let [position, normal, tangent] = reference(&world, entity, &meshes[shape], vertex);
                let found = contents.vertices[info.first_vertex as usize + vertex];
                assert!(found.position.as_dvec3().abs_diff_eq(position, 1e-5), "{found:?} is not at {position}");
                assert_eq!(found.position.clamp(info.bounds_min, info.bounds_max), found.position);
                assert_same_direction(found.normal, normal);
                let packed_tangent = contents.details[info.first_detail as usize + vertex].tangent;
                assert_same_direction(packed_tangent, tangent);
                assert_eq!(packed_tangent & 1 == 1, meshes[shape].tangents[vertex].w < 0.0);
            }
        }
        assert_eq!(scene.bounds().union(world.bounds()), scene.bounds());
        if let Some(last) = last_vertices.replace(contents.vertices) {
            assert_eq!(contents.previous_vertices, last, "frame {frame}");
        }
    }
}

#[test]
fn a_users_pass_starts_from_the_pose_and_stays_within_its_reach() {
    let shader = r#"
        #include "lib/deform.hlsl"
        [numthreads(8, 1, 1)] void main(uint vertex : SV_DispatchThreadID) {
            store_vertex(vertex, load_position(vertex) + float3(0, 0, LIFT), float3(0, 5, 0));
        }"#;
    let mut gpu = Gpu::for_tests(ShaderSources::new().file("lift.hlsl", shader).embedded(lucerna_hlsl::source));
    let (mut scene, mut world, mesh) = (GpuScene::default(), World::new(), bendable());
    let lifted = world.spawn((mesh.clone(), MorphWeights(vec![0.5])));
    let untouched = world.spawn((mesh,));
    let lift = |reach: f32, lift: u32| {
        VertexPass::new(reach, move |writer| {
            let count = writer.mesh.vertex_count;
            writer.compute("lift.hlsl").define("LIFT", lift).dispatch(count);
        })
    };
    for (pass, height) in [(Some(lift(2.0, 1)), 1.5), (Some(lift(2.0, 1)), 1.5), (Some(lift(2.0, 9)), 2.5), (None, 0.5)]
    {
        let normal = pack_direction(if pass.is_some() { Vec3::Y } else { Vec3::Z });
        match pass {
            Some(pass) => world.insert_one(lifted, pass).unwrap(),
            None => drop(world.remove_one::<VertexPass>(lifted).unwrap()),
        }
        let contents = Contents::after_update(&mut gpu, &mut scene, &mut world);
        let corners = |entity: Entity| contents.mesh(contents.instance(entity.id()).mesh).corners;
        assert!(corners(lifted).iter().all(|(it, ..)| (it.position.z - height).abs() < 1e-4 && it.normal == normal));
        assert!(corners(untouched).iter().all(|(vertex, ..)| vertex.position.z == 0.0));
    }

    world.insert_one(lifted, lift(f32::NAN, 1)).unwrap();
    let mut graph = gpu.graph();
    scene.update(&mut graph, &mut world);
    assert!(gpu.submit(graph).unwrap_err().to_string().contains("reach must be finite"));
}
