//! The top level: a large tree that is refitted, and a small one over what does not fit in it.
//!
//! An instance that moves a little is refitted in the settled tree. One that is new or has jumped goes to the recent
//! tree, which is built again whenever it changes. When that grows large, or the settled tree wears out, another
//! thread builds a new settled tree while frames go on.

use std::collections::BTreeSet;
use std::thread::JoinHandle;

use obvhs::aabb::Aabb;
use rayon::prelude::*;

use super::forest::{BvhLeaf, Forest, Plot, Root};
use super::tree::{Effort, MovingTree, Tree};
use crate::layout::NONE;

/// A recent tree this small is never worth settling.
const FEW_INSTANCES: usize = 512;
/// Nor is one with this many times fewer instances than the settled tree.
const SETTLED_PER_RECENT: usize = 64;
/// The fewest instances that one thread takes.
const BATCH: usize = 2048;

/// An instance's box and leaf, or `None` if the slot holds nothing for these trees.
pub trait Entries: Fn(u32) -> Option<(Aabb, BvhLeaf)> + Sync {}
impl<F: Fn(u32) -> Option<(Aabb, BvhLeaf)> + Sync> Entries for F {}

struct Settled {
    moving: MovingTree,
    /// For each slot, its leaf or `NONE`.
    leaf_of: Vec<u32>,
}

impl Settled {
    /// Reads the entries now, and returns the work of building their tree.
    fn job(slot_count: u32, entry: &impl Entries) -> impl FnOnce() -> Self + Send + 'static {
        let (boxes, slots): (Vec<_>, Vec<_>) =
            (0..slot_count).into_par_iter().filter_map(|slot| Some((entry(slot)?.0, slot))).unzip();
        move || {
            let mut tree = Tree::over_instances(&boxes, (0..boxes.len() as u32).collect(), Effort::Thorough);
            let leaf_boxes = tree.items.iter().map(|&item| boxes[item as usize]).collect();
            let mut leaf_of = vec![NONE; slot_count as usize];
            for (leaf, item) in (0..).zip(&mut tree.items) {
                *item = slots[*item as usize];
                leaf_of[*item as usize] = leaf;
            }
            Self { moving: MovingTree::new(tree, leaf_boxes), leaf_of }
        }
    }
}

#[derive(Default)]
pub struct InstanceTrees {
    settled: Option<Settled>,
    settled_plot: Plot,
    recent: BTreeSet<u32>,
    recent_plot: Plot,
    /// The next settled tree, and the slots that have changed since it was begun.
    next: Option<(JoinHandle<Settled>, Vec<u32>)>,
}

impl InstanceTrees {
    /// Follows the changes to `slots`.
    pub fn update(&mut self, forest: &mut Forest, slots: &[u32], slot_count: u32, entry: impl Entries) {
        let mut recent_changed = false;
        if self.settled.is_none() && slots.iter().filter(|&&slot| entry(slot).is_some()).nth(FEW_INSTANCES).is_some() {
            // There is nothing to trace meanwhile, so the frame waits for this tree.
            self.next = None;
            self.settle(forest, Settled::job(slot_count, &entry)(), &entry);
            recent_changed = true;
        } else if let Some((thread, mut missed)) = self.next.take_if(|(thread, _)| thread.is_finished()) {
            self.settle(forest, thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), &entry);
            missed.extend(slots);
            self.follow(forest, &missed, &entry);
            recent_changed = true;
        } else {
            recent_changed |= self.follow(forest, slots, &entry);
            self.note_for_next(slots, slot_count);
        }
        if recent_changed {
            self.build_recent(forest, &entry);
        }
        let is_crowded = self.recent.len() > FEW_INSTANCES.max(self.settled_plot.leaves.len() / SETTLED_PER_RECENT);
        if self.next.is_none() && (is_crowded || self.settled.as_ref().is_some_and(|settled| settled.moving.is_worn()))
        {
            self.next = Some((std::thread::spawn(in_background(Settled::job(slot_count, &entry))), Vec::new()));
        }
    }

    /// The depth of the deeper tree, or 0 if there are no instances.
    pub fn depth(&self) -> u32 {
        self.settled_plot.depth.max(self.recent_plot.depth)
    }

    fn note_for_next(&mut self, slots: &[u32], slot_count: u32) {
        let Some((_, missed)) = &mut self.next else { return };
        missed.extend(slots);
        if missed.len() > 2 * slot_count as usize {
            missed.par_sort_unstable();
            missed.dedup();
        }
    }

    fn settle(&mut self, forest: &mut Forest, settled: Settled, entry: &impl Entries) {
        forest.clear(&mut self.settled_plot);
        self.settled_plot =
            forest.plant(&settled.moving.tree, |slot| entry(slot).map(|(_, leaf)| leaf).unwrap_or_default());
        forest.set_root(Root::Settled, &self.settled_plot);
        self.settled = Some(settled);
        self.recent.clear();
    }

    /// Moves these slots in the settled tree, or else to the recent one. Returns whether the recent one changed.
    fn follow(&mut self, forest: &mut Forest, slots: &[u32], entry: &impl Entries) -> bool {
        let entries: Vec<_> = slots.par_iter().with_min_len(BATCH).map(|&slot| entry(slot)).collect();
        let plot = &self.settled_plot;
        let mut recent_changed = false;
        for (&slot, mut entry) in slots.iter().zip(entries) {
            if let Some(Settled { moving, leaf_of }) = &mut self.settled
                && let Some(&leaf) = leaf_of.get(slot as usize).filter(|&&leaf| leaf != NONE)
            {
                let (bounds, record) = entry
                    .take_if(|(bounds, _)| moving.is_near(leaf, bounds))
                    .unwrap_or((Aabb::empty(), BvhLeaf::default()));
                moving.move_leaf(leaf, bounds);
                forest.leaves.set(plot.leaves.start + leaf, record);
            }
            recent_changed |= entry.is_some() | self.recent.remove(&slot);
            self.recent.extend(entry.map(|_| slot));
        }
        if let Some(settled) = &mut self.settled {
            settled.moving.refit(|index, node| forest.nodes.set(plot.nodes.start + index, plot.node(node)));
            forest.set_root(Root::Settled, plot);
        }
        recent_changed
    }

    fn build_recent(&mut self, forest: &mut Forest, entry: &impl Entries) {
        forest.clear(&mut self.recent_plot);
        let (boxes, leaves): (Vec<_>, Vec<_>) = self.recent.iter().filter_map(|&slot| entry(slot)).unzip();
        if !boxes.is_empty() {
            let effort = if boxes.len() <= FEW_INSTANCES { Effort::Thorough } else { Effort::Quick };
            let tree = Tree::over_instances(&boxes, (0..boxes.len() as u32).collect(), effort);
            self.recent_plot = forest.plant(&tree, |item| leaves[item as usize]);
        }
        forest.set_root(Root::Recent, &self.recent_plot);
    }
}

/// Keeps a job's parallel parts off the threads that frames need.
fn in_background<T: Send>(job: impl FnOnce() -> T + Send) -> impl FnOnce() -> T + Send {
    move || match rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads().div_ceil(4)).build() {
        Ok(pool) => pool.install(job),
        Err(_) => job(),
    }
}
