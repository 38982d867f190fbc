//! The top level: a few trees of instances, each much smaller than the one before.
//!
//! An instance that moves a little is refitted in its tree. Those that are new or have jumped get a new tree, which
//! takes in the smaller ones, so each is built into a tree only a few times. When the later trees grow large, or any
//! wears out, another thread builds one tree over everything while frames go on.

use std::thread::JoinHandle;

use obvhs::aabb::Aabb;
use rayon::prelude::*;

use super::forest::{BvhLeaf, Forest, Plot, TIERS};
use super::moving_tree::MovingTree;
use super::tree::Tree;
use super::tree_build::Effort;

/// A tree this small is quick to build well, and never worth keeping apart.
const FEW_INSTANCES: usize = 512;
/// A new tree takes in the last one unless that is this many times larger.
const TIER_RATIO: usize = 2;
/// All is built again once the later trees hold one instance for this many in the first.
const FIRST_PER_LATER: usize = 64;
/// The fewest instances that one thread takes.
const BATCH: usize = 2048;

/// An instance's box and leaf, or `None` if the slot holds nothing for these trees.
pub trait Entries: Fn(u32) -> Option<(Aabb, BvhLeaf)> + Sync {}
impl<F: Fn(u32) -> Option<(Aabb, BvhLeaf)> + Sync> Entries for F {}

/// Reads the entries of `slots` now, and returns the work of building their tree, whose items are slots.
fn build_job(
    slots: impl IntoParallelIterator<Item = u32>,
    entry: &impl Entries,
    effort: Effort,
) -> impl FnOnce() -> MovingTree + Send + 'static {
    let (boxes, slots): (Vec<_>, Vec<_>) =
        slots.into_par_iter().filter_map(|slot| Some((entry(slot)?.0, slot))).unzip();
    move || {
        let mut tree = Tree::over_instances(&boxes, effort);
        let leaf_boxes = tree.items.iter().map(|&item| boxes[item as usize]).collect();
        tree.items.iter_mut().for_each(|item| *item = slots[*item as usize]);
        MovingTree::new(tree, leaf_boxes)
    }
}

struct Tier {
    moving: MovingTree,
    plot: Plot,
}

impl Tier {
    fn len(&self) -> usize {
        self.plot.leaves.len()
    }
}

/// The tier and the leaf that hold an instance.
type Home = Option<(u8, u32)>;

#[derive(Default)]
pub struct InstanceTrees {
    tiers: Vec<Tier>,
    /// By slot.
    homes: Vec<Home>,
    /// The tree that will replace all the tiers, and the slots that have changed since it was begun.
    next: Option<(JoinHandle<MovingTree>, Vec<u32>)>,
}

impl InstanceTrees {
    /// Follows the changes to `slots`.
    pub fn update(&mut self, forest: &mut Forest, mut slots: Vec<u32>, slot_count: u32, entry: impl Entries) {
        self.homes.resize(slot_count as usize, None);
        if let Some((thread, missed)) = self.next.take_if(|(thread, _)| thread.is_finished()) {
            self.tiers.drain(..).for_each(|mut tier| forest.clear(&mut tier.plot));
            self.homes.fill(None);
            self.push(forest, thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), &entry);
            slots.extend(missed);
        } else if slots.is_empty() {
            return;
        }
        slots.par_sort_unstable();
        slots.dedup();
        let homeless = self.follow(forest, &slots, &entry);
        if !homeless.is_empty() {
            self.house(forest, homeless, &entry);
        }
        for Tier { moving, plot } in &mut self.tiers {
            moving.refit(|index, node| forest.nodes.set(plot.nodes.start + index, plot.node(node)));
        }
        forest.set_tiers(self.tiers.iter().map(|tier| (&tier.plot, tier.moving.bounds())));

        if let Some((_, missed)) = &mut self.next {
            missed.extend(slots);
            if missed.len() > 2 * slot_count as usize {
                missed.par_sort_unstable();
                missed.dedup();
            }
        } else if self.needs_rebuild() {
            let job = build_job(0..slot_count, &entry, Effort::Thorough);
            self.next = Some((std::thread::spawn(in_background(job)), Vec::new()));
        }
    }

    /// The most nodes on a path from the node over the tiers, or 0 if there are no instances.
    pub fn depth(&self) -> u32 {
        self.tiers.iter().map(|tier| tier.plot.depth + 1).max().unwrap_or(0)
    }

    fn needs_rebuild(&self) -> bool {
        let Some((first, later)) = self.tiers.split_first() else { return false };
        let is_crowded = later.iter().map(Tier::len).sum::<usize>() > FEW_INSTANCES.max(first.len() / FIRST_PER_LATER);
        is_crowded || self.tiers.iter().any(|tier| tier.moving.is_worn())
    }

    /// Moves or removes these slots' leaves. Returns the slots that need a leaf and have none.
    fn follow(&mut self, forest: &mut Forest, slots: &[u32], entry: &impl Entries) -> Vec<u32> {
        let entries: Vec<_> = slots.par_iter().with_min_len(BATCH).map(|&slot| entry(slot)).collect();
        let mut homeless = Vec::new();
        for (&slot, mut entry) in slots.iter().zip(entries) {
            if let Some((tier, leaf)) = self.homes[slot as usize] {
                let Tier { moving, plot } = &mut self.tiers[usize::from(tier)];
                let staying = entry.take_if(|(bounds, _)| moving.is_near(leaf, bounds));
                self.homes[slot as usize].take_if(|_| staying.is_none());
                let (bounds, record) = staying.unwrap_or((Aabb::empty(), BvhLeaf::default()));
                moving.move_leaf(leaf, bounds);
                forest.leaves.set(plot.leaves.start + leaf, record);
            }
            homeless.extend(entry.map(|_| slot));
        }
        homeless
    }

    /// Gives `slots` a new tier, with those of the tiers that are too small to keep beside it.
    fn house(&mut self, forest: &mut Forest, mut slots: Vec<u32>, entry: &impl Entries) {
        loop {
            let count = self.tiers.len();
            let is_small = |last: &mut Tier| count == TIERS || last.len() < FEW_INSTANCES.max(TIER_RATIO * slots.len());
            let Some(mut last) = self.tiers.pop_if(is_small) else { break };
            let lives_there = |&(leaf, slot): &(u32, u32)| self.homes[slot as usize] == Some((count as u8 - 1, leaf));
            slots.extend((0..).zip(last.moving.tree.items).filter(lives_there).map(|(_, slot)| slot));
            forest.clear(&mut last.plot);
        }
        let effort =
            if self.tiers.is_empty() || slots.len() <= FEW_INSTANCES { Effort::Thorough } else { Effort::Quick };
        self.push(forest, build_job(slots, entry, effort)(), entry);
    }

    fn push(&mut self, forest: &mut Forest, moving: MovingTree, entry: &impl Entries) {
        for (leaf, &slot) in (0..).zip(&moving.tree.items) {
            self.homes[slot as usize] = Some((self.tiers.len() as u8, leaf));
        }
        let plot = forest.plant(&moving.tree, |slot| entry(slot).map(|(_, leaf)| leaf).unwrap_or_default());
        self.tiers.push(Tier { moving, plot });
    }
}

/// Keeps a job's parallel parts off the threads that frames need.
fn in_background<T: Send>(job: impl FnOnce() -> T + Send) -> impl FnOnce() -> T + Send {
    move || match rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads().div_ceil(4)).build() {
        Ok(pool) => pool.install(job),
        Err(_) => job(),
    }
}
