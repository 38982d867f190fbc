//! The trees of single meshes, in object space.

use glam::Affine3A;
use lucerna_content::Bounds;

use super::forest::{Forest, TreeOf};
use super::still::{StillTrees, TreeShapes};
use crate::Snapshot;
use crate::layout::SHAPE_TRIANGLES;

/// A tree for each mesh that has had an instance outside the merged tree.
#[derive(Default)]
pub struct MeshTrees {
    /// By mesh slot, the id of the mesh that has a tree.
    ids: Vec<Option<u64>>,
}

impl MeshTrees {
    /// Refits the trees of the changed meshes that have been posed, and frees those of the others.
    pub fn update(&mut self, forest: &mut Forest, still: &mut StillTrees, scene: &Snapshot, changed: &[u32]) {
        self.ids.resize(scene.meshes.len(), None);
        for &slot in changed {
            let Some(id) = self.ids[slot as usize] else { continue };
            still.forget(TreeOf::Mesh(slot));
            if scene.meshes[slot as usize].as_ref().is_some_and(|mesh| mesh.id == id) {
                forest.refit(TreeOf::Mesh(slot));
            } else {
                forest.remove(TreeOf::Mesh(slot));
                self.ids[slot as usize] = None;
            }
        }
    }

    /// If the mesh in this slot needs a tree and has none, returns what that must be built from.
    pub fn require(&mut self, scene: &Snapshot, slot: u32) -> Option<TreeShapes> {
        if self.ids[slot as usize].is_some() {
            return None;
        }
        let mesh = scene.meshes[slot as usize].as_ref().filter(|mesh| mesh.info.shape == SHAPE_TRIANGLES)?;
        self.ids[slot as usize] = Some(mesh.id);
        Some(TreeShapes {
            of: TreeOf::Mesh(slot),
            meshes: vec![(mesh.clone(), Affine3A::IDENTITY)],
            procedurals: Vec::new(),
            bounds: Bounds { min: mesh.info.bounds_min, max: mesh.info.bounds_max },
        })
    }
}
