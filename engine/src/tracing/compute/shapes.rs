//! The trees of single meshes, in object space.

use glam::Affine3A;
use lucerna_content::{Geometry, TriangleMesh};
use obvhs::triangle::Triangle;
use rayon::prelude::*;

use super::forest::{BvhLeaf, Forest, Plot};
use super::tree::Tree;
use super::tree_build::padded;
use crate::Snapshot;
use crate::layout::NONE;
use crate::placed::{Placed, corners};

struct MeshTree {
    /// The mesh's id.
    id: u64,
    tree: Tree,
    plot: Plot,
}

/// A tree for each mesh that has had an instance outside the merged tree, by mesh slot.
#[derive(Default)]
pub struct MeshTrees {
    shapes: Vec<Option<MeshTree>>,
    depth: u32,
}

fn leaf(mesh: &TriangleMesh, triangle: u32) -> BvhLeaf {
    BvhLeaf::triangle(corners(mesh, triangle as usize, &Affine3A::IDENTITY), NONE, triangle, 0, false)
}

impl MeshTrees {
    /// Follows the changed meshes, and makes sure that the meshes of `wanted` have trees.
    pub fn update<'a>(
        &mut self,
        forest: &mut Forest,
        scene: &Snapshot,
        changed: &[u32],
        wanted: impl Iterator<Item = Placed<'a>>,
    ) {
        self.shapes.resize_with(scene.meshes.len(), || None);
        let mut posed = Vec::new();
        for &slot in changed {
            match (self.shapes[slot as usize].take(), &scene.meshes[slot as usize]) {
                (Some(shape), Some(mesh)) if shape.id == mesh.id => posed.push((slot, shape, &*mesh.geometry)),
                (Some(mut shape), _) => forest.clear(&mut shape.plot),
                (None, _) => {}
            }
        }
        refit(forest, &mut posed);
        posed.into_iter().for_each(|(slot, shape, _)| self.shapes[slot as usize] = Some(shape));

        let mut missing = Vec::from_iter(wanted.filter(|placed| self.shapes[placed.instance.mesh as usize].is_none()));
        missing.sort_unstable_by_key(|placed| placed.instance.mesh);
        missing.dedup_by_key(|placed| placed.instance.mesh);
        let build = |placed: Placed<'a>| {
            let mesh = placed.triangles()?;
            let triangles: Vec<Triangle> =
                (0..mesh.triangles.len() as u32).map(|index| leaf(mesh, index).shape()).collect();
            Some((placed, mesh, Tree::over_triangles(&triangles, &[])))
        };
        for (placed, mesh, tree) in missing.into_par_iter().filter_map(build).collect::<Vec<_>>() {
            let plot = forest.plant(&tree, |triangle| leaf(mesh, triangle));
            self.depth = self.depth.max(tree.depth);
            self.shapes[placed.instance.mesh as usize] = Some(MeshTree { id: placed.mesh.id, tree, plot });
        }
    }

    /// The leaf that stands for an instance in a tree of instances.
    pub fn leaf(&self, placed: Placed) -> BvhLeaf {
        match &self.shapes[placed.instance.mesh as usize] {
            Some(shape) => BvhLeaf::instance(placed, shape.plot.nodes.start),
            None => BvhLeaf::procedural(placed),
        }
    }

    /// The depth of the deepest tree that there has been.
    pub fn depth(&self) -> u32 {
        self.depth
    }
}

/// Moves each tree to its mesh's new pose.
fn refit(forest: &mut Forest, posed: &mut [(u32, MeshTree, &Geometry)]) {
    let nodes = forest.nodes.slices_mut(&Vec::from_iter(posed.iter().map(|(_, shape, _)| shape.plot.nodes.clone())));
    let leaves = forest.leaves.slices_mut(&Vec::from_iter(posed.iter().map(|(_, shape, _)| shape.plot.leaves.clone())));
    (posed, nodes, leaves).into_par_iter().for_each(|((_, shape, geometry), nodes, leaves)| {
        let Geometry::Triangles(mesh) = geometry else { return };
        leaves.iter_mut().zip(&shape.tree.items).for_each(|(to, &triangle)| *to = leaf(mesh, triangle));
        shape.tree.refit(&Vec::from_iter(leaves.iter().map(|leaf| padded(leaf.shape().aabb()))));
        nodes.iter_mut().zip(&shape.tree.nodes).for_each(|(to, node)| *to = shape.plot.node(node));
    });
}
