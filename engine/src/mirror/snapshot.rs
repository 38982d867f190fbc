//! What acceleration structures and light samplers are built from.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use glam::{Affine3A, Vec3};
use lucerna_content::{Bounds, Geometry, Light, TriangleMesh};
use lucerna_framegraph::{Bindings, Buffer};

use crate::layout::{Instance, InstanceOptics, MeshInfo};
use crate::world::pose::Pose;

/// The scene as the last [`GpuScene::update`](super::GpuScene::update) left it.
#[derive(Clone, Copy)]
pub struct Snapshot<'a> {
    /// Counts updates. The lists of changes cover one update, so a reader that missed one must start again.
    pub frame: u64,
    /// Grows when anything that shows in an image changes, cameras aside.
    pub version: u64,
    /// How many updates in a row, up to this one, have changed no instance and no mesh.
    pub still_frames: u64,
    /// By entity id. Only those with `INSTANCE_ALIVE` exist, and their transforms have inverses.
    pub instances: &'a [Instance],
    /// The instances that were spawned, moved, restyled or freed in this update, ascending.
    pub changed_instances: &'a [Range<u32>],
    /// The `INSTANCE_` bits that at least one instance has, apart from `INSTANCE_ALIVE`.
    pub instance_flags: u32,
    /// A box around every instance. It may be too large for a while after some have moved or gone.
    pub bounds: Bounds,
    /// By mesh slot. Each has at least one triangle.
    pub meshes: &'a [Option<MeshEntry>],
    /// The mesh slots that were filled, deformed or freed in this update, ascending.
    pub changed_meshes: &'a [u32],
    /// Whether any mesh has `MESH_BOX`.
    pub has_boxed_shapes: bool,
    /// What [`Instance::extras`] points into.
    pub extras: &'a [InstanceOptics],
    /// Every mesh's vertices.
    pub vertices: &'a Buffer,
    /// Every mesh's indices.
    pub indices: &'a Buffer,
    /// The instances that emit light, ascending.
    pub emitters: &'a [Emitter],
    /// The lights that have no surface, each with its world transform.
    pub lights: &'a [(Light, Affine3A)],
    /// Grows when a light or an emitter changes or moves.
    pub lights_version: u64,
    /// What `lib/scene.hlsl` needs for instances, meshes and triangles.
    pub(crate) shape_bindings: &'a Bindings,
}

/// A mesh on the GPU.
#[derive(Clone, Debug)]
pub struct MeshEntry {
    /// The shape, before any pose.
    pub geometry: Arc<Geometry>,
    /// Where it lies in the shared buffers. Its bounds hold its pose, with some room.
    pub info: MeshInfo,
    /// How many vertices it has there.
    pub vertex_count: u32,
    /// Differs from that of every other mesh that was in the slot. Posing keeps it.
    pub id: u64,
    /// What bends it, if anything does.
    pub(crate) pose: Option<Arc<Pose>>,
    /// The most by which a coordinate on the GPU differs from that of [`posed`](Self::posed). It is infinite if a
    /// user's pass writes the vertices.
    pub(crate) pose_error: f32,
}

impl MeshEntry {
    /// Its triangles, morphed and skinned on the CPU if they have a pose. `None` for a procedural shape.
    pub fn posed(&self) -> Option<Cow<'_, TriangleMesh>> {
        let Geometry::Triangles(rest) = &*self.geometry else { return None };
        Some(self.pose.as_ref().map_or(Cow::Borrowed(rest), |pose| Cow::Owned(pose.apply(rest))))
    }
}

/// An instance that emits light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Emitter {
    /// Its index in [`Snapshot::instances`].
    pub instance: u32,
    /// Its radiance, averaged over its texture.
    pub mean_radiance: Vec3,
}
