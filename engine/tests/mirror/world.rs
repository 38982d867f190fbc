//! The world alone, with no GPU.

use glam::{Affine3A, Quat, Vec3, vec3};
use lucerna_content::{
    Animation, Camera, Driven, Driver, Interpolation, Light, Node, Property, Quadric, Scene, Sides, Track, TriangleMesh,
};
use lucerna_engine::{Mesh, MorphWeights, Parent, Transform, Watcher, World};

use crate::rig::{bendable, skeleton};

#[test]
fn a_watcher_hears_of_mutable_borrows_of_its_own_columns_alone() {
    struct Spinning;
    let mut world = World::new();
    let still = world.spawn_batch((0..1000).map(|_| (Transform::default(), 0_u8)));
    let spinning = world.spawn((Transform::default(), Spinning));
    let mut watcher = Watcher::default().of::<Transform>();
    let mut changes = |world: &mut World| watcher.changes(world).iter().collect::<Vec<_>>();
    assert_eq!(changes(&mut world).len(), 1001);

    world.query_mut::<(&Transform, &mut u8)>().into_iter().for_each(drop);
    assert_eq!(changes(&mut world), [0_u32; 0]);
    world.query_mut::<(&mut Transform, &Spinning)>().into_iter().for_each(drop);
    world.get_mut::<Transform>(still[7]).unwrap();
    assert_eq!(changes(&mut world), [7, spinning.id()]);
    // It leaves the borrowed column before the watcher asks.
    world.query_mut::<(&mut Transform, &Spinning)>().into_iter().for_each(drop);
    world.remove_one::<Spinning>(spinning).unwrap();
    world.despawn(still[3]).unwrap();
    assert_eq!(changes(&mut world), [3, spinning.id()]);
}

#[test]
fn links_to_the_dead_and_within_cycles_are_ignored() {
    let mut world = World::new();
    let [a, b, c] = [Vec3::X, Vec3::Y, Vec3::Z].map(|position| world.spawn((Transform::at(position),)));
    for (child, parent) in [(a, b), (b, a), (c, b)] {
        world.insert_one(child, Parent(parent)).unwrap();
    }
    let position = |world: &World, entity| Vec3::from(world.world_transform(entity).translation);
    assert_eq!([a, b, c].map(|entity| position(&world, entity)), [Vec3::X, Vec3::Y, Vec3::Y + Vec3::Z]);
    world.despawn(b).unwrap();
    world.spawn((Transform::at(Vec3::ONE),));
    assert_eq!(position(&world, c), Vec3::Z);
}

#[test]
fn despawning_a_tree_takes_all_descendants_and_no_others() {
    let mut world = World::new();
    let root = world.spawn(());
    let [child, sibling] = [(); 2].map(|()| world.spawn((Parent(root),)));
    world.spawn((Parent(child),));
    world.despawn_trees([child]);
    assert!(world.len() == 2 && world.contains(root) && world.contains(sibling));
}

#[test]
fn the_first_camera_sees_until_another_is_chosen() {
    let mut world = World::new();
    assert_eq!(world.camera(), None);
    let [first, second] = [(); 2].map(|()| world.spawn((Camera::perspective(1.0),)));
    assert_eq!(world.camera(), Some(first));
    world.set_camera(second);
    assert_eq!(world.camera(), Some(second));
    world.despawn(second).unwrap();
    assert_eq!(world.camera(), Some(first));
}

fn clip(node: usize, property: Property, to: Vec3) -> Animation {
    let rest = (Vec3::ONE, Quat::IDENTITY, Vec3::ZERO);
    let values = [[0.0; 3], to.to_array()].concat();
    let track = Track {
        node,
        rest,
        property,
        interpolation: Interpolation::Linear,
        times: [0.0, 2.0].into(),
        values: values.into(),
    };
    Animation { tracks: vec![track], ..Animation::default() }
}

