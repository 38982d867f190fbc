//! The normals of an OBJ file's corners: the file's own, or else those of their smoothing groups.

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::outline::Outline;
use crate::limits::{Budget, Loan};
use crate::models::{Corner, vector};

/// The most memory that smoothing takes for a corner.
const CORNER_BYTES: u64 = 48;

pub struct ObjNormals<'a> {
    mesh: &'a ufbx::Mesh,
    /// Each face's smoothing group.
    groups: Vec<u32>,
    /// Each face's own normal, as long as the face is large. It is 0 if the file gives all its normals.
    flat: Vec<Vec3>,
    /// For each vertex and group, the sum of its faces' own normals.
    sums: FxHashMap<(u32, u32), Vec3>,
    _loan: Loan<'a>,
}

impl<'a> ObjNormals<'a> {
    pub fn new(mesh: &'a ufbx::Mesh, outline: &Outline, budget: &'a Budget) -> Result<Self, String> {
        let _loan = budget.lend(mesh.num_indices as u64 * CORNER_BYTES)?;
        let groups = outline.runs.iter().flat_map(|run| run.faces.clone().map(|_| run.smoothing)).collect();
        let mut normals =
            Self { mesh, groups, flat: vec![Vec3::ZERO; mesh.faces.len()], sums: FxHashMap::default(), _loan };
        for (number, &face) in mesh.faces.iter().enumerate() {
            let (group, corners) = (normals.groups[number], corners_of(face));
            if corners.clone().all(|index| normals.written(index).is_some()) {
                continue;
            }
            let normal = vector(ufbx::get_weighted_face_normal(&mesh.vertex_position, face));
            normals.flat[number] = normal;
            for index in corners.filter(|_| group != 0) {
                *normals.sums.entry((mesh.vertex_indices[index], group)).or_default() += normal;
            }
        }
        Ok(normals)
    }

    /// Whether the file gives a face any normal.
    pub fn is_written(&self, face: u32) -> bool {
        corners_of(self.mesh.faces[face as usize]).any(|index| self.written(index).is_some())
    }

    pub fn is_smoothed(&self, face: u32) -> bool {
        self.groups[face as usize] != 0
    }

    pub fn at(&self, corner: Corner) -> Vec3 {
        self.written(corner.index).unwrap_or_else(|| {
            let sum = self.sums.get(&(self.mesh.vertex_indices[corner.index], self.groups[corner.face]));
            let smooth = sum.and_then(|sum| sum.try_normalize());
            smooth.unwrap_or_else(|| self.flat[corner.face].normalize_or(Vec3::Z))
        })
    }

    fn written(&self, corner: usize) -> Option<Vec3> {
        let normals = &self.mesh.vertex_normal;
        normals.values.get(*normals.indices.get(corner)? as usize).copied().map(vector)
    }
}

pub fn corners_of(face: ufbx::Face) -> std::ops::Range<usize> {
    face.index_begin as usize..(face.index_begin + face.num_indices) as usize
}
