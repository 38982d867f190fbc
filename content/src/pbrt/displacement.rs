//! Displaces pbrt-v4's PLY meshes.

use glam::Affine3A;

use super::Version;
use super::builder::Builder;
use super::entity::Entity;
use super::syntax::ParameterKind;
use super::textures::Holds;
use crate::shapes::{Heights, displace};
use crate::{Error, Geometry, TriangleMesh};

impl Builder<'_> {
    /// The shape's mesh after its `displacement`, if it has one that can be applied.
    pub fn displaced(
        &mut self,
        shape: &Entity,
        geometry: &Geometry,
        to_world: Affine3A,
    ) -> Result<Option<TriangleMesh>, Error> {
        let is_asked = self.version == Version::V4 && shape.find("displacement", &[ParameterKind::Texture]).is_some();
        let (true, Geometry::Triangles(mesh)) = (is_asked, geometry) else { return Ok(None) };
        if mesh.uvs.is_empty() {
            return Err(shape.error("a mesh needs texture coordinates to be displaced"));
        }
        let texture = self.texture(shape, "displacement", Holds::Float, 0.0)?;
        let Some(heights) = Heights::of(&texture) else {
            self.unsupported(shape, "displacement by a pattern or a projected image (drawn undisplaced)");
            return Ok(None);
        };
        let longest_edge = shape.positive("edgelength", 1.0)? * self.description.edge_scale.unwrap_or(1.0);
        displace(mesh, heights, to_world, longest_edge, &self.folder.budget)
            .map(Some)
            .map_err(|fault| shape.error(fault))
    }
}
