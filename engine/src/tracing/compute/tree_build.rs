//! Builds 8-wide compressed trees with `obvhs`.

use obvhs::aabb::Aabb;
use obvhs::bvh2::reinsertion::ReinsertionOptimizer;
use obvhs::cwbvh::node::CwBvhNode;
use obvhs::ploc::{PlocBuilder, PlocSearchDistance, SortPrecision};
use obvhs::splits::split_aabbs_preset;
use obvhs::triangle::Triangle;
use rayon::prelude::*;

use super::tree::Tree;
use super::widen::widen;

/// The most leaves under one child slot that the node format can hold.
const MAX_LEAVES_IN_SLOT: u32 = 3;
/// The most that a box grows to differ from its copies, as a share of its size.
const TIE_BREAK: f32 = 1e-4;
/// 2³² over the golden ratio, whose multiples spread evenly.
const GOLDEN_STEP: u32 = 0x9e37_79b9;
/// A tree with more items than this takes long enough to build for a user to notice.
const LARGE_TREE: usize = 200_000;
/// How many triangles one thread splits at a time.
const SPLIT_BATCH: usize = 4096;

/// What a build may cost.
#[derive(Clone, Copy)]
pub enum Effort {
    /// For a tree that the next frame may replace.
    Quick,
    /// For a tree that stays.
    Thorough,
}

/// Grows a box by the rounding error of whatever computed it.
pub fn padded(bounds: Aabb) -> Aabb {
    let margin = 2.0 * f32::EPSILON * bounds.min.abs().max(bounds.max.abs());
    Aabb::new(bounds.min - margin, bounds.max + margin)
}

/// Grows each box by a tiny amount of its own. The builder takes quadratic time over boxes that are all the same.
fn untied(boxes: &[Aabb]) -> Vec<Aabb> {
    let extent = boxes.iter().fold(Aabb::empty(), |all, one| all.union(one)).diagonal().max_element();
    let grow = |(index, bounds): (usize, &Aabb)| {
        let size = bounds.diagonal().max_element();
        let is_point = size <= 8.0 * f32::EPSILON * bounds.max.abs().max_element();
        let share = (index as u32).wrapping_mul(GOLDEN_STEP) as f32 / u32::MAX as f32;
        let margin = TIE_BREAK * share * if is_point { extent } else { size };
        Aabb::new(bounds.min - margin, bounds.max + margin)
    };
    boxes.par_iter().with_min_len(SPLIT_BATCH).enumerate().map(grow).collect()
}

impl Tree {
    /// A tree over items with these boxes, at most `leaves_in_slot` behind each box test.
    fn build(boxes: &[Aabb], items: Vec<u32>, effort: Effort, leaves_in_slot: u32) -> Self {
        if boxes.is_empty() {
            return Self { nodes: vec![CwBvhNode::default()], items, depth: 1 };
        }
        // Reinserting the few largest nodes gains nearly all that there is to gain, so large trees skip the wide search.
        let (search, reinserted) = match effort {
            Effort::Quick => (PlocSearchDistance::Minimum, 0.0),
            Effort::Thorough if boxes.len() > LARGE_TREE => (PlocSearchDistance::Minimum, 0.025),
            Effort::Thorough => (PlocSearchDistance::Medium, 0.1),
        };
        // `obvhs` looks its indices up in themselves, so it gets the boxes' places and not the items.
        let places = (0..boxes.len() as u32).collect();
        let mut binary =
            PlocBuilder::with_capacity(boxes.len()).build(search, &untied(boxes), places, SortPrecision::U64, 2);
        ReinsertionOptimizer::default().run(&mut binary, reinserted, None);
        let mut tree = widen(&binary, leaves_in_slot);
        tree.items.par_iter_mut().with_min_len(SPLIT_BATCH).for_each(|place| *place = items[*place as usize]);
        tree
    }

    /// A tree over instances, each of which costs enough to earn a box of its own.
    pub fn over_instances(boxes: &[Aabb], effort: Effort) -> Self {
        Self::build(boxes, (0..boxes.len() as u32).collect(), effort, 1)
    }

    /// A tree over triangles and then `others`, which are numbered in that order. Large, slanted triangles get
    /// several leaves with tight boxes. Triangles that are not finite get none.
    pub fn over_triangles(triangles: &[Triangle], others: &[Aabb]) -> Self {
        let finite = |triangle: &Triangle| [triangle.v0, triangle.v1, triangle.v2].iter().all(|v| v.is_finite());
        let areas = || triangles.par_iter().filter(|t| finite(t)).map(|t| t.aabb().half_area());
        // Summed in order, so that the tree does not depend on how threads share the work.
        let mean_area =
            areas().collect::<Vec<_>>().iter().map(|&area| f64::from(area)).sum::<f64>() / triangles.len() as f64;
        let largest_area = areas().reduce(|| 0.0, f32::max);
        let (mut boxes, mut items): (Vec<_>, Vec<_>) = (0..triangles.len() as u32)
            .into_par_iter()
            .chunks(SPLIT_BATCH)
            .flat_map_iter(|mut items| {
                items.retain(|&item| finite(&triangles[item as usize]));
                let mut boxes = items.iter().map(|&item| triangles[item as usize].aabb()).collect();
                split_aabbs_preset(&mut boxes, &mut items, triangles, mean_area as f32, largest_area);
                boxes.into_iter().zip(items).filter(|(bounds, _)| bounds.valid())
            })
            .map(|(bounds, item)| (padded(bounds), item))
            .unzip();
        boxes.extend(others);
        items.extend((triangles.len() as u32..).take(others.len()));
        Self::build(&boxes, items, Effort::Thorough, MAX_LEAVES_IN_SLOT)
    }
}
