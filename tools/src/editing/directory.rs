//! How people and saved files tell entities apart.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use glam::Vec3;
use hecs::Entity;
use lucerna_content::{Bounds, Camera, Emission, Geometry, Light};
use lucerna_engine::{Material, Mesh, Name, Transform, World};
use serde::{Deserialize, Serialize};

/// Two places are the same within this share of their size, so that a file may be exported again.
const TOLERANCE: f32 = 1e-5;

/// What sort of thing an entity is. Saved files hold these words.
pub(crate) fn kind_of(world: &World, entity: Entity) -> &'static str {
    match world.get::<Light>(entity).as_deref() {
        Ok(Light::Point { .. }) => "Point light",
        Ok(Light::Spot { .. }) => "Spot light",
        Ok(Light::Image { .. }) => "Image light",
        Ok(Light::Custom { .. }) => "Custom light",
        Ok(Light::Directional { .. }) => "Directional light",
        Ok(Light::Environment { .. }) => "Environment",
        _ if world.get::<Camera>(entity).is_ok() => "Camera",
        _ if world.get::<Emission>(entity).is_ok() => "Area light",
        _ if world.get::<Mesh>(entity).is_ok() => "Mesh",
        _ => "Entity",
    }
}

/// What the viewer calls an entity. Its material's name follows, since many files give all shapes the same name or none.
pub(crate) fn label(world: &World, entity: Entity) -> String {
    let unnamed = |_| format!("{} {}", kind_of(world, entity), entity.id());
    let name = world.get::<Name>(entity).map_or_else(unnamed, |name| name.0.clone());
    match world.get::<Material>(entity) {
        Ok(material) if !material.0.name.is_empty() && material.0.name != name => {
            format!("{name} ({})", material.0.name)
        }
        _ => name,
    }
}

/// Finds an entity again when its scene is next loaded, though others may have come or gone.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct EntityKey {
    name: Option<String>,
    /// With no name of its own: its kind, where the scene puts it in its parent, and the box around its mesh.
    kind: Option<String>,
    position: Option<[f32; 3]>,
    bounds: Option<[[f32; 3]; 2]>,
    /// If several fit the rest, how many of them come before it.
    copy: Option<usize>,
}

impl fmt::Display for EntityKey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.name, self.bounds, self.position) {
            (Some(name), None, None) => write!(formatter, "`{name}`")?,
            (_, Some([min, max]), _) => write!(formatter, "the mesh from {min:?} to {max:?}")?,
            (name, _, at) => {
                let kind = name.as_deref().or(self.kind.as_deref()).unwrap_or("entity").to_lowercase();
                write!(formatter, "the {kind} at {:?}", at.unwrap_or_default())?;
            }
        }
        self.copy.map_or(Ok(()), |copy| write!(formatter, " (copy {copy})"))
    }
}

/// The entities that a scene was opened with, each with the position that it had then.
#[derive(Default)]
pub(crate) struct Directory {
    entries: Vec<(Entity, Vec3)>,
    /// The meshes that have been measured. Each is held, so that its address is not used again.
    bounds: HashMap<*const Geometry, (Mesh, Bounds)>,
}

impl Directory {
    pub fn of(world: &World) -> Self {
        let transforms = world.view::<&Transform>();
        let position = |entity| transforms.get(entity).map_or(Vec3::ZERO, |transform| transform.translation.into());
        let entities = (0..world.id_count()).filter_map(|id| world.entity(id));
        Self { entries: entities.map(|entity| (entity, position(entity))).collect(), bounds: HashMap::new() }
    }

