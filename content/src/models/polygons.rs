//! Turns faces that `ufbx` has read into a triangle mesh.

use glam::{Vec2, Vec3, Vec4};
use rustc_hash::FxHashMap;

use super::reader::vector;
use super::triangulation::triangulate;
use crate::limits::Budget;
use crate::shapes::connect;
use crate::{Stroke, TriangleMesh, srgb_to_linear};

/// The most memory that a corner takes while a mesh is built: its vertex, its entry among the known ones, its index.
const CORNER_BYTES: u64 = 192;

/// What a face is, by the number of its corners.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum FaceKind {
    Point,
    Line,
    Polygon,
}

impl FaceKind {
    pub fn of(face: ufbx::Face) -> Self {
        match face.num_indices {
            1 => Self::Point,
            2 => Self::Line,
            _ => Self::Polygon,
        }
    }

    pub fn stroke(self) -> Option<Stroke> {
        match self {
            Self::Point => Some(Stroke::Points),
            Self::Line => Some(Stroke::Lines),
            Self::Polygon => None,
        }
    }
}

/// A corner of a face.
#[derive(Clone, Copy)]
pub struct Corner {
    /// The face's number in its mesh.
    pub face: usize,
    /// The corner's number among those of all faces.
    pub index: usize,
}

/// A file's mesh, and the attributes to take from it.
pub struct PolygonMesh<'a> {
    pub mesh: &'a ufbx::Mesh,
    pub normals: Option<&'a dyn Fn(Corner) -> Vec3>,
    /// The first and second coordinates. A corner that has none is at (0, 0).
    pub uv_sets: Vec<&'a ufbx::VertexVec2>,
    /// The value of a colour's channel at its brightest, if colours are wanted.
    pub white: Option<f32>,
}

impl PolygonMesh<'_> {
    /// The mesh of these faces, which are all of one kind, and the file's vertex for each of its own.
    pub fn build(&self, faces: &[u32], kind: FaceKind, budget: &Budget) -> Result<(TriangleMesh, Vec<u32>), String> {
        let corners: u64 = faces.iter().map(|&face| u64::from(self.mesh.faces[face as usize].num_indices)).sum();
        let copies = kind.stroke().map_or(1, |stroke| stroke.vertices_at_an_end()) as u64;
        let loan = budget.lend(corners * copies * CORNER_BYTES)?;
        let (mut mesh, mut origins) = (TriangleMesh::default(), Vec::new());
        let (mut known, mut vertices, mut cut) = (FxHashMap::default(), Vec::new(), Vec::new());
        for &number in faces {
            let face = self.mesh.faces[number as usize];
            match kind {
                FaceKind::Polygon => triangulate(self.mesh, face, &mut cut)?,
                _ => cut = Vec::from_iter(face.index_begin..face.index_begin + face.num_indices),
            }
            for &index in &cut {
                let vertex = self.vertex(Corner { face: number as usize, index: index as usize });
                vertices.push(*known.entry(vertex.key()).or_insert_with(|| {
                    self.push(&vertex, &mut mesh);
                    origins.push(vertex.origin);
                    origins.len() as u32 - 1
                }));
            }
        }
        let connected = connect(kind.stroke(), vertices, origins.len())?;
        if let Some(picks) = connected.picks {
            mesh = mesh.gathered(&picks);
            origins = picks.iter().map(|&vertex| origins[vertex as usize]).collect();
        }
        let mesh = TriangleMesh { triangles: connected.triangles, stroke: kind.stroke(), ..mesh };
        loan.settle(mesh.bytes());
        Ok((mesh, origins))
    }

    fn vertex(&self, corner: Corner) -> CornerValues {
        let uvs = [0, 1].map(|slot| {
            let uv = self.uv_sets.get(slot).and_then(|set| set.values.get(*set.indices.get(corner.index)? as usize));
            uv.map_or(Vec2::ZERO, |uv| Vec2::new(uv.x as f32, uv.y as f32))
        });
        let colors = &self.mesh.vertex_color;
        let color = self.white.and_then(|white| {
            let color = colors.values.get(*colors.indices.get(corner.index)? as usize)?;
            Some(Vec3::new(color.x as f32, color.y as f32, color.z as f32) / white)
        });
        CornerValues {
            origin: self.mesh.vertex_indices[corner.index],
            normal: self.normals.map_or(Vec3::ZERO, |normal| normal(corner)),
            uvs,
            color: color.unwrap_or(Vec3::ONE),
        }
    }

    fn push(&self, vertex: &CornerValues, mesh: &mut TriangleMesh) {
        mesh.positions.push(self.mesh.vertices.get(vertex.origin as usize).map_or(Vec3::NAN, |&it| vector(it)));
        if self.normals.is_some() {
            mesh.normals.push(vertex.normal);
        }
        for (uvs, uv) in [&mut mesh.uvs, &mut mesh.second_uvs].into_iter().zip(vertex.uvs).take(self.uv_sets.len()) {
            uvs.push(image_uv(uv));
        }
        if self.white.is_some() {
            mesh.colors.push(linear_color(vertex.color.extend(1.0)));
        }
    }
}

/// What the file gives a corner. Corners that agree in all of it share a vertex.
struct CornerValues {
    origin: u32,
    normal: Vec3,
    uvs: [Vec2; 2],
    color: Vec3,
}

impl CornerValues {
    fn key(&self) -> (u32, [u32; 3], [u32; 4], [u32; 3]) {
        (self.origin, bytemuck::cast(self.normal), bytemuck::cast(self.uvs), bytemuck::cast(self.color))
    }
}

/// From coordinates whose `v` runs up an image, as these formats have it, to those of a mesh.
pub fn image_uv(uv: Vec2) -> Vec2 {
    Vec2::new(uv.x, 1.0 - uv.y)
}

/// Decodes a vertex's sRGB colour.
pub fn linear_color(color: Vec4) -> Vec4 {
    let color = color.map(|channel| channel.clamp(0.0, 1.0));
    color.truncate().map(srgb_to_linear).extend(color.w)
}
