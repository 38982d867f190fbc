//! Charges the budget for meshes that are posed apart.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::limits::Budget;
use crate::{Error, Geometry, Property, Scene};

/// Charges the copy that the renderer makes of a mesh for each pose after its first. `place_of` names a node.
pub fn charge_poses(scene: &Scene, place_of: &dyn Fn(usize) -> String, budget: &Budget) -> Result<(), Error> {
    let tracks = scene.animations.iter().flat_map(|animation| &animation.tracks);
    let morphing = FxHashSet::from_iter(tracks.filter(|it| it.property == Property::MorphWeights).map(|it| it.node));
    let (mut posed, mut still_poses) = (FxHashSet::default(), FxHashSet::default());
    for (holder, node) in scene.nodes.iter().enumerate() {
        let Some(object) = &node.object else { continue };
        let Geometry::Triangles(mesh) = &*object.geometry else { continue };
        let address = Arc::as_ptr(&object.geometry);
        let weights = || Vec::from_iter(object.morph_weights.iter().map(|weight| weight.to_bits()));
        let is_new_pose = object.skin.is_some()
            || morphing.contains(&holder)
            || (!object.morph_weights.is_empty() && still_poses.insert((address, weights())));
        if is_new_pose && !posed.insert(address) {
            budget.charge(mesh.bytes()).map_err(|cause| Error::new(place_of(holder), cause))?;
        }
    }
    Ok(())
}
