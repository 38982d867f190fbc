//! Undo and redo.

use lucerna_engine::World;

use super::edits::{Change, WorldEdits};

#[derive(Default)]
pub(crate) struct UndoHistory {
    done: Vec<Change>,
    undone: Vec<Change>,
    /// Whether the drag or the typing that made the last change is still going on.
    is_open: bool,
}

impl UndoHistory {
    /// Notes a change that has been made to the world. Those of one gesture become one step.
    pub fn record(&mut self, edits: &mut WorldEdits, change: Change) {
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
    pub fn undo(&mut self, world: &mut World, edits: &mut WorldEdits) -> Option<&Change> {
        self.end_gesture();
        take_back(&mut self.done, &mut self.undone, world, edits)
    }

    /// Returns what it did, if there was anything.
    pub fn redo(&mut self, world: &mut World, edits: &mut WorldEdits) -> Option<&Change> {
        self.end_gesture();
        take_back(&mut self.undone, &mut self.done, world, edits)
    }
}

/// Reverses the last change of `from`. That is itself a change, which goes to `to`.
fn take_back<'a>(
    from: &mut Vec<Change>,
    to: &'a mut Vec<Change>,
    world: &mut World,
    edits: &mut WorldEdits,
) -> Option<&'a Change> {
    let change = from.pop()?.reversed();
    change.inspector.write(world, change.entity, &change.after);
    edits.note(&change);
    to.push(change);
    to.last()
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use glam::{UVec2, Vec3};
    use lucerna_content::{self as content, Bitmap, Channel, ImageTexture, MaterialKind, TextureNode, Wrap};
    use lucerna_engine::Material;

    use super::*;
    use crate::editing::stock::inspectors;

    #[test]
    fn a_gesture_is_one_step_and_a_tint_of_zero_keeps_its_texture() {
        let image = Arc::new(Bitmap::from_fn("grey", UVec2::ONE, |_| Vec3::splat(0.5)));
        let (channel, wrap) = (Channel::Rgb, [Wrap::Repeat; 2]);
        let texture =
            TextureNode::Image(ImageTexture { image, channel, mapping: <_>::default(), wrap, nearest: false });
        let mut world = World::new();
        let entity =
            world.spawn((Material::new(content::Material::new(MaterialKind::Unlit { color: texture.into() })),));
        let (mut history, mut edits, inspector) = (UndoHistory::default(), WorldEdits::new(&world), &inspectors()[1]);
        let mean = |world: &World| world.get::<Material>(entity).unwrap().0.textures()[0].average();

        for (tint, ends_gesture) in [("[1, 0.5, 1]", false), ("[0, 0, 0]", true), ("[2, 0, 0]", true)] {
            let values = format!("'colour tint' = {tint}").parse().unwrap();
            let change = Change::watch(&mut world, entity, inspector, |world| inspector.write(world, entity, &values));
            history.record(&mut edits, change.unwrap());
            if ends_gesture {
                history.end_gesture();
            }
        }
        assert_eq!(mean(&world), Vec3::X);
        history.undo(&mut world, &mut edits);
        assert_eq!(mean(&world), Vec3::ZERO);
        history.undo(&mut world, &mut edits);
        assert!(mean(&world) == Vec3::splat(0.5) && edits.differences().is_empty() && !history.can_undo());
        history.redo(&mut world, &mut edits);
        assert!(mean(&world) == Vec3::ZERO && edits.differences().len() == 1);
    }
}
