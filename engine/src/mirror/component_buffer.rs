//! Mirrors a user's own component on the GPU.

use hecs::Component;
use lucerna_framegraph::{Bindings, GpuType, Graph};

use super::PackedBuffer;
use crate::{Watcher, World};

/// A [`ComponentBuffer`] of any types.
pub(super) trait AnyComponentBuffer {
    /// Catches up with the world, and returns whether any element changed.
    fn pack(&mut self, world: &mut World) -> bool;

    /// Uploads the changes, and adds the buffer to `bindings`.
    fn upload(&mut self, graph: &mut Graph, bindings: Bindings) -> Bindings;
}

/// Each entity's `C` as a `T`, at the index of its id.
pub(super) struct ComponentBuffer<C, T> {
    name: String,
    watcher: Watcher,
    buffer: PackedBuffer<T>,
    pack: fn(&C) -> T,
}

impl<C: Component, T: GpuType + Send + Sync> ComponentBuffer<C, T> {
    pub fn new(name: &str, pack: fn(&C) -> T) -> Self {
        Self { name: name.into(), watcher: Watcher::default().of::<C>(), buffer: PackedBuffer::new(name), pack }
    }
}

impl<C: Component, T: GpuType + Send + Sync> AnyComponentBuffer for ComponentBuffer<C, T> {
    fn pack(&mut self, world: &mut World) -> bool {
        let changed = self.watcher.changes(world);
        let (components, pack) = (world.view::<&C>(), self.pack);
        self.buffer.grow_to(world.id_count());
        self.buffer.par_edit(changed, |id, element| {
            *element = world.entity(id).and_then(|entity| components.get(entity)).map_or(T::zeroed(), pack);
        });
        !self.buffer.changed().is_empty()
    }

    fn upload(&mut self, graph: &mut Graph, bindings: Bindings) -> Bindings {
        bindings.read(&self.name, &self.buffer.upload(graph))
    }
}
