//! Gives a mesh with broken numbers, or under a broken transform, the surface that pbrt's rays find.

use glam::{Mat3, Mat4, Vec2, Vec3};

use super::checks::{ShapeFault, reserve_mesh};
use crate::TriangleMesh;
use crate::limits::Budget;

impl TriangleMesh {
    /// As [`checked`](Self::checked), but deals with numbers that are not finite. Returns a note on each kind of them.
    pub(crate) fn repair(&mut self, budget: &Budget) -> Result<Vec<String>, ShapeFault> {
        let mut notes = Vec::new();
        if self.check().is_err() {
            self.check_counts()?;
            notes = self.replace_broken_numbers(budget)?;
            self.check()?;
        }
        self.normalize_normals();
        Ok(notes)
    }

    fn replace_broken_numbers(&mut self, budget: &Budget) -> Result<Vec<String>, ShapeFault> {
        let mut notes = Vec::new();
        let mut note = |name: &str, first: Option<usize>, outcome: &str| {
            notes.extend(first.map(|vertex| format!("the {name} are NaN or infinite at vertex {vertex} ({outcome})")));
            first.is_some()
        };
        if note("positions", self.positions.iter().position(|it| !it.is_finite()), "its triangles are left out") {
            self.collapse_broken_triangles();
        }
        if note("normals", self.normals.iter().position(|it| !it.is_finite()), "its triangles are flat") {
            self.flatten_broken_normals(budget)?;
        }
        if note("texture coordinates", self.uvs.iter().position(|it| !it.is_finite()), "taken as 0") {
            self.uvs.iter_mut().filter(|uv| !uv.is_finite()).for_each(|uv| *uv = Vec2::ZERO);
        }
        Ok(notes)
    }

    /// Shrinks each triangle that has a broken corner to a point. It keeps its place, so patches keep their ranges.
    fn collapse_broken_triangles(&mut self) {
        let sound = self.positions.iter().copied().find(|position| position.is_finite()).unwrap_or_default();
        for triangle in &mut self.triangles {
            if let Some(&broken) = triangle.iter().find(|&&index| !self.positions[index as usize].is_finite()) {
                *triangle = [broken; 3];
            }
        }
        self.positions.iter_mut().filter(|position| !position.is_finite()).for_each(|position| *position = sound);
    }

    /// Gives each triangle that has a broken normal three vertices of its own, with the normal of its plane.
    fn flatten_broken_normals(&mut self, budget: &Budget) -> Result<(), ShapeFault> {
        let is_broken = |triangle: &[u32; 3]| triangle.iter().any(|&index| !self.normals[index as usize].is_finite());
        let broken: Vec<usize> = (0..self.triangles.len()).filter(|&index| is_broken(&self.triangles[index])).collect();
        reserve_mesh([3 * broken.len(), 0], budget)?;
        for index in broken {
            let corners = self.gathered(&self.triangles[index]);
            let [a, b, c] = [0, 1, 2].map(|corner| corners.positions[corner]);
            self.triangles[index] = [0, 1, 2].map(|corner| self.positions.len() as u32 + corner);
            self.tangents.extend(&corners.tangents);
            self.append(&Self { normals: vec![(b - a).cross(c - a).normalize_or(Vec3::Z); 3], ..corners });
        }
        self.normals.iter_mut().filter(|normal| !normal.is_finite()).for_each(|normal| *normal = Vec3::Z);
        Ok(())
    }

    /// The mesh with its vertices moved by a matrix that may be singular or projective. A singular one leaves it flat.
    pub(crate) fn projected(&self, matrix: Mat4) -> Self {
        let (axes, normal_matrix) = (Mat3::from_mat4(matrix), Mat3::from_mat4(matrix.inverse()).transpose());
        let mut mesh = self.clone();
        mesh.positions.iter_mut().for_each(|position| *position = matrix.project_point3(*position));
        mesh.normals.iter_mut().for_each(|normal| *normal = normal_matrix * *normal);
        if !normal_matrix.is_finite() {
            mesh.normals.clear();
        }
        for tangent in &mut mesh.tangents {
            *tangent = (axes * tangent.truncate()).normalize_or(Vec3::X).extend(tangent.w);
        }
        // A mirror keeps the front on the same side of the surface.
        if axes.determinant() < 0.0 {
            mesh.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        }
        mesh
    }
}
