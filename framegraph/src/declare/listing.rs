//! What a graph holds so far, for tools that let a user look into it.

use rustc_hash::FxHashSet;

use super::resource::Storage;
use crate::{Buffer, Graph, Layout};

impl Graph {
    /// The full name of each buffer so far that has contents to read. Acceleration structures are left out.
    pub fn buffer_names(&self) -> impl Iterator<Item = &str> {
        let writes = self.passes.iter().flat_map(|pass| &pass.uses).filter(|used| used.effect.writes());
        let written: FxHashSet<u32> = writes.map(|used| used.handle.resource).collect();
        let readable = self.resources.iter().filter(move |declared| match &declared.storage {
            Storage::TransientBuffer(_) => written.contains(&declared.latest.resource),
            Storage::Buffer(buffer) => buffer.0.structure.is_none(),
            _ => false,
        });
        readable.map(|declared| &*declared.name)
    }
}

impl Buffer {
    /// How each element lies in memory, if the buffer has an element type.
    pub fn element(&self) -> Option<&'static Layout> {
        self.handle.element
    }
}
