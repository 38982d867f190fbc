//! What the mirror uploads, frees and refuses.

use std::sync::Arc;

use glam::{Affine3A, Vec3, vec3};
use lucerna_content::{self as content, Emission, Light, TriangleMesh};
use lucerna_engine::{Entity, GpuScene, Material, Mesh, MorphWeights, PackedBuffer, Parent, Transform, World};
use lucerna_framegraph::{Gpu, format_bytes};

use crate::rig::{Contents, bendable, gpu, skeleton};

struct Rig {
    gpu: Gpu,
    scene: GpuScene,
    world: World,
}

impl Rig {
    fn new() -> Self {
        let gpu = gpu();
        Self { scene: GpuScene::default(), world: World::new(), gpu }
    }

    fn cubes(&mut self, count: u32) -> Vec<Entity> {
        let mesh = Mesh::new(TriangleMesh::cube());
        self.world.spawn_batch((0..count).map(|index| (mesh.clone(), Transform::at(index as f32 * Vec3::X))))
    }

    fn frame(&mut self) -> Contents {
        Contents::after_update(&mut self.gpu, &mut self.scene, &mut self.world)
    }

    fn changed(&self) -> Vec<u32> {
        self.scene.snapshot().changed_instances.iter().cloned().flatten().collect()
    }
}

#[test]
fn only_real_changes_are_uploaded() {
    let mut rig = Rig::new();
    let cubes = rig.cubes(100);
    rig.frame();
    let version = rig.scene.snapshot().version;
    rig.world.query_mut::<(&mut Transform, &mut Mesh)>().into_iter().for_each(drop);
    rig.frame();
    assert_eq!((rig.changed(), rig.scene.snapshot().version), (vec![], version));

    rig.world.insert_one(cubes[70], Parent(cubes[5])).unwrap();
    rig.frame();
    rig.world.get_mut::<Transform>(cubes[5]).unwrap().translation.y = 1.0;
    let contents = rig.frame();
    assert_eq!(rig.changed(), [5, 70]);
    assert_eq!(contents.instance(70).transform(), *Transform::at(vec3(75.0, 1.0, 0.0)));
    assert_eq!(rig.scene.snapshot().version, version + 2);
}

#[test]
fn lights_count_as_changed_only_when_they_are() {
    let mut rig = Rig::new();
    let cubes = rig.cubes(3);
    rig.world.insert_one(cubes[0], Emission::new(Vec3::ONE)).unwrap();
    rig.world.spawn((Light::Directional { irradiance: Vec3::ONE }, Parent(cubes[1])));
    rig.frame();
    for (&cube, growth) in cubes.iter().zip([1, 1, 0]) {
        let version = rig.scene.snapshot().lights_version;
        rig.world.get_mut::<Transform>(cube).unwrap().translation.y = 1.0;
        rig.frame();
        assert_eq!(rig.scene.snapshot().lights_version, version + growth);
    }
}

#[test]
fn shapes_stand_still_until_one_moves_whatever_lights_do() {
    let mut rig = Rig::new();
    let cube = rig.cubes(1)[0];
    let light = rig.world.spawn((Light::Directional { irradiance: Vec3::ONE }, Transform::default()));
    for (moved, still_frames) in [(cube, 0), (light, 1), (light, 2), (cube, 0)] {
        rig.world.get_mut::<Transform>(moved).unwrap().translation.y += 1.0;
        rig.frame();
        assert_eq!(rig.scene.snapshot().still_frames, still_frames);
    }
}

#[test]
fn the_box_around_a_large_scene_follows_few_moves_and_shrinks_after_many() {
    let mut rig = Rig::new();
    let cubes = rig.cubes(20_000);
    rig.frame();
    rig.world.get_mut::<Transform>(cubes[7]).unwrap().translation.y = 50.0;
    rig.frame();
    assert_eq!(rig.scene.bounds(), rig.world.bounds());
    rig.world.despawn_batch(&cubes[1..]);
    rig.frame();
    assert_eq!(rig.scene.bounds(), rig.world.bounds());
}

