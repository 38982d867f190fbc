//! Generates MikkTSpace tangents, which normal maps are baked against.

use bevy_mikktspace::TangentSpace;
use glam::{Vec3, Vec4};
use rustc_hash::FxHashMap;

use crate::limits::Budget;
use crate::{Coordinates, Mapping, TriangleMesh};

/// The memory that making tangents takes for each triangle, with the vertices that it may split.
const TANGENT_BYTES: u64 = 512;

impl TriangleMesh {
    /// As [`with_tangents`](Self::with_tangents), and charges the memory that it takes.
    pub(crate) fn with_tangents_within(self, mapping: &Mapping, budget: &Budget) -> Result<(Self, Vec<u32>), String> {
        let loan = budget.lend(self.triangles.len() as u64 * TANGENT_BYTES)?;
        let bytes_before = self.bytes();
        let (split, origins) = self.with_tangents(mapping);
        loan.settle(split.bytes().saturating_sub(bytes_before));
        Ok((split, origins))
    }

    /// The mesh with tangents for a normal map that `mapping` looks up, whose green points up the image.
    /// Vertices are split where their tangents differ. A mesh with no normals gets flat ones.
    /// Morph targets are left out, and with the mesh comes the vertex that each of its own is a copy of.
    pub(crate) fn with_tangents(mut self, mapping: &Mapping) -> (Self, Vec<u32>) {
        let before_unwelding = self.normals.is_empty().then(|| self.triangles.as_flattened().to_vec());
        if before_unwelding.is_some() {
            self = self.unwelded(&self.triangles);
            self.normals = self.smooth_normals();
        }
        let mut corners = Corners { mesh: &self, mapping, tangents: vec![Vec4::ZERO; 3 * self.triangles.len()] };
        // Its error has no variants.
        bevy_mikktspace::generate_tangents(&mut corners).ok();

        let (mut vertices, mut tangents, mut known) = (Vec::new(), Vec::new(), FxHashMap::default());
        let mut weld = |(&vertex, tangent): (&u32, Vec4)| {
            *known.entry((vertex, tangent.to_array().map(f32::to_bits))).or_insert_with(|| {
                vertices.push(vertex);
                tangents.push(tangent);
                vertices.len() as u32 - 1
            })
        };
        let indices: Vec<u32> = self.triangles.as_flattened().iter().zip(corners.tangents).map(&mut weld).collect();
        let mesh = Self { triangles: indices.as_chunks().0.to_vec(), tangents, ..self.gathered(&vertices) };
        if let Some(origins) = before_unwelding {
            vertices.iter_mut().for_each(|vertex| *vertex = origins[*vertex as usize]);
        }
        (mesh, vertices)
    }
}

struct Corners<'a> {
    mesh: &'a TriangleMesh,
    mapping: &'a Mapping,
    tangents: Vec<Vec4>,
}

impl Corners<'_> {
    fn vertex(&self, face: usize, corner: usize) -> usize {
        self.mesh.triangles[face][corner] as usize
    }
}

impl bevy_mikktspace::Geometry for Corners<'_> {
    fn num_faces(&self) -> usize {
        self.mesh.triangles.len()
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.mesh.positions[self.vertex(face, corner)].into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.mesh.normals[self.vertex(face, corner)].into()
    }

    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        let uvs = if self.mapping.source == Coordinates::SecondUv { &self.mesh.second_uvs } else { &self.mesh.uvs };
        let place = self.mapping.transform.transform_point2(uvs[self.vertex(face, corner)]);
        [place.x, 1.0 - place.y]
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        let normal = Vec3::from(self.normal(face, corner));
        let found = Vec4::from(space.unwrap_or_default().tangent_encoded());
        let direction = found.truncate().reject_from_normalized(normal).normalize_or(normal.any_orthonormal_vector());
        self.tangents[3 * face + corner] = direction.extend(found.w);
    }
}
