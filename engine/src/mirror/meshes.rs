//! Packs meshes into shared vertex and index buffers.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use glam::{Vec2, Vec3, Vec4};
use lucerna_content::{Bounds, Geometry, StrandShape, TriangleMesh};
use rayon::prelude::*;

use super::posing::Deformation;
use super::procedurals::Procedurals;
use super::{MeshEntry, PackedBuffer};
use crate::IdSet;
use crate::layout::*;
use crate::procedural::{RasterMesh, procedural_of};

/// The fewest vertices that are worth a task of their own.
const VERTICES_PER_TASK: usize = 16_384;
const DETAIL_FLAGS: u32 = MESH_TANGENTS | MESH_SECOND_UVS | MESH_COLORS;

static NEXT_ID: AtomicU64 = AtomicU64::new(0);

/// Every mesh in use.
pub(super) struct Meshes {
    pub infos: PackedBuffer<MeshInfo>,
    pub vertices: PackedBuffer<Vertex>,
    pub uvs: PackedBuffer<Vec2>,
    pub indices: PackedBuffer<u32>,
    pub details: PackedBuffer<VertexDetail>,
    pub entries: Vec<Option<MeshEntry>>,
    /// The slots that were filled, deformed or freed. The owner clears it.
    pub changed: IdSet,
    pub procedurals: Procedurals,
    pub detailed_count: u32,
    pub strand_count: u32,
}

impl MeshEntry {
    fn vertices(&self) -> Range<u32> {
        self.info.first_vertex..self.info.first_vertex + self.vertex_count
    }

    fn details(&self) -> Range<u32> {
        let first = self.info.first_detail;
        if self.info.flags & DETAIL_FLAGS == 0 { 0..0 } else { first..first + self.vertex_count }
    }
}

impl Meshes {
    pub fn new() -> Self {
        Self {
            infos: PackedBuffer::new("meshes"),
            vertices: PackedBuffer::new("vertices"),
            uvs: PackedBuffer::new("uvs"),
            indices: PackedBuffer::new("indices"),
            details: PackedBuffer::new("vertex_details"),
            entries: Vec::new(),
            changed: IdSet::default(),
            procedurals: Procedurals::new(),
            detailed_count: 0,
            strand_count: 0,
        }
    }

    /// Packs a shape that [`is_drawable`], and returns its slot.
    pub fn add(&mut self, geometry: Arc<Geometry>) -> u32 {
        let RasterMesh { triangles: mesh, is_box } = RasterMesh::of(&geometry);
        let (vertex_count, flags) = (mesh.positions.len() as u32, attribute_flags(&mesh));
        let detailed = flags & DETAIL_FLAGS != 0;
        let vertices = self.vertices.allocate(vertex_count);
        let indices = self.indices.allocate(3 * mesh.triangles.len() as u32);
        let details = self.details.allocate(if detailed { vertex_count } else { 0 });
        pack_vertices(&mesh, self.vertices.slice_mut(vertices.clone()));
        pack_details(&mesh, self.details.slice_mut(details.clone()));
        self.indices.slice_mut(indices.clone()).copy_from_slice(mesh.triangles.as_flattened());
        if flags & MESH_UVS != 0 {
            self.uvs.slice_mut(vertices.clone()).copy_from_slice(&mesh.uvs);
        }
        let Bounds { min: bounds_min, max: bounds_max } = geometry.bounds();
        let mut info = MeshInfo {
            bounds_min,
            first_vertex: vertices.start,
            bounds_max,
            first_index: indices.start,
            triangle_count: mesh.triangles.len() as u32,
            first_detail: details.start,
            flags: if is_box { flags | MESH_BOX } else { flags },
            shape: SHAPE_TRIANGLES,
            ..MeshInfo::default()
        };
        drop(mesh);
        if let Some(shape) = procedural_of(&geometry) {
            self.procedurals.add(&*shape, &mut info);
        }
        self.strand_count += u32::from(flags & MESH_STRANDS != 0);
        self.detailed_count += u32::from(detailed);
        let slot = self.infos.insert(info);
        self.entries.resize_with(self.infos.len() as usize, || None);
        let id = NEXT_ID.fetch_add(1, Relaxed);
        self.entries[slot as usize] = Some(MeshEntry { geometry, info, vertex_count, id, pose: None, pose_error: 0.0 });
        self.changed.insert(slot);
        slot
    }

