//! Answers where things are, from the components as they are now and with no GPU.

use std::sync::Arc;

use glam::Affine3A;
use hecs::{Entity, ViewBorrow};
use lucerna_content::{Bounds, Geometry};
use rustc_hash::{FxHashMap, FxHashSet};

use super::pose::Pose;
use super::{Mesh, MorphWeights, Parent, Skeleton, Transform, World};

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
pub(super) struct PlacedShape<'a> {
    pub entity: Entity,
    pub geometry: &'a Geometry,
    /// In the shape's own space.
    pub bounds: Bounds,
    pub transform: Affine3A,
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

    pub(super) fn for_each_shape(&self, mut visit: impl FnMut(PlacedShape<'_>)) {
        let mut climber = Climber::new(self);
        let mut known_bounds = FxHashMap::default();
        for (entity, Mesh(geometry), skeleton, weights) in
            &mut self.query::<(Entity, &Mesh, Option<&Skeleton>, Option<&MorphWeights>)>()
        {
            let transform = Pose::anchor(climber.world_transform(entity), skeleton.is_some());
            match &**geometry {
                Geometry::Triangles(rest) if Pose::applies(rest, skeleton, weights) => {
                    let world_transform = |joint| climber.world_transform(joint);
                    let pose = Pose::new(entity, &rest.used_joints(), skeleton, weights, world_transform);
                    let geometry = &Geometry::Triangles(pose.apply(rest));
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
