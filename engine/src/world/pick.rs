//! Finds the entity that a ray meets, with no GPU.

use glam::{DVec3, Vec3};
use hecs::Entity;
use lucerna_content::{Bounds, MaterialKind, Sides, TriangleMesh};

use super::{Material, World};
use crate::procedural::{RasterMesh, procedural_of};

/// Where a ray met an entity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pick {
    /// What it met.
    pub entity: Entity,
    /// Where, in world space.
    pub position: Vec3,
    /// How far along the ray, in lengths of its direction.
    pub distance: f32,
}

impl World {
    /// The nearest surface along a ray in world space. It passes through culled back faces and through the
    /// boundaries of media, but not through cut-outs. This visits every entity that has a mesh.
    pub fn pick(&self, origin: Vec3, direction: Vec3) -> Option<Pick> {
        let looks = self.view::<(Option<&Material>, Option<&Sides>)>();
        let mut nearest: Option<Pick> = None;
        self.for_each_shape(|shape| {
            let to_shape = shape.transform.as_daffine3().inverse().as_affine3a();
            let ray =
                Ray { origin: to_shape.transform_point3(origin), direction: to_shape.transform_vector3(direction) };
            let limit = nearest.map_or(f32::INFINITY, |pick| pick.distance);
            let (material, sides) = looks.get(shape.entity).unwrap_or_default();
            let invisible = material.is_some_and(|material| matches!(material.0.kind, MaterialKind::Interface));
            if invisible || !ray.enters(&shape.bounds, limit) {
                return;
            }
            let exact = procedural_of(shape.geometry).and_then(|exact| exact.pick(ray.origin, ray.direction));
            let distance = exact.unwrap_or_else(|| {
                ray.distance_to(&RasterMesh::of(shape.geometry).triangles, sides.is_some_and(|sides| sides.cull_back))
            });
            if distance < limit {
                nearest = Some(Pick { entity: shape.entity, position: origin + distance * direction, distance });
            }
        });
        nearest
    }
}

struct Ray {
    origin: Vec3,
    direction: Vec3,
}

impl Ray {
    /// Whether it is inside the box anywhere before `limit`.
    fn enters(&self, bounds: &Bounds, limit: f32) -> bool {
        let margin = 1e-5 * bounds.radius();
        let [low, high] = [bounds.min - margin, bounds.max + margin].map(|face| (face - self.origin) / self.direction);
        low.min(high).max_element().max(0.0) <= low.max(high).min_element().min(limit)
    }

    /// The distance to the nearest triangle, or infinity (Möller and Trumbore 1997).
    fn distance_to(&self, mesh: &TriangleMesh, cull_back: bool) -> f32 {
        // In doubles, so that products of three tiny or huge lengths stay in range.
        let (origin, direction) = (self.origin.as_dvec3(), self.direction.as_dvec3());
        let position = |corner: u32| mesh.positions.get(corner as usize).map_or(DVec3::NAN, |at| at.as_dvec3());
        let hit = |corners: &[u32; 3]| {
            let [a, b, c] = corners.map(position);
            let (across, around) = (direction.cross(c - a), (origin - a).cross(b - a));
            let determinant = across.dot(b - a);
            let DVec3 { x: u, y: v, z: distance } =
                DVec3::new(across.dot(origin - a), around.dot(direction), around.dot(c - a)) / determinant;
            let faces_us = determinant > 0.0 || !cull_back;
            (faces_us && u >= 0.0 && v >= 0.0 && u + v <= 1.0 && distance > 0.0).then_some(distance as f32)
        };
        mesh.triangles.iter().filter_map(hit).fold(f32::INFINITY, f32::min)
    }
}
