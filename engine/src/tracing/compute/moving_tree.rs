//! Refits only the part of a tree that has moved.

use std::collections::BinaryHeap;

use obvhs::aabb::Aabb;
use obvhs::cwbvh::node::CwBvhNode;

use super::tree::{Tree, child_nodes, fit, leaves_in_slot};

/// A leaf may move where its parent grows to at most this many times its area.
const MOST_GROWTH: f64 = 4.0;
/// A tree is worn once its area is this many times what it was when built.
const WORN_AREA: f64 = 1.5;

/// A tree in which moving a few leaves costs only the nodes above them.
pub struct MovingTree {
    pub tree: Tree,
    leaf_boxes: Vec<Aabb>,
    node_boxes: Vec<Aabb>,
    leaf_parents: Vec<u32>,
    node_parents: Vec<u32>,
    /// The nodes to fit again, deepest first, and whether each node is among them.
    stale: BinaryHeap<u32>,
    is_stale: Vec<bool>,
    /// The nodes' total surface area, which is what a ray pays for: now, and when the tree was built.
    area: f64,
    built_area: f64,
}

fn area(bounds: &Aabb) -> f64 {
    if bounds.valid() { f64::from(bounds.half_area()) } else { 0.0 }
}

impl MovingTree {
    /// Takes a tree and the box of each of its leaves.
    pub fn new(mut tree: Tree, leaf_boxes: Vec<Aabb>) -> Self {
        let node_boxes = tree.refit(&leaf_boxes);
        let (mut leaf_parents, mut node_parents) = (vec![0; leaf_boxes.len()], vec![0; node_boxes.len()]);
        for (index, node) in (0..).zip(&tree.nodes) {
            node_parents[child_nodes(node)].fill(index);
            (0..8).for_each(|slot| leaf_parents[leaves_in_slot(node, slot)].fill(index));
        }
        let area = node_boxes.iter().map(area).sum();
        let (stale, is_stale) = (BinaryHeap::new(), vec![false; node_boxes.len()]);
        Self { tree, leaf_boxes, node_boxes, leaf_parents, node_parents, stale, is_stale, area, built_area: area }
    }

    /// The box of the whole tree, as of the last refit.
    pub fn bounds(&self) -> Aabb {
        self.node_boxes[0]
    }

    /// Whether a leaf could take this box without stretching its neighbourhood out of shape.
    pub fn is_near(&self, leaf: u32, bounds: &Aabb) -> bool {
        let parent = self.node_boxes[self.leaf_parents[leaf as usize] as usize];
        area(&parent.union(bounds)) <= MOST_GROWTH * area(&parent)
    }

    /// Gives a leaf a new box, which may be empty.
    pub fn move_leaf(&mut self, leaf: u32, bounds: Aabb) {
        self.leaf_boxes[leaf as usize] = bounds;
        self.mark(self.leaf_parents[leaf as usize]);
    }

    fn mark(&mut self, node: u32) {
        if !std::mem::replace(&mut self.is_stale[node as usize], true) {
            self.stale.push(node);
        }
    }

    /// Fits the nodes above the leaves that moved, and shows each to `changed`.
    pub fn refit(&mut self, mut changed: impl FnMut(u32, &CwBvhNode)) {
        while let Some(index) = self.stale.pop() {
            let node = &mut self.tree.nodes[index as usize];
            let bounds = fit(node, &self.node_boxes, &self.leaf_boxes);
            changed(index, node);
            self.is_stale[index as usize] = false;
            let before = std::mem::replace(&mut self.node_boxes[index as usize], bounds);
            self.area += area(&bounds) - area(&before);
            if index != 0 && (bounds.min != before.min || bounds.max != before.max) {
                self.mark(self.node_parents[index as usize]);
            }
        }
    }

    /// Whether refitting has made rays so much slower that a new tree is worth building.
    pub fn is_worn(&self) -> bool {
        self.area > WORN_AREA * self.built_area
    }
}
