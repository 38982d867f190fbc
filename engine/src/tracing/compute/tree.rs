//! 8-wide compressed trees: their nodes, and how those are fitted to new boxes.

use glam::Vec3A;
use obvhs::aabb::Aabb;
use obvhs::cwbvh::node::CwBvhNode;

/// What marks slot 0 as holding a node: one bit, at place 24 of the hit mask.
const FIRST_INNER_META: u8 = 1 << 5 | 24;
/// The part of a slot's byte that says which of the node's leaves is its first.
pub const FIRST_LEAF_BITS: u8 = 0x1f;
/// The highest quantised coordinate.
const GRID_STEPS: f32 = 255.0;

/// A tree whose node 0 is the root. Children come after their parents.
pub struct Tree {
    pub nodes: Vec<CwBvhNode>,
    /// For each leaf, the item that it holds.
    pub items: Vec<u32>,
    /// The most nodes on a path from the root.
    pub depth: u32,
}

impl Tree {
    /// Fits every node to new leaf boxes.
    pub fn refit(&mut self, leaf_boxes: &[Aabb]) -> Vec<Aabb> {
        let mut node_boxes = vec![Aabb::empty(); self.nodes.len()];
        for (index, node) in self.nodes.iter_mut().enumerate().rev() {
            node_boxes[index] = fit(node, &node_boxes, leaf_boxes);
        }
        node_boxes
    }
}

pub fn child_nodes(node: &CwBvhNode) -> std::ops::Range<usize> {
    let first = node.child_base_idx as usize;
    first..first + node.imask.count_ones() as usize
}

/// The leaves behind one child slot.
pub fn leaves_in_slot(node: &CwBvhNode, slot: usize) -> std::ops::Range<usize> {
    let meta = if node.imask >> slot & 1 == 1 { 0 } else { node.child_meta[slot] };
    let first = node.primitive_base_idx as usize + usize::from(meta & FIRST_LEAF_BITS);
    first..first + (meta >> 5).count_ones() as usize
}

/// Marks a slot as holding a node.
pub fn make_inner(node: &mut CwBvhNode, slot: usize) {
    node.imask |= 1 << slot;
    node.child_meta[slot] = FIRST_INNER_META + slot as u8;
}

/// A node whose children are up to eight nodes with these boxes.
pub fn node_over(boxes: &[Aabb]) -> CwBvhNode {
    let mut node = CwBvhNode::default();
    (0..boxes.len()).for_each(|slot| make_inner(&mut node, slot));
    fit(&mut node, boxes, &[]);
    node
}

/// Quantises a node's children again, and returns its new box.
pub fn fit(node: &mut CwBvhNode, node_boxes: &[Aabb], leaf_boxes: &[Aabb]) -> Aabb {
    let union = |boxes: &[Aabb]| boxes.iter().fold(Aabb::empty(), |all, one| all.union(one));
    let mut inner = child_nodes(node);
    let children: [Aabb; 8] = std::array::from_fn(|slot| match node.imask >> slot & 1 {
        1 => inner.next().map_or(Aabb::empty(), |child| node_boxes[child]),
        _ => union(&leaf_boxes[leaves_in_slot(node, slot)]),
    });
    let bounds = union(&children);
    let (origin, extent) = if bounds.valid() { (bounds.min, bounds.diagonal()) } else { (Vec3A::ZERO, Vec3A::ZERO) };
    node.p = origin.into();
    // The power of two just above the ideal step.
    node.e = (extent / GRID_STEPS).to_array().map(|step| (step.to_bits() >> 23) as u8 + 1);
    let per_step = Vec3A::from_array(node.e.map(|exponent| f32::from_bits(u32::from(exponent) << 23))).recip();
    for (slot, child) in children.iter().enumerate() {
        // The casts saturate, which turns an empty box inside out.
        let low = ((child.min - origin) * per_step).to_array().map(|x| x as u8);
        let high = ((child.max - origin) * per_step).ceil().to_array().map(|x| x as u8);
        [node.child_min_x[slot], node.child_min_y[slot], node.child_min_z[slot]] = low;
        [node.child_max_x[slot], node.child_max_y[slot], node.child_max_z[slot]] = high;
    }
    bounds
}
