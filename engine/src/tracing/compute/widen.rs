//! Turns a binary tree into an 8-wide one, on all cores.
//!
//! `obvhs` does that on one, where it takes as long as the rest of a build. So subtrees are converted as pieces of their
//! own, the top of the tree with a stand-in leaf for each, and the results are joined.

use obvhs::bvh2::Bvh2;
use obvhs::bvh2::node::Bvh2Node;
use obvhs::cwbvh::CwBvh;
use obvhs::cwbvh::bvh2_to_cwbvh::{Bvh2Converter, DecisionKind};
use obvhs::cwbvh::node::CwBvhNode;
use rayon::prelude::*;

use super::tree::{FIRST_LEAF_BITS, Tree, child_nodes, leaves_in_slot, make_inner};

/// The most leaves in a piece.
const LARGEST_PIECE: u32 = 8192;
/// Smaller subtrees stay in the top, where the conversion is free to spread them over slots.
const SMALLEST_PIECE: u32 = LARGEST_PIECE / 8;
/// The largest area of a piece's box, over the whole tree's. A cut costs a little for each ray that reaches it.
const WIDEST_PIECE: f32 = 1.0 / 256.0;
/// How many levels of the tree share their search for pieces among threads.
const PARALLEL_LEVELS: u32 = 24;

/// The wide tree, with at most `slot_size` leaves behind each box test. Its items are the binary tree's primitives.
pub fn widen(binary: &Bvh2, slot_size: u32) -> Tree {
    let (_, mut roots) = find_pieces(binary, 0, 0);
    roots.sort_unstable();
    let item_count = binary.primitive_indices.len();
    let convert = |root, cuts: &[u32]| convert(&subtree(binary, root, cuts), slot_size, item_count);
    let (top, pieces) =
        rayon::join(|| convert(0, &roots), || roots.par_iter().map(|&root| convert(root, &[])).collect::<Vec<_>>());
    join(&top, &pieces, item_count)
}

/// The number of leaves under a node, and the roots of the pieces below it.
fn find_pieces(binary: &Bvh2, index: u32, level: u32) -> (u32, Vec<u32>) {
    let node = &binary.nodes[index as usize];
    if node.is_leaf() {
        return (node.prim_count, Vec::new());
    }
    let children = [node.first_index, node.first_index + 1];
    let search = |side: usize| find_pieces(binary, children[side], level + 1);
    let ((left, mut roots), (right, more)) =
        if level < PARALLEL_LEVELS { rayon::join(|| search(0), || search(1)) } else { (search(0), search(1)) };
    let most_area = WIDEST_PIECE * binary.nodes[0].aabb().half_area();
    let fits =
        |index: u32, leaves| leaves <= LARGEST_PIECE && binary.nodes[index as usize].aabb().half_area() <= most_area;
    if !fits(index, left + right) {
        let is_piece = |&(child, leaves): &(u32, u32)| leaves >= SMALLEST_PIECE && fits(child, leaves);
        roots.extend(children.into_iter().zip([left, right]).filter(is_piece).map(|(child, _)| child).chain(more));
    }
    (left + right, roots)
}

/// A copy of the tree under `root`, which ends at the sorted `cuts`. Each becomes a leaf whose primitive is its place in
/// `cuts`, counted on from the real ones.
fn subtree(binary: &Bvh2, root: u32, cuts: &[u32]) -> Bvh2 {
    let mut copy = Bvh2 { nodes: vec![Bvh2Node::default()], ..Bvh2::default() };
    let mut pending = vec![(0, root)];
    while let Some((place, index)) = pending.pop() {
        let node = &binary.nodes[index as usize];
        let stand_in = cuts.binary_search(&index).ok().map(|cut| (binary.primitive_indices.len() + cut) as u32);
        let primitive =
            stand_in.or_else(|| node.is_leaf().then(|| binary.primitive_indices[node.first_index as usize]));
        if let Some(primitive) = primitive {
            copy.nodes[place] = Bvh2Node::new(*node.aabb(), 1, copy.primitive_indices.len() as u32);
            copy.primitive_indices.push(primitive);
        } else {
            let first = copy.nodes.len();
            copy.nodes[place] = Bvh2Node::new(*node.aabb(), 0, first as u32);
            copy.nodes.extend([Bvh2Node::default(); 2]);
            pending.extend([(first, node.first_index), (first + 1, node.first_index + 1)]);
        }
    }
    copy
}

