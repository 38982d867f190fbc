//! What acceleration structures and light samplers are built from.

use std::ops::Range;
use std::sync::Arc;

use glam::{Affine3A, Vec3};
use lucerna_content::{Bounds, Geometry, Light};
use lucerna_framegraph::Buffer;

use crate::layout::{Instance, InstanceOptics, MeshInfo};

/// The scene as the last [`GpuScene::update`](super::GpuScene::update) left it.
#[derive(Clone, Copy)]
pub struct Snapshot<'a> {
    /// Counts updates. The lists of changes cover one update, so a reader that missed one must start again.
    pub frame: u64,
    /// Grows when anything that shows in an image changes, cameras aside.
    pub version: u64,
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
}

/// A mesh on the GPU.
#[derive(Clone, Debug)]
pub struct MeshEntry {
    /// The shape, as it is posed now.
    pub geometry: Arc<Geometry>,
    /// Where it lies in the shared buffers.
    pub info: MeshInfo,
    /// How many vertices it has there.
    pub vertex_count: u32,
    /// Differs from that of every other mesh that was in the slot. Posing keeps it.
    pub id: u64,
}

/// An instance that emits light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Emitter {
    /// Its index in [`Snapshot::instances`].
    pub instance: u32,
    /// Its radiance, averaged over its texture.
    pub mean_radiance: Vec3,
}
