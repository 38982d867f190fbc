//! Small worlds, and ways to look at them.

use fastrand::Rng;
use glam::{Affine3A, Quat, Vec3, vec3};
use lucerna_content::{Camera, Sides, TriangleMesh};
use lucerna_engine::{Entity, Mesh, Transform, World};
use lucerna_passes::geometry::gbuffer;
use lucerna_passes::testing::{Harness, TestImage};

pub const ONE_SIDED: Sides = Sides { reversed: false, cull_back: true };

/// An empty world, seen from the origin along -z with a right-angled field of view.
pub fn stage(width: u32, height: u32) -> Harness {
    let mut world = World::new();
    world.spawn((Camera::perspective(std::f32::consts::FRAC_PI_2), Transform::default()));
    Harness::new(world, width, height)
}

pub fn place_camera(harness: &mut Harness, transform: Transform) {
    let camera = harness.world.camera().unwrap();
    *harness.world.get_mut(camera).unwrap() = transform;
}

pub fn camera_mut(harness: &mut Harness) -> &mut Camera {
    let camera = harness.world.camera().unwrap();
    harness.world.get_mut(camera).unwrap()
}

/// Puts a unit square across the view, at this depth and of this width.
pub fn across(depth: f32, width: f32) -> Transform {
    Transform(Affine3A::from_scale_rotation_translation(Vec3::splat(width), Quat::IDENTITY, -depth * Vec3::Z))
}

pub fn wall(world: &mut World, depth: f32, width: f32) -> Entity {
    world.spawn((Mesh::new(TriangleMesh::quad()), across(depth, width)))
}

/// Cubes and squares of all sizes all round the origin: some mirrored, some one-sided.
pub fn clutter(world: &mut World, count: u32) -> Vec<Entity> {
    let meshes = [TriangleMesh::cube(), TriangleMesh::quad()].map(Mesh::new);
    let mut random = Rng::with_seed(5);
    let mut object = |index: u32| {
        let [axis, position] = [(); 2].map(|()| vec3(random.f32(), random.f32(), random.f32()) - 0.5);
        let scale = vec3(if random.bool() { 1.0 } else { -1.0 }, 1.0, 0.5) * (0.05 + 6.0 * random.f32().powi(4));
        let transform =
            Affine3A::from_scale_rotation_translation(scale, Quat::from_scaled_axis(9.0 * axis), 24.0 * position);
        let sides = if random.bool() { ONE_SIDED } else { Sides::default() };
        (meshes[index as usize % 2].clone(), Transform(transform), sides)
    };
    world.spawn_batch((0..count).map(&mut object))
}

/// The visibility image of one frame.
pub fn visibility(harness: &mut Harness) -> TestImage {
    harness.frame(|frame| gbuffer(frame).visibility)
}

/// The entity that a pixel of a visibility image shows.
pub fn shown(harness: &Harness, visibility: &TestImage, x: u32, y: u32) -> Option<Entity> {
    harness.world.entity((visibility.at(x, y).x as u32).checked_sub(1)?)
}
