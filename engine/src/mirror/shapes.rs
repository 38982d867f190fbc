//! Gives each entity a mesh slot: a shared one, or its own if a skeleton or morph weights bend it.

use std::sync::Arc;

use hecs::Entity;
use lucerna_content::Geometry;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::hierarchy::Placements;
use super::meshes::{Deformation, Meshes, is_drawable};
use crate::pool::Pool;
use crate::world::pose::Pose;
use crate::{IdSet, MorphWeights, Skeleton};

/// The address of a shape, and the entity that has this copy to itself.
type Key = (usize, Option<Entity>);

/// An entity with a mesh of its own.
struct Deformer {
    entity: Entity,
    rest: Arc<Geometry>,
    used_joints: Vec<u16>,
    /// What its mesh shows now.
    pose: Option<Pose>,
}

/// The meshes that entities use.
pub(super) struct Shapes {
    pub meshes: Meshes,
    pool: Pool<Key, Arc<Geometry>>,
    /// By mesh slot.
    deformers: FxHashMap<u32, Deformer>,
    /// Each deformer's entity and joints, and maybe some that no longer are.
    influences: IdSet,
}

impl Shapes {
    pub fn new() -> Self {
        let meshes = Meshes::new();
        Self { meshes, pool: Pool::default(), deformers: FxHashMap::default(), influences: IdSet::default() }
    }

    /// The slot for an entity's shape, or `None` if there is nothing to draw.
    pub fn acquire(
        &mut self,
        entity: Entity,
        geometry: &Arc<Geometry>,
        skeleton: Option<&Skeleton>,
        weights: Option<&MorphWeights>,
    ) -> Option<u32> {
        let bent = match &**geometry {
            Geometry::Triangles(mesh) if Pose::applies(mesh, skeleton, weights) => Some(mesh),
            _ => None,
        };
        let key = (Arc::as_ptr(geometry).addr(), bent.map(|_| entity));
        if self.pool.find(&key).is_none() && !is_drawable(geometry) {
            return None;
        }
        let (slot, _) = self.pool.acquire(key, || {
            let Some(rest) = bent else { return (self.meshes.add(geometry.clone()), geometry.clone()) };
            let slot = self.meshes.add(Arc::new(Pose::blank(rest).into()));
            let deformer = Deformer { entity, rest: geometry.clone(), used_joints: rest.used_joints(), pose: None };
            self.deformers.insert(slot, deformer);
            (slot, geometry.clone())
        });
        if let Some(deformer) = self.deformers.get(&slot) {
            let known = joints_of(skeleton, &deformer.used_joints).filter(|&joint| joint != Entity::DANGLING);
            self.influences.extend(known.chain([entity]).map(|entity| entity.id()));
        }
        Some(slot)
    }

    /// The shared slot of a shape that is on the GPU already. It adds no user.
    pub fn find(&self, geometry: &Arc<Geometry>) -> Option<u32> {
        self.pool.find(&(Arc::as_ptr(geometry).addr(), None)).map(|(slot, _)| slot)
    }

    pub fn add_users(&mut self, slot: u32, count: i32) {
        self.pool.add_users(slot, count);
    }

    /// Frees the meshes that nobody uses.
    pub fn sweep(&mut self) {
        while let Some((slot, _)) = self.pool.take_unused() {
            self.meshes.remove(slot);
            self.deformers.remove(&slot);
        }
        if self.deformers.is_empty() {
            self.influences.clear();
        }
    }

    pub fn has_deformers(&self) -> bool {
        !self.deformers.is_empty()
    }

    /// Poses again each mesh whose joints moved, or whose entity is among `edited`. Adds their entities to `deformed`.
    pub fn deform(&mut self, placements: &Placements<'_>, edited: &IdSet, deformed: &mut IdSet) {
        let concerns = |ids: &IdSet| ids.intersection(&self.influences).next().is_some();
        if !concerns(placements.moved) && !concerns(edited) {
            return;
        }
        let components = placements.world.view::<(Option<&Skeleton>, Option<&MorphWeights>)>();
        let moved = |entity: Entity| placements.moved.contains(entity.id());
        let jobs = self.deformers.par_iter_mut().filter_map(|(&slot, Deformer { entity, rest, used_joints, pose })| {
            let (skeleton, weights) = components.get(*entity)?;
            let bent = skeleton.is_some() && (moved(*entity) || joints_of(skeleton, used_joints).any(moved));
            let Geometry::Triangles(rest) = &**rest else { return None };
            let new = (bent || edited.contains(entity.id()))
                .then(|| Pose::new(*entity, used_joints, skeleton, weights, |joint| placements.of(joint)))
                .filter(|new| pose.as_ref() != Some(new))?;
            Some((entity.id(), Deformation { slot, rest, pose: pose.insert(new) }))
        });
        let (ids, jobs): (Vec<_>, Vec<_>) = jobs.unzip();
        self.meshes.deform(&jobs);
        deformed.extend(ids);
    }
}

/// The entities that are these joints of a skeleton.
fn joints_of(skeleton: Option<&Skeleton>, numbers: &[u16]) -> impl Iterator<Item = Entity> {
    numbers.iter().filter_map(move |&number| skeleton?.joints.get(usize::from(number)).copied())
}