#[test]
fn clips_loop_and_those_that_compete_wait_their_turn() {
    let animations = vec![
        clip(0, Property::Translation, Vec3::X),
        clip(0, Property::Translation, Vec3::Y),
        clip(1, Property::Scale, Vec3::ONE),
    ];
    let mut world = World::new();
    let nodes = world.spawn_scene(&Scene { nodes: vec![Node::default(); 2], animations, ..Scene::default() });
    let poses = |world: &World| [nodes[0], nodes[1]].map(|node| world.world_transform(node));
    world.set_time(5.0);
    assert_eq!(poses(&world), [Affine3A::from_translation(0.5 * Vec3::X), Affine3A::from_scale(Vec3::splat(0.5))]);
    assert_eq!(world.idle_animations(), [1]);
    world.play(Some(1));
    assert_eq!(poses(&world), [Affine3A::from_translation(0.5 * Vec3::Y), Affine3A::IDENTITY]);
    world.set_time(world.duration());
    assert_eq!(poses(&world)[0], Affine3A::from_translation(Vec3::Y));
}

#[test]
fn a_crowd_is_posed_on_all_cores_and_watchers_hear_of_just_those_that_moved() {
    const COUNT: usize = 3000;
    let animations =
        (0..COUNT).step_by(2).map(|node| clip(node, Property::Translation, node as f32 * Vec3::X + Vec3::Y)).collect();
    let mut world = World::new();
    let nodes = world.spawn_scene(&Scene { nodes: vec![Node::default(); COUNT], animations, ..Scene::default() });
    let mut watcher = Watcher::default().of::<Transform>();
    world.set_time(0.5);
    world.despawn(nodes[0]).unwrap();
    watcher.changes(&mut world);
    world.set_time(1.0);
    let animated = || (2..COUNT).step_by(2);
    assert!(watcher.changes(&mut world).iter().eq(animated().map(|node| nodes[node].id())));
    for node in animated() {
        assert_eq!(
            world.world_transform(nodes[node]),
            Affine3A::from_translation((node as f32 * Vec3::X + Vec3::Y) / 2.0)
        );
    }
}

#[test]
fn clips_that_set_different_parameters_of_one_light_both_play() {
    let lamp = |intensity| Light::Point { intensity, range: 1.0 };
    let driver =
        Driver::new(move |values| Some(Driven::Light(lamp(values.iter().map(|it| Vec3::from_slice(&it.1)).sum()))));
    let animations =
        [(0, Vec3::X), (1, Vec3::Y)].map(|(parameter, to)| clip(0, Property::Parameter { driver: 0, parameter }, to));
    let nodes = vec![lamp(Vec3::ZERO).into()];
    let scene = Scene { nodes, animations: animations.into(), drivers: vec![driver.into()], ..Scene::default() };
    let mut world = World::new();
    let entity = world.spawn_scene(&scene)[0];
    world.set_time(1.0);
    assert!(
        matches!(*world.get::<Light>(entity).unwrap(), Light::Point { intensity, .. } if intensity == vec3(0.5, 0.5, 0.0))
    );
}

#[test]
fn a_ray_picks_the_nearest_surface_that_the_camera_would_see() {
    let mut world = World::new();
    let ball = world.spawn((Mesh::new(Quadric::sphere(1.0)), Transform::at(-5.0 * Vec3::Z)));
    let turned = Transform(Affine3A::from_rotation_translation(Quat::from_rotation_y(3.0), -2.0 * Vec3::Z));
    let pane = world.spawn((Mesh::new(TriangleMesh::quad()), turned));
    let pick = |world: &World| world.pick(vec3(0.01, 0.02, 0.0), Vec3::NEG_Z).unwrap();
    assert_eq!(pick(&world).entity, pane);
    world.insert_one(pane, Sides { cull_back: true, reversed: false }).unwrap();
    assert!(pick(&world).entity == ball && (pick(&world).distance - 4.0).abs() < 0.02);
    assert_eq!(world.pick(Vec3::ZERO, Vec3::Z), None);
}

#[test]
fn bounds_follow_the_pose() {
    let mut world = World::new();
    assert!(world.bounds().is_empty());
    let joints = [Vec3::ZERO, Vec3::X].map(|position| world.spawn((Transform::at(position),)));
    world.spawn((bendable(), skeleton(joints), MorphWeights(vec![2.0]), Transform::at(Vec3::ONE)));
    assert_eq!((world.bounds().min, world.bounds().max), (vec3(-0.5, -0.5, 2.0), vec3(1.5, 0.5, 2.0)));
}
