//! The two buffers that hold all the trees.

use std::ops::Range;

use glam::{UVec2, UVec4, Vec3, Vec3A};
use lucerna_framegraph::{Bindings, Graph, gpu_constants, gpu_struct};
use obvhs::aabb::Aabb;
use obvhs::cwbvh::node::CwBvhNode;
use obvhs::triangle::Triangle;
use rayon::prelude::*;

use super::tree::{Tree, node_over};
use crate::PackedBuffer;
use crate::layout::{INSTANCE_CULL_BACK, INSTANCE_CUTOUT, INSTANCE_INTERFACE};
use crate::placed::Placed;

/// Every ray starts from the first nodes: a copy of the merged tree's root, and a node over the trees of instances.
pub const ROOTS: u32 = 2;
/// That node's children are copies of those trees' roots, and come next.
pub const TIERS: usize = 8;

gpu_struct! {
    /// Eight children with boxes on a grid of bytes, laid out as `obvhs` builds them.
    pub struct BvhNode {
        /// The grid's low corner.
        origin: Vec3,
        /// The exponent of the grid's step on each axis, a byte each, then a bit for each child that is a node.
        exponents_and_inner: u32,
        first_child: u32,
        first_leaf: u32,
        /// A byte for each child.
        children: UVec2,
        /// The children's low planes in the first eight bytes, then their high planes.
        x: UVec4,
        y: UVec4,
        z: UVec4,
    }
}

gpu_struct! {
    /// A triangle, a procedural shape or an instance. All zeros is a triangle that no ray hits.
    pub struct BvhLeaf {
        a: Vec3,
        /// `NONE` in a mesh's own tree.
        instance: u32,
        b: Vec3,
        /// The triangle's index in its mesh, or the root of an instance's tree.
        primitive: u32,
        c: Vec3,
        /// `LEAF_` bits, and those of the instance's bits that tracing needs.
        flags: u32,
    }
}

gpu_constants! { LeafFlags {
    /// The leaf is an instance of a tree.
    const LEAF_INSTANCE: u32 = 1 << 31;
    /// The leaf is a procedural shape.
    const LEAF_PROCEDURAL: u32 = 1 << 30;
    /// The triangle's corners went through a mirroring transform.
    const LEAF_MIRRORED: u32 = 1 << 29;
} }

/// The bits of an instance that its leaves carry.
pub fn traced_flags(placed: Placed) -> u32 {
    placed.instance.flags & (INSTANCE_CULL_BACK | INSTANCE_CUTOUT | INSTANCE_INTERFACE)
}

impl BvhLeaf {
    pub fn triangle(corners: [Vec3A; 3], instance: u32, primitive: u32, flags: u32, mirrored: bool) -> Self {
        let [a, b, c] = corners.map(Vec3::from);
        Self { a, instance, b, primitive, c, flags: flags | if mirrored { LEAF_MIRRORED } else { 0 } }
    }

    pub fn procedural(placed: Placed) -> Self {
        Self { instance: placed.slot, flags: traced_flags(placed) | LEAF_PROCEDURAL, ..Self::default() }
    }

    pub fn instance(placed: Placed, root: u32) -> Self {
        Self { instance: placed.slot, primitive: root, flags: traced_flags(placed) | LEAF_INSTANCE, ..Self::default() }
    }

    /// A triangle's corners.
    pub fn shape(&self) -> Triangle {
        Triangle { v0: self.a.into(), v1: self.b.into(), v2: self.c.into() }
    }

    /// The instance that it belongs to.
    pub fn slot(&self) -> u32 {
        self.instance
    }
}

/// Where a tree lies in the buffers.
#[derive(Default)]
pub struct Plot {
    pub nodes: Range<u32>,
    pub leaves: Range<u32>,
    pub depth: u32,
}

impl Plot {
    /// One of the tree's nodes, with its links counted from the buffers' starts.
    pub fn node(&self, node: &CwBvhNode) -> BvhNode {
        let node: BvhNode = bytemuck::cast(*node);
        BvhNode {
            first_child: node.first_child + self.nodes.start,
            first_leaf: node.first_leaf + self.leaves.start,
            ..node
        }
    }
}

pub struct Forest {
    pub nodes: PackedBuffer<BvhNode>,
    pub leaves: PackedBuffer<BvhLeaf>,
}

impl Forest {
    pub fn new() -> Self {
        let mut nodes = PackedBuffer::new("bvh_nodes");
        nodes.allocate(ROOTS + TIERS as u32);
        Self { nodes, leaves: PackedBuffer::new("bvh_leaves") }
    }

    /// Stores a tree, with the leaf that `leaf` gives for each of its items.
    pub fn plant(&mut self, tree: &Tree, leaf: impl Fn(u32) -> BvhLeaf + Sync) -> Plot {
        let (nodes, leaves) =
            (self.nodes.allocate(tree.nodes.len() as u32), self.leaves.allocate(tree.items.len() as u32));
        let plot = Plot { nodes, leaves, depth: tree.depth };
        self.nodes
            .slice_mut(plot.nodes.clone())
            .iter_mut()
            .zip(&tree.nodes)
            .for_each(|(to, node)| *to = plot.node(node));
        let leaves = self.leaves.slice_mut(plot.leaves.clone()).par_iter_mut().zip(&tree.items);
        leaves.with_min_len(1024).for_each(|(to, &item)| *to = leaf(item));
        plot
    }

    /// Frees a tree's room, and leaves its plot empty.
    pub fn clear(&mut self, plot: &mut Plot) {
        let plot = std::mem::take(plot);
        self.nodes.free(plot.nodes);
        self.leaves.free(plot.leaves);
    }

    /// Makes rays start at this tree.
    pub fn set_merged(&mut self, plot: &Plot) {
        self.copy_root(plot, 0);
    }

    /// Makes rays enter these trees of instances, each with its box, as they are now.
    pub fn set_tiers<'a>(&mut self, tiers: impl Iterator<Item = (&'a Plot, Aabb)>) {
        let mut boxes = Vec::new();
        for (place, (plot, bounds)) in (ROOTS..).zip(tiers) {
            self.copy_root(plot, place);
            boxes.push(bounds);
        }
        self.nodes.set(1, BvhNode { first_child: ROOTS, ..bytemuck::cast(node_over(&boxes)) });
    }

    fn copy_root(&mut self, plot: &Plot, place: u32) {
        self.nodes.set(place, self.nodes.as_slice()[plot.nodes.start as usize]);
    }

    pub fn upload(&mut self, graph: &mut Graph) -> Bindings {
        Bindings::new().read("bvh_nodes", &self.nodes.upload(graph)).read("bvh_leaves", &self.leaves.upload(graph))
    }
}
