//! Deals with objects whose scale single precision cannot invert.

use std::collections::hash_map::Entry;
use std::ops::Range;
use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3, Vec4};
use rustc_hash::FxHashMap;

use crate::diagnostics::Diagnostics;
use crate::limits::Budget;
use crate::{Error, Geometry, Node, Property, Scene};

/// The scales, and the sizes, whose cubes are well within single precision.
const WORKABLE: Range<f32> = 1e-12..1e12;
/// An object below this share of the scene's size is too small to see.
const LEAST_VISIBLE_SHARE: f32 = 1e-6;

/// A model's scale may be zero, to hide or flatten a node. One this small does the same, and can be inverted.
pub const SMALLEST_SCALE: f32 = 1e-6;

/// The transform with this scale, rotation and translation.
pub fn compose(scale: Vec3, rotation: Vec4, translation: Vec3) -> Affine3A {
    let scale = scale.map(|factor| if factor == 0.0 { SMALLEST_SCALE } else { factor });
    Affine3A::from_scale_rotation_translation(scale, Quat::from_vec4(rotation.normalize_or(Vec4::W)), translation)
}

/// Moves an extreme scale into the vertices, where that gives them an ordinary size. Of the other objects with such a
/// scale, which cannot be drawn, lists those that would be seen. `place_of` names a node for a message.
pub fn settle(
    scene: &mut Scene,
    place_of: &dyn Fn(usize) -> String,
    budget: &Budget,
    diagnostics: &mut Diagnostics,
) -> Result<(), Error> {
    let transforms = scene.world_transforms();
    let (mut scene_size, mut sizes, mut moved) = (None, FxHashMap::default(), FxHashMap::default());
    let mut rescaled = RescaledMeshes::default();
    for (holder, to_world) in transforms.iter().enumerate() {
        let scale = to_world.matrix3.to_cols_array().into_iter().map(f32::abs).fold(0.0, f32::max);
        let unskinned = scene.nodes[holder].object.as_ref().filter(|object| object.skin.is_none());
        let Some(object) = unskinned.filter(|_| !WORKABLE.contains(&scale)) else { continue };
        let Geometry::Triangles(mesh) = &*object.geometry else { continue };
        let (place, address) = (place_of(holder), Arc::as_ptr(&object.geometry));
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
        let mut object = object.clone();
        object.geometry = rescaled.get(&object.geometry, factor, budget).map_err(|cause| Error::new(&place, cause))?;
        moved.insert(holder, (scene.nodes.len(), factor));
        let transform = Affine3A::from_scale(Vec3::splat(factor.recip()));
        scene.nodes[holder].object = None;
        scene.nodes.push(Node {
            name: scene.nodes[holder].name.clone(),
            parent: Some(holder),
            transform,
            ..object.into()
        });
    }
    for object in scene.variants.iter_mut().flat_map(|variant| &mut variant.objects) {
        let Some(&(node, factor)) = moved.get(&object.node) else { continue };
        let geometry = rescaled.get(&object.geometry, factor, budget);
        (object.geometry, object.node) = (geometry.map_err(|cause| Error::new(place_of(object.node), cause))?, node);
    }
    let tracks = scene.animations.iter_mut().flat_map(|animation| &mut animation.tracks);
    for track in tracks.filter(|track| matches!(track.property, Property::Parameter { .. })) {
        // The object has gone to a child, and any light or camera has stayed.
        let is_only_an_object = scene.nodes[track.node].light.is_none() && scene.nodes[track.node].camera.is_none();
        track.node = moved.get(&track.node).filter(|_| is_only_an_object).map_or(track.node, |moved| moved.0);
    }
    Ok(())
}

/// Copies of meshes, by their address and the bits of their scale. Each original is kept, so that its address is not
/// used again.
#[derive(Default)]
struct RescaledMeshes(FxHashMap<(*const Geometry, u32), [Arc<Geometry>; 2]>);

impl RescaledMeshes {
    fn get(&mut self, geometry: &Arc<Geometry>, factor: f32, budget: &Budget) -> Result<Arc<Geometry>, String> {
        let Geometry::Triangles(mesh) = &**geometry else { return Ok(geometry.clone()) };
        let [_, copy] = match self.0.entry((Arc::as_ptr(geometry), factor.to_bits())) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(slot) => {
                budget.charge(mesh.bytes())?;
                let mut mesh = mesh.clone();
                mesh.positions.iter_mut().for_each(|position| *position *= factor);
                slot.insert([geometry.clone(), Arc::new(mesh.into())])
            }
        };
        Ok(copy.clone())
    }
}
