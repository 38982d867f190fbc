//! Answers where things are, from the components as they are now and with no GPU.

use std::borrow::Cow;
use std::sync::Arc;

use glam::{Affine3A, Vec3};
use hecs::{Entity, ViewBorrow};
use lucerna_content::{Bounds, Geometry, MaterialKind, Sides, TriangleMesh};
use rustc_hash::{FxHashMap, FxHashSet};

use super::pose::Pose;
use super::{Material, Mesh, MorphWeights, Parent, Skeleton, Transform, World};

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

/// Finds world transforms by climbing the hierarchy, and remembers those of the ancestors on the way.
struct Climber<'w> {
    nodes: ViewBorrow<'w, (Option<&'static Transform>, Option<&'static Parent>)>,
    known: FxHashMap<Entity, Affine3A>,
}

impl<'w> Climber<'w> {
    fn new(world: &'w World) -> Self {
        Self { nodes: world.view(), known: FxHashMap::default() }
    }

    fn local(&self, entity: Entity) -> Affine3A {
        self.nodes.get(entity).and_then(|(transform, _)| transform).map_or(Affine3A::IDENTITY, |transform| transform.0)
    }

    fn parent(&self, entity: Entity) -> Option<Entity> {
        self.nodes.get(entity)?.1.map(|parent| parent.0)
    }

    fn world_transform(&mut self, entity: Entity) -> Affine3A {
        if self.parent(entity).is_none() {
            return self.local(entity);
        }
        let (mut path, mut seen) = (Vec::new(), FxHashSet::default());
        let mut next = Some(entity);
        while let Some(node) = next.filter(|node| !self.known.contains_key(node)) {
            if !seen.insert(node) {
                // The members of a cycle ignore their parents.
                let start = path.iter().position(|&member| member == node).unwrap_or(0);
                for member in path.drain(start..) {
                    self.known.insert(member, self.local(member));
                }
                break;
            }
            path.push(node);
            next = self.parent(node);
        }
        let mut transform = next.map_or(Affine3A::IDENTITY, |ancestor| self.known[&ancestor]);
        for node in path.into_iter().rev() {
            transform *= self.local(node);
            self.known.insert(node, transform);
        }
        transform
    }
}

/// An entity's shape as it is posed now.
struct PlacedShape<'a> {
    entity: Entity,
    geometry: &'a Geometry,
    /// In the shape's own space.
    bounds: Bounds,
    transform: Affine3A,
}

impl World {
    /// From an entity's space to the world's. A dead entity gives the identity.
    pub fn world_transform(&self, entity: Entity) -> Affine3A {
        Climber::new(self).world_transform(entity)
    }

    /// A box around every mesh as it is posed now, in world space. This visits every entity that has one.
    pub fn bounds(&self) -> Bounds {
        let mut bounds = Bounds::EMPTY;
        self.for_each_shape(|shape| {
            let placed = shape.bounds.transformed(&shape.transform);
            if placed.min.is_finite() && placed.max.is_finite() {
                bounds = bounds.union(placed);
            }
        });
        bounds
    }

    /// The nearest surface along a ray in world space. It passes through culled back faces and through the
    /// boundaries of media, but not through cut-outs. This visits every entity that has a mesh.
    pub fn pick(&self, origin: Vec3, direction: Vec3) -> Option<Pick> {
        let looks = self.view::<(Option<&Material>, Option<&Sides>)>();
        let mut nearest: Option<Pick> = None;
        self.for_each_shape(|shape| {
            let to_shape = shape.transform.inverse();
            let ray =
                Ray { origin: to_shape.transform_point3(origin), direction: to_shape.transform_vector3(direction) };
            let limit = nearest.map_or(f32::INFINITY, |pick| pick.distance);
            let (material, sides) = looks.get(shape.entity).unwrap_or_default();
            let invisible = material.is_some_and(|material| matches!(material.0.kind, MaterialKind::Interface));
            if invisible || !ray.enters(&shape.bounds, limit) {
                return;
            }
            let distance = ray.distance_to(&triangles_of(shape.geometry), sides.is_some_and(|sides| sides.cull_back));
            if distance < limit {
                nearest = Some(Pick { entity: shape.entity, position: origin + distance * direction, distance });
            }
        });
        nearest
    }

    fn for_each_shape(&self, mut visit: impl FnMut(PlacedShape<'_>)) {
        let mut climber = Climber::new(self);
        let mut known_bounds = FxHashMap::default();
        for (entity, Mesh(geometry), skeleton, weights) in
            &mut self.query::<(Entity, &Mesh, Option<&Skeleton>, Option<&MorphWeights>)>()
        {
            let transform = Pose::anchor(climber.world_transform(entity), skeleton.is_some());
            match &**geometry {
                Geometry::Triangles(rest) if Pose::applies(rest, skeleton, weights) => {
                    let mut posed = Pose::blank(rest);
                    Pose::new(entity, skeleton, weights, |joint| climber.world_transform(joint))
                        .apply(rest, &mut posed);
                    let geometry = &Geometry::Triangles(posed);
                    visit(PlacedShape { entity, geometry, bounds: geometry.bounds(), transform });
                }
                _ => {
                    let bounds = *known_bounds.entry(Arc::as_ptr(geometry)).or_insert_with(|| geometry.bounds());
                    visit(PlacedShape { entity, geometry, bounds, transform });
                }
            }
        }
    }
}

/// A shape's triangles, or those that stand in for it.
pub(crate) fn triangles_of(geometry: &Geometry) -> Cow<'_, TriangleMesh> {
    match geometry {
        Geometry::Triangles(mesh) => Cow::Borrowed(mesh),
        Geometry::Quadric(quadric) => Cow::Owned(quadric.tessellate()),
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
        let hit = |corners: &[u32; 3]| {
            let [a, b, c] = corners.map(|corner| mesh.positions.get(corner as usize).copied().unwrap_or(Vec3::NAN));
            let (across, around) = (self.direction.cross(c - a), (self.origin - a).cross(b - a));
            let determinant = across.dot(b - a);
            let Vec3 { x: u, y: v, z: distance } =
                Vec3::new(across.dot(self.origin - a), around.dot(self.direction), around.dot(c - a)) / determinant;
            let faces_us = determinant > 0.0 || !cull_back;
            (faces_us && u >= 0.0 && v >= 0.0 && u + v <= 1.0 && distance > 0.0).then_some(distance)
        };
        mesh.triangles.iter().filter_map(hit).fold(f32::INFINITY, f32::min)
    }
}
