//! How the world differs from its scene: the fields that have been edited.

use std::collections::BTreeMap;

use hecs::Entity;
use lucerna_engine::World;
use serde::{Deserialize, Serialize};

use super::directory::{Directory, EntityKey, label};
use super::fields::Values;
use super::inspector::Inspector;
use super::stock::{CAMERA, TRANSFORM};

/// The edited fields of one entity, as a saved file holds them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct EntityEdit {
    pub entity: EntityKey,
    /// By their inspectors' titles.
    #[serde(flatten)]
    pub components: BTreeMap<String, Values>,
}

/// One component's fields before and after an edit.
#[derive(Clone)]
pub(crate) struct Change {
    pub entity: Entity,
    pub inspector: Inspector,
    pub before: Values,
    pub after: Values,
}

impl Change {
    /// Runs `edit`, and returns what it did to the fields that `inspector` lists.
    pub fn watch(
        world: &mut World,
        entity: Entity,
        inspector: &Inspector,
        edit: impl FnOnce(&mut World),
    ) -> Option<Self> {
        let mut before = inspector.read(world, entity);
        edit(world);
        let mut after = inspector.read(world, entity);
        // As text, so that NaN equals itself.
        after.retain(|name, new| before.get(name).is_some_and(|old| old != new && old.to_string() != new.to_string()));
        before.retain(|name, _| after.contains_key(name));
        (!after.is_empty()).then(|| Self { entity, inspector: inspector.clone(), before, after })
    }

    pub fn reversed(self) -> Self {
        Self { before: self.after, after: self.before, ..self }
    }
}

/// The fields that differ from the scene's, by entity and by inspector's title.
pub(crate) type Differences = BTreeMap<Entity, BTreeMap<String, Values>>;

#[derive(Default)]
pub(crate) struct WorldEdits {
    directory: Directory,
    /// The scene's own value of each field that has ever been edited.
    originals: Differences,
    differences: Differences,
    /// Those of a saved file that fit nothing in the scene. They are kept for the day when they fit again.
    strays: Vec<EntityEdit>,
}

impl WorldEdits {
    /// None yet, of a world as its scene made it.
    pub fn new(world: &World) -> Self {
        Self { directory: Directory::of(world), ..Self::default() }
    }

    pub fn differences(&self) -> &Differences {
        &self.differences
    }

    /// Notes a change that has been made to the world.
    pub fn note(&mut self, Change { entity, inspector, before, after }: &Change) {
        let originals = self.originals.entry(*entity).or_default().entry(inspector.title.clone()).or_default();
        let components = self.differences.entry(*entity).or_default();
        let differences = components.entry(inspector.title.clone()).or_default();
        for (name, value) in after {
            if originals.entry(name).or_insert_with(|| before[name].clone()) == value {
                differences.remove(name);
            } else {
                differences.insert(name.clone(), value.clone());
            }
        }
        components.retain(|_, differences| !differences.is_empty());
        self.differences.retain(|_, components| !components.is_empty());
    }

    /// Makes a saved edit. Returns what of it no longer fits the scene, or fails with what is wrong with a value.
    pub fn apply(
        &mut self,
        world: &mut World,
        inspectors: &[Inspector],
        edit: &EntityEdit,
    ) -> Result<Vec<String>, String> {
        let entity = match self.directory.find(world, &edit.entity) {
            Ok(entity) => entity,
            Err(reason) => {
                self.strays.push(edit.clone());
                return Ok(vec![format!("{reason}, so its edits are left out")]);
            }
        };
        let (mut reports, mut stray) = (Vec::new(), BTreeMap::new());
        for (title, values) in &edit.components {
            let mut unknown = values.clone();
            if let Some(inspector) = inspectors.iter().find(|inspector| inspector.title == *title) {
                let before = inspector.read(world, entity);
                unknown = inspector.write_checked(world, entity, values)?;
                let mut after = values.clone();
                after.retain(|name, _| before.contains_key(name));
                self.note(&Change { entity, inspector: inspector.clone(), before, after });
            }
            if !unknown.is_empty() {
                let names = Vec::from_iter(unknown.keys().map(|name| format!("`{name}`"))).join(", ");
                reports.push(format!("{} has no {title} with {names}, so that edit is left out", edit.entity));
                stray.insert(title.clone(), unknown);
            }
        }
        if !stray.is_empty() {
            self.strays.push(EntityEdit { entity: edit.entity.clone(), components: stray });
        }
        Ok(reports)
    }

    /// Makes the edits again, after an animation or a system may have overwritten some.
    pub fn restore(&self, world: &mut World, inspectors: &[Inspector]) {
        for (&entity, components) in &self.differences {
            for inspector in inspectors {
                components.get(&inspector.title).inspect(|values| inspector.write(world, entity, values));
            }
        }
    }

    /// The edits as a file holds them, and the labels of the edited entities that the scene does not hold. The
    /// place and the optics of `saved_camera` are left out, since a file holds those whole.
    pub fn for_saving(&mut self, world: &World, saved_camera: Option<Entity>) -> (Vec<EntityEdit>, Vec<String>) {
        let (mut edits, mut unsaved) = (self.strays.clone(), Vec::new());
        for (&entity, components) in &self.differences {
            let mut components = components.clone();
            if Some(entity) == saved_camera {
                components.retain(|title, _| ![TRANSFORM, CAMERA].contains(&&**title));
            }
            match self.directory.key_of(world, entity) {
                _ if components.is_empty() => {}
                Some(key) => edits.push(EntityEdit { entity: key, components }),
                None => unsaved.push(label(world, entity)),
            }
        }
        (edits, unsaved)
    }
}
