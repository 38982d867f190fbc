//! The entities of a scene, and the only way to change them.

mod animation;
mod changes;
mod components;
mod deferred;
mod driving;
mod id_set;
mod import;
mod pick;
pub(crate) mod pose;
mod spatial;
mod vertex_pass;

use std::num::NonZeroU32;
use std::sync::{Arc, Mutex};

use hecs::{
    Bundle, Component, ComponentError, DynamicBundle, Entity, NoSuchEntity, Query, QueryBorrow, QueryMut,
    QueryOneError, QueryShared, Ref, ViewBorrow,
};
use lucerna_content::{Camera, Sides};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub use changes::Watcher;
pub use components::*;
pub use deferred::CommandBuffer;
pub use id_set::IdSet;
pub(crate) use id_set::{BLOCK_SIZE, BLOCKS_PER_TASK, Block, least_tasks_per_thread};
pub use pick::Pick;
pub use vertex_pass::{DeformedMesh, VertexPass, VertexWriter};

/// How many entities one task of [`World::par_for_each`] takes.
const BATCH_SIZE: u32 = 4096;
/// How many entities to [`World::prefetch`] at a time.
const PREFETCH_SIZE: usize = 256;

/// A [`hecs::World`] that notes each mutable borrow, so that no change can be missed and nobody marks one by hand.
///
/// Shared access gives shared borrows only. Everything else takes `&mut self`.
#[derive(Default)]
pub struct World {
    entities: hecs::World,
    /// The generation of the living entity that has each id.
    generations: Vec<Option<NonZeroU32>>,
    /// The entities that are reserved, and not yet alive.
    reserved: Mutex<Vec<Entity>>,
    logs: changes::Logs,
    player: animation::Player,
    camera: Option<Entity>,
}

impl World {
    /// A world with no entities.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes an entity with these components.
    pub fn spawn(&mut self, components: impl DynamicBundle) -> Entity {
        self.flush();
        let entity = self.entities.spawn(components);
        self.note_spawn(entity);
        entity
    }