/// As `obvhs` converts a tree, except that a stand-in never shares its slot.
fn convert(binary: &Bvh2, slot_size: u32, item_count: usize) -> CwBvh {
    let mut converter = Bvh2Converter::new(binary, true, false);
    converter.calculate_cost(slot_size);
    // Of a node's decisions, the first says what it becomes in a single slot.
    let stride = converter.decisions.len() / binary.nodes.len();
    let mut has_stand_in = vec![false; binary.nodes.len()];
    for (index, node) in binary.nodes.iter().enumerate().rev() {
        let first = node.first_index as usize;
        if node.is_leaf() {
            has_stand_in[index] = binary.primitive_indices[first] as usize >= item_count;
        } else if has_stand_in[first] || has_stand_in[first + 1] {
            has_stand_in[index] = true;
            converter.decisions[index * stride].kind = DecisionKind::INTERNAL;
        }
    }
    converter.convert_to_cwbvh();
    CwBvh { nodes: converter.nodes, primitive_indices: converter.primitive_indices, ..CwBvh::default() }
}

/// Lays all the nodes out again, depth first, with each piece in the slot of its stand-in.
fn join(top: &CwBvh, pieces: &[CwBvh], item_count: usize) -> Tree {
    let mut tree = Tree { nodes: vec![CwBvhNode::default()], items: Vec::with_capacity(item_count), depth: 0 };
    let mut pending = vec![(0, top, 0, 1)];
    while let Some((place, source, index, depth)) = pending.pop() {
        let old = &source.nodes[index];
        let (child_base_idx, primitive_base_idx) = (tree.nodes.len() as u32, tree.items.len() as u32);
        let (mut node, mut inner) = (CwBvhNode { child_base_idx, primitive_base_idx, ..*old }, child_nodes(old));
        for slot in 0..8 {
            let leaves = &source.primitive_indices[leaves_in_slot(old, slot)];
            let child = match leaves.first() {
                None if old.imask >> slot & 1 == 0 => continue,
                None => inner.next().map(|child| (source, child)),
                Some(&first) => (first as usize).checked_sub(item_count).map(|piece| (&pieces[piece], 0)),
            };
            if let Some((source, index)) = child {
                make_inner(&mut node, slot);
                pending.push((tree.nodes.len(), source, index, depth + 1));
                tree.nodes.push(CwBvhNode::default());
            } else {
                let first_leaf = tree.items.len() - primitive_base_idx as usize;
                node.child_meta[slot] = old.child_meta[slot] & !FIRST_LEAF_BITS | first_leaf as u8;
                tree.items.extend(leaves);
            }
        }
        (tree.nodes[place], tree.depth) = (node, tree.depth.max(depth));
    }
    tree
}

#[cfg(test)]
mod tests {
    use glam::Vec3A;
    use obvhs::aabb::Aabb;
    use obvhs::cwbvh::bvh2_to_cwbvh::bvh2_to_cwbvh;
    use obvhs::ploc::{PlocBuilder, PlocSearchDistance, SortPrecision};

    use super::*;

    #[test]
    fn a_tree_in_pieces_bounds_each_item_once_and_is_hardly_larger() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut point = || Vec3A::from_array([(); 3].map(|()| random.f32()));
        // Each cluster makes two pieces, which would gladly share a slot.
        let clusters = [(); 16].map(|()| 100.0 * point());
        let corners = (0..20 * LARGEST_PIECE as usize).map(|index| clusters[index % clusters.len()] + point());
        let boxes = Vec::from_iter(corners.map(|corner| Aabb::new(corner, corner + 0.02)));
        let places = (0..boxes.len() as u32).collect();
        let binary = PlocBuilder::new().build(PlocSearchDistance::Minimum, &boxes, places, SortPrecision::U64, 2);
        assert!(find_pieces(&binary, 0, 0).1.len() > clusters.len());
        for slot_size in [1, 3] {
            let (whole, tree) = (bvh2_to_cwbvh(&binary, slot_size, true, false), widen(&binary, slot_size));
            assert!(tree.nodes.len() < whole.nodes.len() * 101 / 100);
            let joined = CwBvh { nodes: tree.nodes, primitive_indices: tree.items, ..whole };
            let found = joined.validate(&boxes, false);
            assert_eq!((found.discovered_primitives.len(), found.max_depth + 1), (boxes.len(), tree.depth));
        }
    }
}
