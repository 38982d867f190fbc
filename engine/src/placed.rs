//! A live instance together with its mesh, as acceleration structures and lights see it.

use glam::{Affine3A, Mat3A, Vec3, Vec3A};
use lucerna_content::{Geometry, TriangleMesh};
use obvhs::aabb::Aabb;

use crate::layout::Instance;
use crate::{MeshEntry, Snapshot};

#[derive(Clone, Copy)]
pub struct Placed<'a> {
    pub slot: u32,
    pub instance: &'a Instance,
    pub mesh: &'a MeshEntry,
}

impl<'a> Placed<'a> {
    /// The instance in this slot, unless the slot is free.
    pub fn at(scene: &Snapshot<'a>, slot: u32) -> Option<Self> {
        let instance = scene.instances.get(slot as usize).filter(|instance| instance.is_alive())?;
        Some(Self { slot, instance, mesh: scene.meshes.get(instance.mesh as usize)?.as_ref()? })
    }

    /// Its triangles before any pose, unless it is procedural.
    pub fn triangles(&self) -> Option<&'a TriangleMesh> {
        match &*self.mesh.geometry {
            Geometry::Triangles(mesh) => Some(mesh),
            Geometry::Quadric(_) | Geometry::Procedural { .. } => None,
        }
    }

    /// The determinant of its transform, which single precision does not hold at every scale.
    fn determinant(&self) -> f64 {
        self.instance.transform().matrix3.as_dmat3().determinant()
    }

    /// Whether its transform swaps left and right.
    pub fn is_mirrored(&self) -> bool {
        self.determinant() < 0.0
    }

    /// The even scale that changes volumes as its transform does.
    pub fn mean_scale(&self) -> f32 {
        self.determinant().abs().cbrt() as f32
    }

    /// A box in world space that holds it, whatever the rounding.
    pub fn bounds(&self) -> Aabb {
        let transform = self.instance.transform();
        let (min, max) = (Vec3A::from(self.mesh.info.bounds_min), Vec3A::from(self.mesh.info.bounds_max));
        let center = transform.transform_point3a((min + max) / 2.0);
        let rounding = 8.0 * f32::EPSILON * (transform.matrix3.abs() * min.abs().max(max.abs()) + center.abs());
        let half_extent = transform.matrix3.abs() * (max - min) / 2.0 + rounding;
        Aabb::new(center - half_extent, center + half_extent)
    }
}

/// The corners of one of a mesh's triangles, under a transform. `hlsl/engine/trees/leaf.hlsl` rounds alike.
pub fn corners(mesh: &TriangleMesh, triangle: usize, transform: &Affine3A) -> [Vec3A; 3] {
    let Affine3A { matrix3: Mat3A { x_axis, y_axis, z_axis }, translation } = *transform;
    let positions = mesh.triangles[triangle].map(|vertex| mesh.positions[vertex as usize]);
    positions.map(|Vec3 { x, y, z }| x_axis * x + y_axis * y + z_axis * z + translation)
}
