//! An 8-wide compressed tree, as the CPU builds it.

use obvhs::cwbvh::node::CwBvhNode;

/// What marks slot 0 as holding a node: one bit, at place 24 of the hit mask.
const FIRST_INNER_META: u8 = 1 << 5 | 24;
/// The part of a slot's byte that says which of the node's leaves is its first.
pub const FIRST_LEAF_BITS: u8 = 0x1f;

/// A tree whose node 0 is the root. Children come after their parents.
pub struct Tree {
    pub nodes: Vec<CwBvhNode>,
    /// For each leaf, the item that it holds.
    pub items: Vec<u32>,
    /// The most nodes on a path from the root.
    pub depth: u32,
}

impl Tree {
    /// A root with no children.
    pub fn empty() -> Self {
        Self { nodes: vec![CwBvhNode::default()], items: Vec::new(), depth: 1 }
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
