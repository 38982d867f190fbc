//! Gives each entity a mesh slot: a shared one, or its own if a skeleton or morph weights bend it.
//!
//! Entities that have only morph weights, and equal ones, share a slot too, until their weights change. The first user
//! of each shape has its own from the start, so a lone animated mesh is never packed twice.

use std::sync::Arc;

use glam::Affine3A;
use hecs::Entity;
use lucerna_content::{Geometry, TriangleMesh};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::hierarchy::Placements;
use super::meshes::{Deformation, Meshes, is_drawable};
use crate::pool::Pool;
use crate::world::pose::Pose;
use crate::{IdSet, MorphWeights, Skeleton, World};

/// The address of a shape, and who may use this copy of it.
type Key = (usize, Users);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Users {
    /// All that do not bend it.
    Unbent,
    /// All whose morph weights have these bits.
    Morphed(Vec<u32>),
    Only(Entity),
}

impl Users {
    fn with(weights: Option<&MorphWeights>) -> Self {
        weights.map_or(Self::Unbent, |weights| Self::Morphed(weights.0.iter().map(|it| it.to_bits()).collect()))
    }
}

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
    /// The addresses of shapes that have a deformer.
    deformed_shapes: FxHashSet<usize>,
    /// By id, the entities that share a morphed mesh.
    sharers: FxHashMap<u32, (Entity, Users)>,
    /// Those that shared one until this frame.
    leavers: FxHashSet<Entity>,
}

impl Shapes {
    pub fn new() -> Self {
        let (pool, deformers, influences, deformed_shapes, sharers, leavers) = Default::default();
        Self { meshes: Meshes::new(), pool, deformers, influences, deformed_shapes, sharers, leavers }
    }

    /// Of the `edited` entities, those that share a morphed mesh and no longer have its weights. Once they are restyled,
    /// each has a slot of its own.
    pub fn find_leavers(&mut self, world: &World, edited: &IdSet) -> IdSet {
        self.leavers.clear();
        let mut ids = IdSet::default();
        if self.sharers.is_empty() {
            return ids;
        }
        let weights = world.view::<&MorphWeights>();
        for id in edited.iter() {
            let Some((entity, users)) = self.sharers.get(&id) else { continue };
            if *users != Users::with(weights.get(*entity)) {
                self.leavers.insert(*entity);
                self.sharers.remove(&id);
                ids.insert(id);
            }
        }
        ids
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
        let address = Arc::as_ptr(geometry).addr();
        let users = match (bent, skeleton) {
            (None, _) => Users::Unbent,
            (Some(_), Some(_)) => Users::Only(entity),
            (Some(_), None) => self.users_of_morphed(entity, address, weights),
        };
        let key = (address, users.clone());
        if self.pool.find(&key).is_none() && !is_drawable(geometry) {
            return None;
        }
        let (slot, _) = self.pool.acquire(key, || {
            let slot = match (bent, &users) {
                (None, _) => self.meshes.add(geometry.clone()),
                (Some(rest), Users::Only(_)) => {
                    let slot = self.meshes.add(Arc::new(Pose::blank(rest).into()));
                    let used_joints = rest.used_joints();
                    self.deformers.insert(slot, Deformer { entity, rest: geometry.clone(), used_joints, pose: None });
                    self.deformed_shapes.insert(address);
                    slot
                }
                (Some(rest), _) => self.meshes.add(Arc::new(morphed(entity, rest, weights).into())),
            };
            (slot, geometry.clone())
        });
        match users {
            Users::Morphed(_) => self.sharers.insert(entity.id(), (entity, users)),
            _ => self.sharers.remove(&entity.id()),
        };
        if let Some(deformer) = self.deformers.get(&slot) {
            let known = joints_of(skeleton, &deformer.used_joints).filter(|&joint| joint != Entity::DANGLING);
            self.influences.extend(known.chain([entity]).map(|entity| entity.id()));
        }
        Some(slot)
    }

    fn users_of_morphed(&self, entity: Entity, address: usize, weights: Option<&MorphWeights>) -> Users {
        let exists = |users: &Users| self.pool.find(&(address, users.clone())).is_some();
        let (own, shared) = (Users::Only(entity), Users::with(weights));
        let is_first = !self.deformed_shapes.contains(&address) && !exists(&shared);
        if is_first || exists(&own) || self.leavers.contains(&entity) { own } else { shared }
    }

    /// The shared slot of a shape that is on the GPU already. It adds no user.
    pub fn find(&self, geometry: &Arc<Geometry>) -> Option<u32> {
        self.pool.find(&(Arc::as_ptr(geometry).addr(), Users::Unbent)).map(|(slot, _)| slot)
    }

    pub fn add_users(&mut self, slot: u32, count: i32) {
        self.pool.add_users(slot, count);
    }

    /// Frees the meshes that nobody uses.
    pub fn sweep(&mut self) {
        while let Some((slot, _)) = self.pool.take_unused() {
            self.meshes.remove(slot);
            if let Some(deformer) = self.deformers.remove(&slot) {
                self.deformed_shapes.remove(&Arc::as_ptr(&deformer.rest).addr());
            }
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

fn morphed(entity: Entity, rest: &TriangleMesh, weights: Option<&MorphWeights>) -> TriangleMesh {
    let mut posed = Pose::blank(rest);
    Pose::new(entity, &[], None, weights, |_| Affine3A::IDENTITY).apply(rest, &mut posed);
    posed
}

/// The entities that are these joints of a skeleton.
fn joints_of(skeleton: Option<&Skeleton>, numbers: &[u16]) -> impl Iterator<Item = Entity> {
    numbers.iter().filter_map(move |&number| skeleton?.joints.get(usize::from(number)).copied())
}
