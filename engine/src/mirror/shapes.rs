//! Gives each entity a mesh slot: a shared one, or its own if a skeleton, morph weights or a pass bend it.
//!
//! Entities that have only morph weights, and equal ones, share a slot too, until their weights change. The first user
//! of each shape has its own from the start, so a lone animated mesh is never packed twice.

use std::sync::Arc;

use hecs::Entity;
use lucerna_content::Geometry;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::hierarchy::Placements;
use super::meshes::{Meshes, is_drawable};
use super::posing::Deformation;
use super::rigs::{Rig, Rigs};
use crate::layout::MeshInfo;
use crate::pool::Pool;
use crate::world::pose::Pose;
use crate::{IdSet, MorphWeights, Skeleton, VertexPass, World};

/// The fewest meshes whose poses are worth a task of their own.
const POSES_PER_TASK: usize = 32;

/// The components that can bend a mesh.
pub(super) type BendQuery = (Option<&'static Skeleton>, Option<&'static MorphWeights>, Option<&'static VertexPass>);
type Bends<'a> = <BendQuery as hecs::Query>::Item<'a>;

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

/// An entity that bends a mesh.
struct Deformer {
    entity: Entity,
    rig: Arc<Rig>,
    /// Whether others use the mesh too, so that its first pose is its last.
    is_shared: bool,
}

/// The meshes that entities use.
pub(super) struct Shapes {
    pub meshes: Meshes,
    pub rigs: Rigs,
    pool: Pool<Key, Arc<Geometry>>,
    /// By mesh slot.
    deformers: FxHashMap<u32, Deformer>,
    /// Each deformer's entity and joints, and maybe some that no longer are.
    influences: IdSet,
    /// The addresses of shapes that have a deformer that is not shared.
    deformed_shapes: FxHashSet<usize>,
    /// By id, the entities that share a morphed mesh.
    sharers: FxHashMap<u32, (Entity, Users)>,
    /// Those that shared one until this frame.
    leavers: FxHashSet<Entity>,
    /// Whether a deformer has yet to get its first pose.
    has_unposed: bool,
}

impl Shapes {
    pub fn new() -> Self {
        let (pool, deformers, influences, deformed_shapes, sharers, leavers) = Default::default();
        Self {
            meshes: Meshes::new(),
            rigs: Rigs::new(),
            has_unposed: false,
            pool,
            deformers,
            influences,
            deformed_shapes,
            sharers,
            leavers,
        }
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
    pub fn acquire(&mut self, entity: Entity, geometry: &Arc<Geometry>, bends: Bends<'_>) -> Option<u32> {
        let (skeleton, weights, pass) = bends;
        let bent = match &**geometry {
            Geometry::Triangles(mesh) if pass.is_some() || Pose::applies(mesh, skeleton, weights) => Some(mesh),
            _ => None,
        };
        let address = Arc::as_ptr(geometry).addr();
        let users = match bent {
            None => Users::Unbent,
            Some(_) if skeleton.is_some() || pass.is_some() => Users::Only(entity),
            Some(_) => self.users_of_morphed(entity, address, weights),
        };
        let key = (address, users.clone());
        if self.pool.find(&key).is_none() && !is_drawable(geometry) {
            return None;
        }
        let (slot, _) = self.pool.acquire(key, || {
            let slot = self.meshes.add(geometry.clone());
            if let Some(rest) = bent {
                let (rig, is_shared) = (self.rigs.acquire(geometry, rest), users != Users::Only(entity));
                self.deformers.insert(slot, Deformer { entity, rig, is_shared });
                self.deformed_shapes.extend((!is_shared).then_some(address));
                self.has_unposed = true;
            }
            (slot, geometry.clone())
        });
        match users {
            Users::Morphed(_) => self.sharers.insert(entity.id(), (entity, users)),
            _ => self.sharers.remove(&entity.id()),
        };
        if let Some(deformer) = self.deformers.get(&slot) {
            let known = joints_of(skeleton, &deformer.rig.used_joints).filter(|&joint| joint != Entity::DANGLING);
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
                if !deformer.is_shared {
                    self.deformed_shapes.remove(&Arc::as_ptr(&deformer.rig.geometry).addr());
                }
                self.rigs.release(&deformer.rig);
            }
        }
        if self.deformers.is_empty() {
            self.influences.clear();
        }
    }

    pub fn has_deformers(&self) -> bool {
        !self.deformers.is_empty()
    }

    /// The new pose of each mesh whose joints moved, or whose entity is among `edited`.
    pub fn deform(&mut self, placements: &Placements<'_>, edited: &IdSet) -> Vec<Deformation> {
        let concerns = |ids: &IdSet| ids.intersection(&self.influences).next().is_some();
        if !std::mem::take(&mut self.has_unposed) && !concerns(placements.moved) && !concerns(edited) {
            return Vec::new();
        }
        let components = placements.world.view::<BendQuery>();
        let moved = |entity: Entity| placements.moved.contains(entity.id());
        let deformation = |(&slot, &Deformer { entity, ref rig, is_shared }): (&u32, &Deformer)| {
            let (skeleton, weights, pass) = components.get(entity)?;
            let mesh = self.meshes.entries[slot as usize].as_ref()?;
            let is_edited = !is_shared && edited.contains(entity.id());
            let is_bent =
                !is_shared && skeleton.is_some() && (moved(entity) || joints_of(skeleton, &rig.used_joints).any(moved));
            if mesh.pose.is_some() && !is_edited && !is_bent {
                return None;
            }
            let pose = Pose::new(entity, &rig.used_joints, skeleton, weights, |joint| placements.of(joint));
            let pass_may_differ = is_edited && (pass.is_some() || mesh.pose_error.is_infinite());
            if mesh.pose.as_deref() == Some(&pose) && !pass_may_differ {
                return None;
            }
            let (bounds, error) = rig.bounds.of(&pose);
            let reach = pass.and_then(VertexPass::reach).unwrap_or(0.0);
            let info = MeshInfo { bounds_min: bounds.min - reach, bounds_max: bounds.max + reach, ..mesh.info };
            let pose_error = if pass.is_some() { f32::INFINITY } else { error };
            let (rig, pose, pass) = (rig.clone(), Arc::new(pose), pass.cloned());
            Some(Deformation { slot, entity, info, rig, pose, pose_error, pass })
        };
        let deformers = Vec::from_iter(&self.deformers).into_par_iter().with_min_len(POSES_PER_TASK);
        let mut deformations: Vec<_> = deformers.filter_map(deformation).collect();
        deformations.sort_unstable_by_key(|deformation| deformation.slot);
        deformations.iter().for_each(|deformation| self.meshes.set_pose(deformation));
        deformations
    }
}

/// The entities that are these joints of a skeleton.
fn joints_of(skeleton: Option<&Skeleton>, numbers: &[u16]) -> impl Iterator<Item = Entity> {
    numbers.iter().filter_map(move |&number| skeleton?.joints.get(usize::from(number)).copied())
}