    /// `None` for an entity that has come or gone since.
    pub fn key_of(&mut self, world: &World, entity: Entity) -> Option<EntityKey> {
        let &(_, position) = self.entries.iter().find(|(known, _)| *known == entity && world.contains(entity))?;
        let mut key =
            EntityKey { name: world.get::<Name>(entity).ok().map(|name| name.0.clone()), ..EntityKey::default() };
        if key.name.is_none() || self.all_that_fit(world, &key).len() > 1 {
            key.kind = Some(kind_of(world, entity).into());
            key.position = Some(position.into());
            key.bounds = self.mesh_bounds(world, entity).map(|bounds| [bounds.min.into(), bounds.max.into()]);
        }
        let fitting = self.all_that_fit(world, &key);
        let copy = fitting.iter().position(|&other| other == entity)?;
        Some(EntityKey { copy: (fitting.len() > 1).then_some(copy), ..key })
    }

    /// The error says what became of the entity.
    pub fn find(&mut self, world: &World, key: &EntityKey) -> Result<Entity, String> {
        let fitting = self.all_that_fit(world, key);
        if key.copy.is_none() && fitting.len() > 1 {
            return Err(format!("{key} is now any of {} entities", fitting.len()));
        }
        fitting.get(key.copy.unwrap_or(0)).copied().ok_or_else(|| format!("the scene no longer has {key}"))
    }

    fn all_that_fit(&mut self, world: &World, key: &EntityKey) -> Vec<Entity> {
        let names = world.view::<&Name>();
        let mut found = Vec::new();
        for &(entity, position) in &self.entries {
            let is_in_place = key.position.is_none_or(|wanted| is_near(position, wanted.into(), position));
            if is_in_place && names.get(entity).map(|name| &name.0) == key.name.as_ref() {
                found.push(entity);
            }
        }
        found.retain(|&entity| key.kind.as_ref().is_none_or(|kind| kind == kind_of(world, entity)));
        if let Some([wanted_min, wanted_max]) = key.bounds {
            found.retain(|&entity| {
                self.mesh_bounds(world, entity).is_some_and(|bounds| {
                    is_near(bounds.min, wanted_min.into(), bounds.size())
                        && is_near(bounds.max, wanted_max.into(), bounds.size())
                })
            });
        }
        found
    }

    fn mesh_bounds(&mut self, world: &World, entity: Entity) -> Option<Bounds> {
        let mesh = world.get::<Mesh>(entity).ok()?;
        let (_, bounds) =
            self.bounds.entry(Arc::as_ptr(&mesh.0)).or_insert_with(|| (Mesh::clone(&mesh), mesh.0.bounds()));
        Some(*bounds).filter(|bounds| !bounds.is_empty())
    }
}

fn is_near(a: Vec3, b: Vec3, size: Vec3) -> bool {
    a.abs_diff_eq(b, TOLERANCE * size.abs().max_element())
}

#[cfg(test)]
mod tests {
    use lucerna_content::TriangleMesh;

    use super::*;

    /// A world of balls, each with a name and a radius.
    fn balls(list: &[(&str, f32)]) -> (World, Vec<Entity>) {
        let mut world = World::new();
        let ball = |&(name, radius): &(&str, f32)| (Name(name.into()), Mesh::new(TriangleMesh::sphere(radius)));
        let entities = world.spawn_batch(list.iter().map(ball));
        (world, entities)
    }

    #[test]
    fn an_entity_is_found_again_among_others_of_its_name_or_not_at_all() {
        let (old, entities) = balls(&[("sphere", 1.0), ("sphere", 2.0), ("sphere", 2.0), ("moon", 3.0), ("sun", 4.0)]);
        let keys = entities.iter().map(|&entity| Directory::of(&old).key_of(&old, entity).unwrap());
        let (new, _) =
            balls(&[("sphere", 5.0), ("moon", 9.0), ("sphere", 2.0), ("sphere", 2.0), ("sun", 4.0), ("sun", 4.0)]);
        let found = Vec::from_iter(keys.map(|key| Directory::of(&new).find(&new, &key).map(|entity| entity.id())));
        assert_eq!(found[1..4], [Ok(2), Ok(3), Ok(1)]);
        assert!(found[0].as_ref().unwrap_err().contains("no longer has the mesh from"));
        assert_eq!(found[4], Err("`sun` is now any of 2 entities".into()));
    }
}