#[test]
fn slots_meshes_and_materials_are_used_again_and_let_go() {
    let mut rig = Rig::new();
    let mut sizes = Vec::new();
    for _ in 0..4 {
        let (mesh, material) = (Mesh::new(TriangleMesh::cube()), Material::new(content::Material::diffuse(Vec3::ONE)));
        let cubes = rig.world.spawn_batch((0..50).map(|_| (mesh.clone(), material.clone(), Emission::new(Vec3::ONE))));
        let full = rig.frame();
        sizes.push([
            full.instances.len(),
            full.meshes.len(),
            full.vertices.len(),
            full.indices.len(),
            full.extras.len(),
        ]);
        rig.world.despawn_trees(cubes);
        rig.frame();
        assert_eq!((Arc::strong_count(&mesh.0), Arc::strong_count(&material.0)), (1, 1));
    }
    assert!(sizes.iter().all(|size| *size == sizes[0]), "{sizes:?}");
}

#[test]
fn a_steady_frame_allocates_no_device_memory() {
    let mut rig = Rig::new();
    let cubes = rig.cubes(3000);
    let mut allocations = Vec::new();
    for frame in 0..12 {
        for &cube in cubes.iter().step_by(7) {
            rig.world.get_mut::<Transform>(cube).unwrap().translation.y = frame as f32;
        }
        let mut graph = rig.gpu.graph();
        rig.scene.update(&mut graph, &mut rig.world);
        rig.gpu.submit(graph).unwrap();
        rig.gpu.wait_idle().unwrap();
        allocations.push(rig.gpu.device().memory_usage());
    }
    assert!(allocations[6..].iter().all(|usage| *usage == allocations[6]), "{allocations:?}");
}

#[test]
fn broken_meshes_and_transforms_are_left_out_and_flat_ones_get_an_inverse() {
    let mut rig = Rig::new();
    let cube = Mesh::new(TriangleMesh::cube());
    let scaled = |scale| (cube.clone(), Transform(Affine3A::from_scale(scale)));
    let mut hidden = rig.world.spawn_batch([Vec3::ZERO, Vec3::X, Vec3::NAN, Vec3::INFINITY].map(scaled));
    let broken = [
        TriangleMesh::default(),
        TriangleMesh { triangles: vec![[0, 1, 99]], ..TriangleMesh::quad() },
        TriangleMesh { normals: vec![Vec3::Z], ..TriangleMesh::quad() },
    ];
    hidden.extend(rig.world.spawn_batch(broken.map(|mesh| (Mesh::new(mesh),))));
    let flat = rig.world.spawn(scaled(vec3(2.0, 0.0, 2.0)));
    let contents = rig.frame();
    assert!(!hidden.iter().any(|&entity| contents.is_alive(entity)));
    assert!(contents.is_alive(flat) && contents.instance(flat.id()).transform().inverse().is_finite());
    assert!(rig.scene.bounds().size().abs_diff_eq(vec3(2.0, 0.0, 2.0), 1e-4));

    *rig.world.get_mut::<Transform>(hidden[0]).unwrap() = Transform::default();
    assert!(rig.frame().is_alive(hidden[0]));
}

#[test]
fn a_very_deep_chain_follows_its_root() {
    let mut rig = Rig::new();
    let root = rig.world.spawn((Transform::default(),));
    let tip = (0..50_000).fold(root, |parent, _| rig.world.spawn((Transform::at(Vec3::Y), Parent(parent))));
    rig.world.insert_one(tip, Mesh::new(TriangleMesh::cube())).unwrap();
    rig.frame();
    *rig.world.get_mut::<Transform>(root).unwrap() = Transform::at(Vec3::X);
    assert_eq!(rig.frame().instance(tip.id()).transform(), *Transform::at(vec3(1.0, 50_000.0, 0.0)));
}

#[test]
fn a_skin_follows_its_joints_and_not_its_own_transform() {
    let mut rig = Rig::new();
    let joints = [Vec3::ZERO, Vec3::X].map(|position| rig.world.spawn((Transform::at(position),)));
    for (scale, reach) in [(2.0, 1.0), (0.0, 3.0)] {
        let own = Transform(Affine3A::from_scale(Vec3::splat(scale)));
        let figure = rig.world.spawn((bendable(), skeleton(joints), MorphWeights(vec![0.5]), own));
        rig.frame();
        *rig.world.get_mut::<Transform>(joints[1]).unwrap() = Transform::at(reach * Vec3::X);
        let contents = rig.frame();
        let instance = contents.instance(figure.id());
        for (vertex, ..) in contents.mesh(instance.mesh).corners {
            let position = instance.transform().transform_point3(vertex.position);
            let shift = if position.y > 0.0 { reach } else { 0.0 };
            assert_eq!((position - shift * Vec3::X).abs(), Vec3::splat(0.5));
        }
    }
}