    pub fn remove(&mut self, slot: u32) {
        let Some(entry) = self.entries[slot as usize].take() else { return };
        self.vertices.free(entry.vertices());
        self.details.free(entry.details());
        self.indices.free(entry.info.first_index..entry.info.first_index + 3 * entry.info.triangle_count);
        self.procedurals.remove(&entry.info);
        self.detailed_count -= u32::from(entry.info.flags & DETAIL_FLAGS != 0);
        self.strand_count -= u32::from(entry.info.flags & MESH_STRANDS != 0);
        self.infos.remove(slot);
        self.changed.insert(slot);
    }

    /// Takes note of a pose, whose vertices the GPU will write.
    pub fn set_pose(&mut self, deformation: &Deformation) {
        let Deformation { slot, info, pose_error, .. } = *deformation;
        let entry = self.entries[slot as usize].as_mut().expect("a deformer has a mesh");
        (entry.info, entry.pose, entry.pose_error) = (info, Some(deformation.pose.clone()), pose_error);
        self.infos.set(slot, info);
        self.changed.insert(slot);
    }
}

/// Whether a shape has a surface, and its indices and attributes agree with its vertices. Logs why they do not.
pub(super) fn is_drawable(geometry: &Geometry) -> bool {
    match geometry {
        Geometry::Quadric(quadric) => quadric.area() > 0.0,
        Geometry::Triangles(mesh) => has_triangles(mesh),
        Geometry::Procedural { bounds, .. } => {
            let has_box = !bounds.is_empty() && bounds.min.is_finite() && bounds.max.is_finite();
            if !has_box {
                tracing::warn!("a shape is not drawn: its bounds, {bounds:?}, are empty or not finite");
            }
            has_box && procedural_of(geometry).is_some() && has_triangles(&RasterMesh::of(geometry).triangles)
        }
    }
}

fn has_triangles(mesh: &TriangleMesh) -> bool {
    let checked = mesh.check_counts().inspect_err(|cause| tracing::warn!("a mesh is not drawn: {cause}"));
    checked.is_ok() && !mesh.triangles.is_empty()
}

fn attribute_flags(mesh: &TriangleMesh) -> u32 {
    let attributes = [
        (mesh.normals.len(), MESH_NORMALS),
        (mesh.tangents.len(), MESH_TANGENTS),
        (mesh.uvs.len(), MESH_UVS),
        (mesh.second_uvs.len(), MESH_SECOND_UVS),
        (mesh.colors.len(), MESH_COLORS),
        (mesh.strands.iter().count(), MESH_STRANDS),
        (mesh.strands.iter().filter(|it| it.shape == StrandShape::Round).count(), MESH_ROUND),
        (mesh.strands.iter().filter(|it| it.shape == StrandShape::Ribbon).count(), MESH_RIBBON),
        (mesh.strands.iter().filter(|it| it.has_wide_berth).count(), MESH_WIDE_BERTH),
    ];
    attributes.into_iter().filter(|&(length, _)| length > 0).map(|(_, flag)| flag).sum()
}

fn pack_vertices(mesh: &TriangleMesh, vertices: &mut [Vertex]) {
    vertices.par_iter_mut().enumerate().with_min_len(VERTICES_PER_TASK).for_each(|(index, vertex)| {
        let normal = mesh.normals.get(index).copied().unwrap_or(Vec3::ZERO);
        *vertex = Vertex { position: mesh.positions[index], normal: pack_direction(normal) };
    });
}

fn pack_details(mesh: &TriangleMesh, details: &mut [VertexDetail]) {
    details.par_iter_mut().enumerate().with_min_len(VERTICES_PER_TASK).for_each(|(index, detail)| {
        *detail = VertexDetail::new(
            mesh.second_uvs.get(index).copied().unwrap_or(Vec2::ZERO),
            mesh.tangents.get(index).copied().unwrap_or(Vec4::ZERO),
            mesh.colors.get(index).copied().unwrap_or(Vec4::ONE),
        );
    });
}
