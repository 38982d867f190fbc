//! Builds 8-wide compressed trees with `obvhs`. They take far longer to build than the GPU's, and less to trace.

use obvhs::aabb::Aabb;
use obvhs::bvh2::reinsertion::ReinsertionOptimizer;
use obvhs::ploc::{PlocBuilder, PlocSearchDistance, SortPrecision};
use obvhs::splits::split_aabbs_precise;
use obvhs::triangle::Triangle;
use rayon::prelude::*;

use super::layout::{INSTANCES_IN_SLOT, TRIANGLES_IN_SLOT};
use super::tree::Tree;
use super::widen::widen;

/// The most that a box grows to differ from its copies, as a share of its size.
const TIE_BREAK: f32 = 1e-4;
/// 2³² over the golden ratio, whose multiples spread evenly.
const GOLDEN_STEP: u32 = 0x9e37_79b9;
/// A tree with more items than this takes long enough to build for a user to notice.
const LARGE_TREE: usize = 200_000;
/// How many triangles one thread splits at a time.
const SPLIT_BATCH: usize = 4096;
/// A triangle's box is split while it has this share of the mean area, which the largest triangles decide. Wires and hair
/// are smaller than that mean, and gain the most.
const LEAST_SPLIT_SHARE: f32 = 0.3;
/// A split must leave this many times less area, as it does for a thin, slanted triangle.
const LEAST_SPLIT_GAIN: f32 = 1.6;
const MOST_HALVINGS: u32 = 12;
/// Splits are tried at these fractions of a box's length.
const SPLIT_STEPS: u32 = 4;

/// Grows a box by the rounding error of whatever computed it, and by the `error` of its corners.
fn padded(bounds: Aabb, error: f32) -> Aabb {
    let margin = 2.0 * f32::EPSILON * bounds.min.abs().max(bounds.max.abs()) + error;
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
    fn build(boxes: &[Aabb], items: Vec<u32>, leaves_in_slot: u32) -> Self {
        if boxes.is_empty() {
            return Self::empty();
        }
        // Reinserting the few largest nodes gains nearly all that there is to gain, so large trees skip the wide search.
        let (search, reinserted) = if boxes.len() > LARGE_TREE {
            (PlocSearchDistance::Minimum, 0.025)
        } else {
            (PlocSearchDistance::Medium, 0.1)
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

    /// A tree over the instances in `slots`, which have these boxes.
    pub fn over_instances(boxes: &[Aabb], slots: Vec<u32>) -> Self {
        Self::build(boxes, slots, INSTANCES_IN_SLOT)
    }

    /// A tree over triangles and then `others`, which are numbered in that order. Thin, slanted triangles get
    /// several leaves with tight boxes. Triangles that are not finite get none. `error` tells how far the corners of a
    /// triangle may be from those that are traced.
    pub fn over_triangles(triangles: &[Triangle], others: &[Aabb], error: impl Fn(u32) -> f32 + Sync) -> Self {
        let finite = |triangle: &Triangle| [triangle.v0, triangle.v1, triangle.v2].iter().all(|v| v.is_finite());
        let areas: Vec<_> = triangles.par_iter().filter(|t| finite(t)).map(|t| t.aabb().half_area()).collect();
        // Summed in order, so that the tree does not depend on how threads share the work.
        let mean_area = areas.into_iter().map(f64::from).sum::<f64>() / triangles.len() as f64;
        let least_split_area = LEAST_SPLIT_SHARE * mean_area as f32;
        let (mut boxes, mut items): (Vec<_>, Vec<_>) = (0..triangles.len() as u32)
            .into_par_iter()
            .chunks(SPLIT_BATCH)
            .flat_map_iter(|mut items| {
                items.retain(|&item| finite(&triangles[item as usize]));
                let mut boxes = items.iter().map(|&item| triangles[item as usize].aabb()).collect();
                split_aabbs_precise(
                    &mut boxes,
                    &mut items,
                    triangles,
                    least_split_area,
                    f32::INFINITY,
                    LEAST_SPLIT_GAIN,
                    LEAST_SPLIT_GAIN,
                    MOST_HALVINGS,
                    SPLIT_STEPS,
                );
                boxes.into_iter().zip(items).filter(|(bounds, _)| bounds.valid())
            })
            .map(|(bounds, item)| (padded(bounds, error(item)), item))
            .unzip();
        boxes.extend(others);
        items.extend((triangles.len() as u32..).take(others.len()));
        Self::build(&boxes, items, TRIANGLES_IN_SLOT)
    }
}
