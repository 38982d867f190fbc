//! Undo and redo.

use lucerna_engine::World;

use super::edits::{Change, Edits};

#[derive(Default)]
pub(crate) struct History {
    done: Vec<Change>,
    undone: Vec<Change>,
    /// Whether the drag or the typing that made the last change is still going on.
    is_open: bool,
}

impl History {
    /// Notes a change that has been made to the world. Those of one gesture become one step.
    pub fn record(&mut self, edits: &mut Edits, change: Change) {
        edits.note(&change);
        self.undone.clear();
        let is_same =
            |last: &&mut Change| (last.entity, &last.inspector.title) == (change.entity, &change.inspector.title);
        match self.done.last_mut().filter(is_same).filter(|_| self.is_open) {
            Some(last) => {
                for (name, value) in change.before {
                    last.before.entry(name).or_insert(value);
                }
                last.after.extend(change.after);
            }
            None => self.done.push(change),
        }
        self.is_open = true;
    }

    pub fn end_gesture(&mut self) {
        self.is_open = false;
    }

    pub fn can_undo(&self) -> bool {
        !self.done.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.undone.is_empty()
    }

    /// Returns what it did, if there was anything.
    pub fn undo(&mut self, world: &mut World, edits: &mut Edits) -> Option<&Change> {
        self.end_gesture();
        take_back(&mut self.done, &mut self.undone, world, edits)
    }

    /// Returns what it did, if there was anything.
    pub fn redo(&mut self, world: &mut World, edits: &mut Edits) -> Option<&Change> {
        self.end_gesture();
        take_back(&mut self.undone, &mut self.done, world, edits)
    }
}

/// Reverses the last change of `from`. That is itself a change, which goes to `to`.
fn take_back<'a>(
    from: &mut Vec<Change>,
    to: &'a mut Vec<Change>,
    world: &mut World,
    edits: &mut Edits,
) -> Option<&'a Change> {
    let change = from.pop()?.reversed();
    change.inspector.write(world, change.entity, &change.after);
    edits.note(&change);
    to.push(change);
    to.last()
}
