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
        Ok(Light::Custom { .. }) => "Custom light",
        Ok(Light::Directional { .. }) => "Directional light",
        Ok(Light::Environment { .. }) => "Environment",
        _ if world.get::<Camera>(entity).is_ok() => "Camera",
        _ if world.get::<Emission>(entity).is_ok() => "Area light",
        _ if world.get::<Mesh>(entity).is_ok() => "Mesh",
        _ => "Entity",
    }
}

/// What the viewer calls an entity. A shape with no name is known by its material's.
pub(crate) fn label(world: &World, entity: Entity) -> String {
    let (kind, id) = (kind_of(world, entity), entity.id());
    match (world.get::<Name>(entity), world.get::<Material>(entity)) {
        (Ok(name), _) => name.0.clone(),
        (_, Ok(material)) if !material.0.name.is_empty() => format!("{kind} {id} ({})", material.0.name),
        _ => format!("{kind} {id}"),
    }
}

/// Finds an entity again when its scene is next loaded, though others may have come or gone.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct EntityKey {
    name: Option<String>,
    /// With no name: its kind, where the scene puts it in its parent, and the box around its mesh.
    kind: Option<String>,
    position: Option<[f32; 3]>,
    bounds: Option<[[f32; 3]; 2]>,
    /// How many entities before it fit the rest too.
    copy: Option<usize>,
}

impl fmt::Display for EntityKey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.name, self.bounds, self.position) {
            (Some(name), ..) => write!(formatter, "`{name}`")?,
            (_, Some([min, max]), _) => write!(formatter, "the mesh from {min:?} to {max:?}")?,
            (.., at) => {
                let kind = self.kind.as_deref().unwrap_or("entity").to_lowercase();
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
        let key = match world.get::<Name>(entity) {
            Ok(name) => EntityKey { name: Some(name.0.clone()), ..EntityKey::default() },
            Err(_) => EntityKey {
                kind: Some(kind_of(world, entity).into()),
                position: Some(position.into()),
                bounds: self.mesh_bounds(world, entity).map(|bounds| [bounds.min.into(), bounds.max.into()]),
                ..EntityKey::default()
            },
        };
        let copy = self.all_that_fit(world, &key).iter().position(|&other| other == entity)?;
        Some(EntityKey { copy: (copy > 0).then_some(copy), ..key })
    }

    pub fn find(&mut self, world: &World, key: &EntityKey) -> Option<Entity> {
        self.all_that_fit(world, key).get(key.copy.unwrap_or(0)).copied()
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
