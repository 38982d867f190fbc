//! Changes that go through a command buffer.

use glam::Vec3;
use lucerna_content::TriangleMesh;
use lucerna_engine::{CommandBuffer, Entity, GpuScene, Mesh, Transform, Watcher, World, hecs};

use crate::rig::{Contents, gpu};

/// Records the same changes in either kind of buffer, and returns the entity that it reserves.
macro_rules! record {
    ($commands:ident, $world:expr, $entities:ident) => {{
        let cube = Mesh::new(TriangleMesh::cube());
        let reserved = $world.reserve_entity();
        $commands.insert_one($entities[1], Transform::at(Vec3::X));
        $commands.remove_one::<Mesh>($entities[2]);
        $commands.despawn($entities[3]);
        $commands.insert_one($entities[3], Transform::at(Vec3::ONE));
        $commands.spawn((cube.clone(), Transform::at(Vec3::Y)));
        $commands.insert(reserved, (cube, Transform::at(Vec3::Z)));
        $commands.despawn($entities[4]);
        reserved
    }};
}

fn cubes(world: &mut World) -> Vec<Entity> {
    let cube = Mesh::new(TriangleMesh::cube());
    world.spawn_batch((0..100).map(|_| (cube.clone(), Transform::default())))
}

#[test]
fn the_gpu_sees_what_either_kind_of_buffer_changes() {
    for is_plain in [false, true] {
        let (mut gpu, mut scene, mut world) = (gpu(), GpuScene::default(), World::new());
        let entities = cubes(&mut world);
        Contents::after_update(&mut gpu, &mut scene, &mut world);
        let reserved = if is_plain {
            let mut commands = hecs::CommandBuffer::new();
            let reserved = record!(commands, world, entities);
            world.run_commands(&mut commands);
            reserved
        } else {
            let mut commands = CommandBuffer::new();
            let reserved = record!(commands, world, entities);
            commands.run_on(&mut world);
            reserved
        };
        let contents = Contents::after_update(&mut gpu, &mut scene, &mut world);
        // The spawned cube took the id of the one that was despawned before it.
        let positions = [entities[1].id(), entities[3].id(), reserved.id()]
            .map(|id| Vec3::from(contents.instance(id).transform().translation));
        assert_eq!(positions, [Vec3::X, Vec3::Y, Vec3::Z]);
        assert!(!contents.is_alive(entities[2]) && !contents.is_alive(entities[4]) && contents.is_alive(reserved));
        assert!(world.contains(reserved) && !world.contains(entities[3]) && !world.contains(entities[4]));
    }
}

#[test]
fn a_watcher_hears_only_of_what_a_buffer_touches() {
    let mut world = World::new();
    let entities = cubes(&mut world);
    let mut watcher = Watcher::default().of::<Transform>();
    watcher.changes(&mut world);
    let mut commands = CommandBuffer::new();
    let reserved = record!(commands, world, entities);
    let unfilled = world.reserve_entity();
    assert!(watcher.changes(&mut world).is_empty());

    commands.run_on(&mut world);
    let touched = entities[1..=4].iter().chain([&reserved, &unfilled]).map(|entity| entity.id());
    assert_eq!(Vec::from_iter(watcher.changes(&mut world).iter()), Vec::from_iter(touched));
    assert!(world.contains(unfilled));
    commands.run_on(&mut world);
    assert!(watcher.changes(&mut world).is_empty());
}