#[test]
fn entities_with_equal_morph_weights_share_a_mesh_until_their_weights_change() {
    let (mut rig, mesh) = (Rig::new(), bendable());
    let entities = rig.world.spawn_batch((0..20).map(|_| (mesh.clone(), MorphWeights(vec![0.5]))));
    for (edited, slots) in [(None, 2), (Some(7), 3), (Some(0), 3)] {
        edited.iter().for_each(|&it| rig.world.get_mut::<MorphWeights>(entities[it]).unwrap().0[0] = 2.0);
        let contents = rig.frame();
        assert_eq!(rig.scene.snapshot().meshes.iter().flatten().count(), slots);
        for &entity in &entities {
            let (vertex, ..) = contents.mesh(contents.instance(entity.id()).mesh).corners[0];
            assert_eq!(vertex.position.z, rig.world.get::<MorphWeights>(entity).unwrap().0[0]);
        }
    }
}

#[test]
fn a_mirror_survives_another_world_and_a_graph_that_never_ran() {
    let mut rig = Rig::new();
    rig.cubes(100);
    rig.frame();
    rig.world = World::new();
    let cubes = rig.cubes(2);
    assert_eq!(rig.frame().instances.iter().filter(|instance| instance.flags != 0).count(), 2);
    assert_eq!(rig.scene.bounds(), rig.world.bounds());

    *rig.world.get_mut::<Transform>(cubes[1]).unwrap() = Transform::at(Vec3::Y);
    rig.scene.update(&mut rig.gpu.graph(), &mut rig.world);
    assert_eq!(rig.frame().instance(1).transform(), *Transform::at(Vec3::Y));
}

#[test]
fn a_component_of_ones_own_is_mirrored_by_instance() {
    struct Heat(f32);
    let mut rig = Rig::new();
    rig.scene.add_component_buffer("heats", |heat: &Heat| heat.0);
    let cubes = rig.cubes(3);
    let heats = |rig: &mut Rig| {
        let mut graph = rig.gpu.graph();
        rig.scene.update(&mut graph, &mut rig.world);
        let heats = graph.read_back(&graph.find_buffer("heats").unwrap());
        rig.gpu.submit(graph).unwrap();
        heats.wait::<f32>(&mut rig.gpu).unwrap()
    };
    rig.world.insert_one(cubes[1], Heat(2.0)).unwrap();
    rig.world.insert_one(cubes[2], Heat(3.0)).unwrap();
    assert_eq!(heats(&mut rig), [0.0, 2.0, 3.0]);
    rig.world.get_mut::<Heat>(cubes[1]).unwrap().0 = 5.0;
    rig.world.despawn(cubes[2]).unwrap();
    assert_eq!(heats(&mut rig), [0.0, 5.0, 0.0]);
}

#[test]
fn scattered_elements_of_any_size_reach_the_gpu() {
    let mut gpu = gpu();
    let mut buffer = PackedBuffer::<Vec3>::new("points");
    // Large enough that the first upload goes ahead of the frame.
    buffer.set(400_000, Vec3::ONE);
    for step in [3, 5, 1] {
        (0..20_000 + step * 100)
            .step_by(step as usize)
            .for_each(|index| buffer.set(index, vec3(index as f32, step as f32, 1.0)));
        let mut graph = gpu.graph();
        let uploaded = buffer.upload(&mut graph);
        let points = graph.read_back(&uploaded);
        gpu.submit(graph).unwrap();
        assert!(points.wait::<Vec3>(&mut gpu).unwrap().starts_with(buffer.as_slice()));
    }
}

#[test]
fn a_buffer_that_is_too_large_says_what_it_needs_and_what_there_is() {
    let mut gpu = gpu();
    let limit = gpu.device().info().limits.buffer_bytes;
    let mut buffer = PackedBuffer::<glam::Mat4>::new("giant");
    buffer.grow_to((limit / 64 + (1 << 20)) as u32);
    let mut graph = gpu.graph();
    buffer.upload(&mut graph);
    let message = gpu.submit(graph).unwrap_err().to_string();
    let parts = ["`giant`".into(), format_bytes(size_of_val(buffer.as_slice()) as u64), format_bytes(limit)];
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}
