//! Deals with objects whose scale single precision cannot invert.

use std::collections::hash_map::Entry;
use std::ops::Range;
use std::sync::Arc;

use glam::{Affine3A, Vec3};
use rustc_hash::FxHashMap;

use super::Source;
use super::nodes::PlacedNode;
use crate::diagnostics::Diagnostics;
use crate::{Error, Geometry, Node, Scene};

/// The scales, and the sizes, whose cubes are well within single precision.
const WORKABLE: Range<f32> = 1e-12..1e12;
/// An object below this share of the scene's size is too small to see.
const LEAST_VISIBLE_SHARE: f32 = 1e-6;

/// Moves an extreme scale into the vertices, where that gives them an ordinary size. Of the other objects with such a
/// scale, which cannot be drawn, lists those that would be seen.
pub fn settle(
    source: &Source,
    placed: &[PlacedNode],
    scene: &mut Scene,
    diagnostics: &mut Diagnostics,
) -> Result<(), Error> {
    let transforms = scene.world_transforms();
    let (mut scene_size, mut sizes, mut rescaled) = (None, FxHashMap::default(), FxHashMap::default());
    for (index, PlacedNode { holders, .. }) in placed.iter().enumerate() {
        for holder in holders.clone() {
            let scale = transforms[holder].matrix3.to_cols_array().into_iter().map(f32::abs).fold(0.0, f32::max);
            let unskinned = scene.nodes[holder].object.as_ref().filter(|object| object.skin.is_none());
            let Some(object) = unskinned.filter(|_| !WORKABLE.contains(&scale)) else { continue };
            let Geometry::Triangles(mesh) = &*object.geometry else { continue };
            let (place, address) = (source.place(format!("nodes[{index}]")), Arc::as_ptr(&object.geometry));
            // The geometry is kept too, so that its address is not used again.
            let measure = || (object.geometry.bounds().size().max_element(), object.geometry.clone());
            let size = scale * sizes.entry(address).or_insert_with(measure).0;
            if !WORKABLE.contains(&size) || !mesh.morph_targets.is_empty() {
                let whole = *scene_size.get_or_insert_with(|| scene.bounds().size().max_element());
                if size > LEAST_VISIBLE_SHARE * whole || size == f32::INFINITY {
                    diagnostics.add(place, format!("an object at a scale of {scale:e} (left out)"));
                }
                continue;
            }
            let factor = scale.log2().round().exp2();
            if let Entry::Vacant(slot) = rescaled.entry((address, factor.to_bits())) {
                source.budget().charge(mesh.bytes()).map_err(|cause| Error::new(&place, cause))?;
                let mut mesh = mesh.clone();
                mesh.positions.iter_mut().for_each(|position| *position *= factor);
                slot.insert(Arc::new(Geometry::from(mesh)));
            }
            let mut object = object.clone();
            object.geometry = rescaled[&(address, factor.to_bits())].clone();
            let transform = Affine3A::from_scale(Vec3::splat(factor.recip()));
            scene.nodes[holder].object = None;
            scene.nodes.push(Node {
                name: scene.nodes[holder].name.clone(),
                parent: Some(holder),
                transform,
                ..object.into()
            });
        }
    }
    Ok(())
}
