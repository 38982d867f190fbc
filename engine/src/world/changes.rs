//! Notes what may have changed, for each reader that asks.

use std::any::TypeId;
use std::sync::{Arc, Weak};

use hecs::{Component, Entity, Fetch, Query};

use super::{IdSet, World};

/// Tells its owner which entities changed since it last asked.
///
/// An entity counts when it is spawned or despawned, gains or loses any component, or has a watched component
/// borrowed mutably. Entities that do not count cost nothing.
#[derive(Debug, Default)]
pub struct Watcher {
    types: Vec<TypeId>,
    /// Its address names this watcher's log in the world, and the log ends when it is dropped.
    token: Arc<()>,
    changed: IdSet,
    /// The most ids that a watched world has had.
    id_count: u32,
}

impl Watcher {
    /// Also watches components of type `T`.
    #[must_use]
    pub fn of<T: Component>(mut self) -> Self {
        self.types.push(TypeId::of::<T>());
        self.token = Arc::default();
        self
    }

    /// The ids of the entities that changed since the last call. The first call, and any call with another world
    /// than the last one, gives every id. [`World::entity`] turns an id into its entity.
    pub fn changes(&mut self, world: &mut World) -> &IdSet {
        self.changed.clear();
        self.id_count = self.id_count.max(world.id_count());
        let Logs { logs, restructured } = &mut world.logs;
        logs.retain(|log| log.reader.strong_count() > 0);
        logs.iter_mut().for_each(|log| log.entities.insert_all(restructured));
        restructured.clear();
        if let Some(log) = logs.iter_mut().find(|log| log.reader.as_ptr() == Arc::as_ptr(&self.token)) {
            std::mem::swap(&mut self.changed, &mut log.entities);
            if !log.archetypes.is_empty() {
                let archetypes = (0..).zip(world.entities.archetypes());
                for (_, archetype) in archetypes.filter(|(index, _)| log.archetypes.contains(*index)) {
                    self.changed.extend(archetype.ids().iter().copied());
                }
                log.archetypes.clear();
            }
        } else {
            self.token = Arc::default();
            logs.push(Log { reader: Arc::downgrade(&self.token), types: self.types.clone(), ..Log::default() });
            self.changed.insert_range(0..self.id_count);
        }
        &self.changed
    }
}

/// What one [`Watcher`] has yet to hear.
#[derive(Default)]
struct Log {
    reader: Weak<()>,
    types: Vec<TypeId>,
    entities: IdSet,
    /// Archetypes with a watched column that was borrowed whole. An entity that leaves one is noted by itself.
    archetypes: IdSet,
}

/// The logs of all of a world's watchers.
#[derive(Default)]
pub(super) struct Logs {
    logs: Vec<Log>,
    /// What every log has yet to be told.
    restructured: IdSet,
}

impl Logs {
    /// Notes that an entity came, went, or gained or lost a component.
    pub fn note_structure(&mut self, entity: Entity) {
        self.restructured.insert(entity.id());
    }

    /// Notes that the same may have happened to any of the first `id_count` ids.
    pub fn note_all_structure(&mut self, id_count: u32) {
        self.restructured.insert_range(0..id_count);
    }

    /// Notes that `Q` was run on one entity.
    pub fn note_entity<Q: Query>(&mut self, entity: Entity) {
        for_each_written::<Q>(|written| self.watching(written).for_each(|log| log.entities.insert(entity.id())));
    }

    /// Notes that `Q` was run on each of these entities.
    pub fn note_entities<Q: Query>(&mut self, ids: &IdSet) {
        for_each_written::<Q>(|written| self.watching(written).for_each(|log| log.entities.insert_all(ids)));
    }

    /// Notes that `Q` was run on the whole world.
    pub fn note_columns<Q: Query>(&mut self, world: &hecs::World) {
        for_each_written::<Q>(|written| {
            for log in self.watching(written) {
                let archetypes = (0..).zip(world.archetypes());
                let touched = archetypes.filter(|(_, each)| each.has_dynamic(written) && each.satisfies::<Q>());
                log.archetypes.extend(touched.map(|(index, _)| index));
            }
        });
    }

    fn watching(&mut self, component: TypeId) -> impl Iterator<Item = &mut Log> {
        self.logs.iter_mut().filter(move |log| log.types.contains(&component))
    }
}

fn for_each_written<Q: Query>(mut visit: impl FnMut(TypeId)) {
    Q::Fetch::for_each_borrow(|component, unique| {
        if unique {
            visit(component);
        }
    });
}