    /// Makes many entities with the same types of component, faster than one by one.
    pub fn spawn_batch<B: Bundle + 'static>(&mut self, bundles: impl IntoIterator<Item = B>) -> Vec<Entity> {
        self.flush();
        let spawned: Vec<_> = self.entities.spawn_batch(bundles).collect();
        spawned.iter().for_each(|&entity| self.note_spawn(entity));
        spawned
    }

    fn note_spawn(&mut self, entity: Entity) {
        let id = entity.id() as usize;
        self.generations.resize(self.generations.len().max(id + 1), None);
        self.generations[id] = NonZeroU32::new(generation_of(entity));
        self.logs.note_structure(entity);
    }

    /// Destroys one entity. Its children stay, and their transforms become relative to the world.
    pub fn despawn(&mut self, entity: Entity) -> Result<(), NoSuchEntity> {
        self.flush();
        self.entities.despawn(entity)?;
        self.generations[entity.id() as usize] = None;
        self.logs.note_structure(entity);
        Ok(())
    }

    /// Destroys many entities, faster than one by one. Those that are dead already are skipped.
    pub fn despawn_batch(&mut self, entities: &[Entity]) {
        for group in entities.chunks(PREFETCH_SIZE) {
            self.prefetch(group);
            group.iter().for_each(|&entity| _ = self.despawn(entity));
        }
    }

    /// Brings the usual components of these entities into the cache. Scattered entities otherwise cost one miss after
    /// another, where this loop lets the processor wait for many at once.
    fn prefetch(&self, entities: &[Entity]) {
        let usual = self.view::<(Entity, Option<&Transform>, Option<&Mesh>, Option<&Material>, Option<&Sides>)>();
        for (entity, transform, mesh, material, sides) in entities.iter().filter_map(|&entity| usual.get(entity)) {
            let addresses = (mesh.map(|mesh| Arc::as_ptr(&mesh.0)), material.map(|material| Arc::as_ptr(&material.0)));
            std::hint::black_box((entity, self.contains(entity), transform.copied(), addresses, sides.copied()));
        }
    }

    /// Destroys these entities and all their descendants. Each call reads every [`Parent`], so pass many at once.
    pub fn despawn_trees(&mut self, roots: impl IntoIterator<Item = Entity>) {
        let mut children = FxHashMap::<Entity, Vec<Entity>>::default();
        for (child, parent) in self.entities.query_mut::<(Entity, &Parent)>() {
            children.entry(parent.0).or_default().push(child);
        }
        let mut doomed = Vec::from_iter(roots);
        while let Some(entity) = doomed.pop() {
            if self.despawn(entity).is_ok() {
                doomed.extend(children.remove(&entity).unwrap_or_default());
            }
        }
    }

    /// Adds components to an entity, or replaces them.
    pub fn insert(&mut self, entity: Entity, components: impl DynamicBundle) -> Result<(), NoSuchEntity> {
        self.flush();
        self.entities.insert(entity, components).inspect(|()| self.logs.note_structure(entity))
    }

    /// Adds one component to an entity, or replaces it.
    pub fn insert_one(&mut self, entity: Entity, component: impl Component) -> Result<(), NoSuchEntity> {
        self.insert(entity, (component,))
    }

    /// Takes components from an entity.
    pub fn remove<B: Bundle + 'static>(&mut self, entity: Entity) -> Result<B, ComponentError> {
        self.flush();
        self.entities.remove(entity).inspect(|_| self.logs.note_structure(entity))
    }

    /// Takes one component from an entity.
    pub fn remove_one<T: Component>(&mut self, entity: Entity) -> Result<T, ComponentError> {
        self.remove::<(T,)>(entity).map(|(component,)| component)
    }

    /// Reads one component.
    pub fn get<T: Component>(&self, entity: Entity) -> Result<Ref<'_, T>, ComponentError> {
        self.entities.get::<&T>(entity)
    }

    /// Borrows one component to change it. The next frame looks at this entity alone.
    pub fn get_mut<T: Component>(&mut self, entity: Entity) -> Result<&mut T, QueryOneError> {
        self.query_one_mut::<&mut T>(entity)
    }

    /// Borrows several components of one entity.
    pub fn query_one_mut<Q: Query>(&mut self, entity: Entity) -> Result<Q::Item<'_>, QueryOneError> {
        self.entities.query_one_mut::<Q>(entity).inspect(|_| self.logs.note_entity::<Q>(entity))
    }

    /// Reads the entities that match `Q`.
    pub fn query<Q: Query + QueryShared>(&self) -> QueryBorrow<'_, Q> {
        self.entities.query()
    }

    /// Reads the entities that match `Q` in any order, and from any thread.
    pub fn view<Q: Query + QueryShared>(&self) -> ViewBorrow<'_, Q> {
        self.entities.view()
    }

    /// Borrows the entities that match `Q` to change them. The next frame looks at each of them, and uploads those
    /// that differ, so put filters such as [`hecs::With`] into `Q` itself.
    pub fn query_mut<Q: Query>(&mut self) -> QueryMut<'_, Q> {
        self.logs.note_columns::<Q>(&self.entities);
        self.entities.query_mut()
    }

    /// Runs a system on the entities that match `Q`, on all cores.
    pub fn par_for_each<Q: Query>(&mut self, system: impl Fn(Q::Item<'_>) + Sync)
    where
        for<'a> Q::Item<'a>: Send,
    {
        let batches: Vec<_> = self.query_mut::<Q>().into_iter_batched(BATCH_SIZE).collect();
        batches.into_par_iter().for_each(|batch| batch.for_each(&system));
    }

    /// Whether the entity is alive.
    pub fn contains(&self, entity: Entity) -> bool {
        self.entity(entity.id()) == Some(entity)
    }

    /// The living entity with this [`Entity::id`]. An entity's id is also its index among the GPU's instances.
    #[inline]
    pub fn entity(&self, id: u32) -> Option<Entity> {
        let generation = (*self.generations.get(id as usize)?)?;
        Entity::from_bits(u64::from(generation.get()) << u32::BITS | u64::from(id))
    }

    /// How many entities are alive.
    pub fn len(&self) -> u32 {
        self.entities.len()
    }

    /// Whether no entity is alive.
    pub fn is_empty(&self) -> bool {
        self.entities.is_empty()
    }

    /// One more than the highest id that an entity has had.
    pub fn id_count(&self) -> u32 {
        self.generations.len() as u32
    }

    /// The entity whose [`Camera`] sees the world: the chosen one, or else the camera with the lowest id.
    pub fn camera(&self) -> Option<Entity> {
        let chosen = self.camera.filter(|&entity| self.entities.satisfies::<&Camera>(entity));
        chosen.or_else(|| self.query::<hecs::With<Entity, &Camera>>().iter().min_by_key(|entity| entity.id()))
    }

    /// Chooses the entity whose [`Camera`] sees the world.
    pub fn set_camera(&mut self, entity: Entity) {
        self.camera = Some(entity);
    }
}

/// Tells apart the entities that have one id in turn.
pub(crate) fn generation_of(entity: Entity) -> u32 {
    (entity.to_bits().get() >> u32::BITS) as u32
}
