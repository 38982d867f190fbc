//! Turns scene data into entities.

use std::sync::Arc;

use hecs::{Entity, EntityBuilder};
use lucerna_content::{Node, Object, Scene, Sides, Skin};
use rustc_hash::FxHashMap;

use super::{Material, Mesh, MorphWeights, Name, Parent, Skeleton, Transform, World};

impl World {
    /// A world that holds one copy of a scene.
    pub fn from_scene(scene: &Scene) -> Self {
        let mut world = Self::new();
        world.spawn_scene(scene);
        world
    }

    /// Adds a copy of a scene, with its animations, and returns the entity of each node. Copies share their meshes
    /// and materials.
    pub fn spawn_scene(&mut self, scene: &Scene) -> Vec<Entity> {
        let mut entities: Vec<Entity> = Vec::with_capacity(scene.nodes.len());
        let mut builder = EntityBuilder::new();
        for node in &scene.nodes {
            describe_node(&mut builder, node);
            add_some(&mut builder, node.parent.and_then(|parent| entities.get(parent)).copied().map(Parent));
            entities.push(self.spawn(builder.build()));
        }
        let mut skeletons = FxHashMap::default();
        // A skin may name nodes that come after its mesh.
        for (node, &entity) in scene.nodes.iter().zip(&entities) {
            if let Some(skin) = node.object.as_ref().and_then(|object| object.skin.as_ref()) {
                let skeleton = skeletons.entry(Arc::as_ptr(skin)).or_insert_with(|| skeleton_of(skin, &entities));
                self.insert_one(entity, skeleton.clone()).expect("the entity was just spawned");
            }
        }
        self.player.add(scene, &entities);
        entities
    }
}

fn skeleton_of(skin: &Skin, entities: &[Entity]) -> Skeleton {
    let joints = skin.joints.iter().map(|&joint| entities.get(joint).copied().unwrap_or(Entity::DANGLING));
    Skeleton { joints: joints.collect(), inverse_binds: skin.inverse_binds.clone() }
}

fn describe_node(builder: &mut EntityBuilder, node: &Node) {
    builder.add(Transform(node.transform));
    add_some(builder, node.name.clone().map(Name));
    add_some(builder, node.light.clone());
    add_some(builder, node.camera.clone());
    if let Some(object) = &node.object {
        describe_object(builder, object);
    }
}

fn describe_object(builder: &mut EntityBuilder, object: &Object) {
    builder.add(Mesh(object.geometry.clone())).add(Material(object.material.clone()));
    add_some(builder, Some(object.sides).filter(|sides| *sides != Sides::default()));
    add_some(builder, object.emission.clone());
    add_some(builder, object.cutout.clone());
    add_some(builder, object.media.clone());
    add_some(builder, (!object.morph_weights.is_empty()).then(|| MorphWeights(object.morph_weights.clone())));
}

fn add_some(builder: &mut EntityBuilder, component: Option<impl hecs::Component>) {
    if let Some(component) = component {
        builder.add(component);
    }
}
