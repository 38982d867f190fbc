//! Gives each animated material, light and camera of a glTF document its driver, and finds the nodes that show it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use super::materials::GltfLook;
use super::meshes::{LookRecipe, MeshObjects};
use super::nodes::PlacedNode;
use super::optics;
use super::pointers::{AnimatedOwners, PointerOwner};
use super::schema::Document;
use super::textures::DocumentImages;
use crate::{Driven, Driver, Scene};

/// For each owner that is shown, its nodes in the scene, each with the number of its driver.
pub type DrivenNodes = BTreeMap<PointerOwner, Vec<(usize, u32)>>;

/// Adds the drivers to the scene.
pub fn add_all(
    document: &Document,
    owners: &AnimatedOwners,
    (meshes, images): (&[MeshObjects], DocumentImages),
    placed: &[PlacedNode],
    scene: &mut Scene,
) -> DrivenNodes {
    let (images, mut numbers, mut driven) = (Arc::new(Mutex::new(images)), BTreeMap::new(), DrivenNodes::new());
    let mut add = |owner: PointerOwner, recipe: Option<&LookRecipe>, node: usize| {
        let Some(animated) = owners.get(&owner) else { return };
        let number = *numbers.entry((owner, recipe.cloned())).or_insert_with(|| {
            let (animated, recipe, images) = (animated.clone(), recipe.cloned(), images.clone());
            scene.drivers.push(Arc::new(Driver::new(move |values| match (owner, &recipe) {
                (PointerOwner::Light(_), _) => optics::light(&animated.with(values)?).map(Driven::Light),
                (PointerOwner::Camera(_), _) => optics::camera(&animated.with(values)?).map(|it| Driven::Camera(it.0)),
                (PointerOwner::Material(_), recipe) => {
                    let (LookRecipe { supply, uv_sets, .. }, images) = (recipe.as_ref()?, &mut *images.lock().ok()?);
                    let look = GltfLook::new(&animated.with(values)?, *supply, uv_sets.clone(), images);
                    look.ok().map(|look| Driven::Look(look.parts))
                }
            })));
            scene.drivers.len() as u32 - 1
        });
        driven.entry(owner).or_default().push((node, number));
    };
    for (described, PlacedNode { node, holders }) in document.nodes.iter().zip(placed).filter(|_| !owners.is_empty()) {
        described.camera.into_iter().for_each(|camera| add(PointerOwner::Camera(camera), None, *node));
        described.extensions.punctual.iter().for_each(|usage| add(PointerOwner::Light(usage.light), None, *node));
        let Some(mesh) = described.mesh.and_then(|mesh| meshes.get(mesh)) else { continue };
        // Each instance holds all of the mesh's objects in turn.
        for (holder, recipe) in holders.clone().zip(mesh.recipes.iter().cycle()) {
            recipe.iter().for_each(|recipe| add(PointerOwner::Material(recipe.material), Some(recipe), holder));
        }
    }
    driven
}
