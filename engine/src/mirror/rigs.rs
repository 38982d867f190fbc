//! Keeps on the GPU what meshes are posed from. All poses of a shape share one copy.

use std::ops::Range;
use std::sync::Arc;

use glam::{UVec2, Vec3, uvec2};
use lucerna_content::{Bounds, Geometry, MorphOffsets, TriangleMesh};
use lucerna_framegraph::{Bindings, Graph, gpu_struct};

use super::PackedBuffer;
use super::pose_bounds::PoseBounds;
use crate::pool::Pool;

gpu_struct! {
    /// A vertex before it is posed. An attribute that the mesh lacks is zero.
    struct RestVertex {
        position: Vec3,
        first_influence: u32,
        normal: Vec3,
        influence_count: u32,
        tangent: Vec3,
        _pad: u32,
    }

    /// What a morph target adds to one attribute of one vertex.
    struct VertexOffset {
        offset: Vec3,
        vertex: u32,
    }
}

/// One shape's rest pose, joints and morph targets.
pub(super) struct Rig {
    pub geometry: Arc<Geometry>,
    pub used_joints: Vec<u16>,
    pub bounds: PoseBounds,
    pub vertices: Range<u32>,
    influences: Range<u32>,
    /// For each morph target, where its offsets to positions, normals and tangents are.
    pub targets: Vec<[Range<u32>; 3]>,
}

/// A list of offsets, which any number of morph targets may share.
struct StoredOffsets {
    _source: MorphOffsets,
    range: Range<u32>,
    bounds: Bounds,
}

pub(super) struct Rigs {
    /// Both are found by the address of their source, and numbered by their start in the buffer.
    rigs: Pool<usize, Arc<Rig>>,
    buffers: RigBuffers,
}

struct RigBuffers {
    offset_lists: Pool<usize, StoredOffsets>,
    vertices: PackedBuffer<RestVertex>,
    influences: PackedBuffer<UVec2>,
    offsets: PackedBuffer<VertexOffset>,
}

impl Rigs {
    pub fn new() -> Self {
        let buffers = RigBuffers {
            offset_lists: Pool::default(),
            vertices: PackedBuffer::new("rest_vertices"),
            influences: PackedBuffer::new("influences"),
            offsets: PackedBuffer::new("morph_offsets"),
        };
        Self { rigs: Pool::default(), buffers }
    }

    /// Adds a user to the rig of `geometry`, whose triangles are `mesh`.
    pub fn acquire(&mut self, geometry: &Arc<Geometry>, mesh: &TriangleMesh) -> Arc<Rig> {
        let create = || {
            let rig = self.buffers.pack(geometry, mesh);
            (rig.vertices.start, Arc::new(rig))
        };
        self.rigs.acquire(Arc::as_ptr(geometry).addr(), create).1.clone()
    }

    /// Takes a user from a rig, and frees it after its last.
    pub fn release(&mut self, rig: &Rig) {
        self.rigs.add_users(rig.vertices.start, -1);
        while let Some((_, rig)) = self.rigs.take_unused() {
            self.buffers.free(&rig);
        }
    }

    pub fn upload(&mut self, graph: &mut Graph) -> Bindings {
        Bindings::new()
            .read("rest_vertices", &self.buffers.vertices.upload(graph))
            .read("influences", &self.buffers.influences.upload(graph))
            .read("morph_offsets", &self.buffers.offsets.upload(graph))
    }
}

impl RigBuffers {
    fn pack(&mut self, geometry: &Arc<Geometry>, mesh: &TriangleMesh) -> Rig {
        let used_joints = mesh.used_joints();
        let place_of = |joint: u16| used_joints.partition_point(|&used| used < joint);
        let influence_count: usize = (0..mesh.positions.len()).map(|vertex| mesh.influences(vertex).count()).sum();
        let vertices = self.vertices.allocate(mesh.positions.len() as u32);
        let influences = self.influences.allocate(influence_count as u32);
        let mut next_influence = influences.start;
        for (index, vertex) in self.vertices.slice_mut(vertices.clone()).iter_mut().enumerate() {
            let first_influence = next_influence;
            for (joint, weight) in mesh.influences(index) {
                self.influences.set(next_influence, uvec2(place_of(joint) as u32, weight.to_bits()));
                next_influence += 1;
            }
            *vertex = RestVertex {
                position: mesh.positions[index],
                first_influence,
                normal: mesh.normals.get(index).copied().unwrap_or_default(),
                influence_count: next_influence - first_influence,
                tangent: mesh.tangents.get(index).copied().unwrap_or_default().truncate(),
                _pad: 0,
            };
        }

        let (mut targets, mut target_bounds) = (Vec::new(), Vec::new());
        for target in &mesh.morph_targets {
            let lists = [&target.positions, &target.normals, &target.tangents].map(|list| self.acquire_offsets(list));
            target_bounds.push(lists[0].1);
            targets.push(lists.map(|(range, _)| range));
        }
        let bounds = PoseBounds::new(mesh, target_bounds, used_joints.len(), place_of);
        Rig { geometry: geometry.clone(), used_joints, bounds, vertices, influences, targets }
    }

    /// Where the offsets are, and a box around them and zero.
    fn acquire_offsets(&mut self, list: &MorphOffsets) -> (Range<u32>, Bounds) {
        let zero = Bounds::around([Vec3::ZERO]);
        if list.0.is_empty() {
            return (0..0, zero);
        }
        let (_, stored) = self.offset_lists.acquire(list.0.as_ptr().addr(), || {
            let range = self.offsets.allocate(list.0.len() as u32);
            let packed = self.offsets.slice_mut(range.clone());
            packed
                .iter_mut()
                .zip(list.0.iter())
                .for_each(|(to, &(vertex, offset))| *to = VertexOffset { offset, vertex });
            packed.sort_by_key(|listed| listed.vertex);
            let bounds = zero.union(Bounds::around(packed.iter().map(|listed| listed.offset)));
            (range.start, StoredOffsets { _source: list.clone(), range, bounds })
        });
        (stored.range.clone(), stored.bounds)
    }

    fn free(&mut self, rig: &Rig) {
        self.vertices.free(rig.vertices.clone());
        self.influences.free(rig.influences.clone());
        for list in rig.targets.iter().flatten().filter(|list| !list.is_empty()) {
            self.offset_lists.add_users(list.start, -1);
        }
        while let Some((_, stored)) = self.offset_lists.take_unused() {
            self.offsets.free(stored.range);
        }
    }
}
