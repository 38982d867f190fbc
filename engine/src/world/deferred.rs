//! Changes that are recorded while the world is borrowed, and made later.

use std::sync::PoisonError;

use hecs::{Bundle, Component, DynamicBundle, Entity};

use super::World;

type DeferredChange = Box<dyn FnOnce(&mut World) + Send + Sync>;

/// A [`hecs::CommandBuffer`] for a [`World`], with the same methods. The next frame looks only at the entities that it
/// touches.
#[derive(Default)]
pub struct CommandBuffer {
    changes: Vec<DeferredChange>,
}

impl CommandBuffer {
    /// An empty buffer.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes an entity with these components. To know the entity now, use [`World::reserve_entity`] and
    /// [`insert`](Self::insert).
    pub fn spawn(&mut self, components: impl DynamicBundle + Send + Sync + 'static) {
        self.queue(move |world| _ = world.spawn(components));
    }

    /// Adds components to an entity, or replaces them, if it is alive by then.
    pub fn insert(&mut self, entity: Entity, components: impl DynamicBundle + Send + Sync + 'static) {
        self.queue(move |world| _ = world.insert(entity, components));
    }

    /// Adds one component to an entity, or replaces it, if it is alive by then.
    pub fn insert_one(&mut self, entity: Entity, component: impl Component) {
        self.insert(entity, (component,));
    }

    /// Drops components of an entity, if it has them all by then.
    pub fn remove<B: Bundle + 'static>(&mut self, entity: Entity) {
        self.queue(move |world| _ = world.remove::<B>(entity));
    }

    /// Drops one component of an entity, if it has it by then.
    pub fn remove_one<T: Component>(&mut self, entity: Entity) {
        self.remove::<(T,)>(entity);
    }

    /// Destroys an entity, if it is alive by then.
    pub fn despawn(&mut self, entity: Entity) {
        self.queue(move |world| _ = world.despawn(entity));
    }

    /// Makes any other change.
    pub fn queue(&mut self, change: impl FnOnce(&mut World) + Send + Sync + 'static) {
        self.changes.push(Box::new(change));
    }

    /// Makes the changes in the order in which they were recorded, and empties the buffer.
    pub fn run_on(&mut self, world: &mut World) {
        self.changes.drain(..).for_each(|change| change(world));
    }

    /// Forgets the changes.
    pub fn clear(&mut self) {
        self.changes.clear();
    }
}

impl World {
    /// An entity for a command buffer to fill, got through shared access. It comes alive, with no components, when any
    /// entity is next spawned or despawned, or gains or loses a component.
    pub fn reserve_entity(&self) -> Entity {
        let entity = self.entities.reserve_entity();
        self.reserved.lock().unwrap_or_else(PoisonError::into_inner).push(entity);
        entity
    }

    /// Runs a command buffer of `hecs` itself, such as one from another library, and empties it.
    ///
    /// Such a buffer does not tell what it changes, so the next frame looks at every entity. A [`CommandBuffer`] costs
    /// only what it changes.
    pub fn run_commands(&mut self, commands: &mut hecs::CommandBuffer) {
        commands.run_on(&mut self.entities);
        self.entities.flush();
        self.reserved = Default::default();
        self.generations.fill(None);
        let living: Vec<_> = self.entities.iter().map(|entity| entity.entity()).collect();
        living.into_iter().for_each(|entity| self.note_spawn(entity));
        self.logs.note_all_structure(self.id_count());
    }

    /// Brings the reserved entities to life, which `hecs` would otherwise do unnoticed.
    pub(super) fn flush(&mut self) {
        let reserved = self.reserved.get_mut().unwrap_or_else(PoisonError::into_inner);
        if !reserved.is_empty() {
            self.entities.flush();
            std::mem::take(reserved).into_iter().for_each(|entity| self.note_spawn(entity));
        }
    }
}
