//! The tree of instances. It is refitted above those that move, and built again when one is new or it is worn.

use glam::Vec3;
use lucerna_framegraph::{Buffer, DeviceInfo, Graph};
use rayon::prelude::*;

use super::forest::{Forest, TreeOf};
use super::still::builds_on_cpu;
use super::tree::Tree;
use crate::layout::NONE;
use crate::placed::Placed;
use crate::{IdSet, PackedBuffer, Snapshot};

/// An instance that moves stretches the boxes above it by an area of about the distance squared. The tree is worn when
/// those areas add up to this share of the scene's radius squared.
const WORN_SHARE: f64 = 0.25;
/// One far object makes that radius large. So the tree is also worn this many refits after an instance has left its box.
const MOST_STRETCHED_REFITS: u32 = 64;

/// Where an instance of the tree is now.
#[derive(Clone, Copy)]
pub struct Whereabouts {
    pub center: Vec3,
    /// The length of its box's diagonal.
    pub size: f32,
}

#[derive(Clone, Copy)]
struct SlotState {
    /// Its place in the list of slots, or `NONE`.
    place: u32,
    has_leaf: bool,
    /// The centre of its box: now, and when the tree was built.
    center: Vec3,
    built_center: Vec3,
}

impl SlotState {
    const UNUSED: Self = Self { place: NONE, has_leaf: false, center: Vec3::ZERO, built_center: Vec3::ZERO };

    fn stretch(&self) -> f64 {
        self.center.as_dvec3().distance_squared(self.built_center.as_dvec3())
    }
}

/// What has happened since the tree was built.
#[derive(Default)]
struct Wear {
    lacks_leaves: bool,
    stretch: f64,
    /// Counts from when an instance first left its box.
    stretched_refits: Option<u32>,
}

pub struct InstanceTree {
    /// The first `count` are the slots that the next build takes.
    slots: PackedBuffer<u32>,
    count: u32,
    states: Vec<SlotState>,
    leaf_count: u32,
    /// The slots that have changed since the tree was built, and those with leaves that have since it was last fitted.
    touched: IdSet,
    moved: Vec<u32>,
    wear: Wear,
}

impl InstanceTree {
    pub fn new() -> Self {
        let (states, touched, moved, wear) = Default::default();
        Self { slots: PackedBuffer::new("instance_slots"), count: 0, states, leaf_count: 0, touched, moved, wear }
    }

    /// Notes a change to a slot. With `None`, it holds nothing for this tree.
    pub fn follow(&mut self, slot: u32, now: Option<Whereabouts>) {
        if slot as usize >= self.states.len() {
            if now.is_none() {
                return;
            }
            self.states.resize(slot as usize + 1, SlotState::UNUSED);
        }
        let mut state = self.states[slot as usize];
        match now {
            None if state.place == NONE => return,
            None => self.unlist(std::mem::replace(&mut state.place, NONE)),
            Some(Whereabouts { center, size }) => {
                if state.place == NONE {
                    self.slots.set(self.count, slot);
                    (state.place, self.count) = (self.count, self.count + 1);
                }
                let stretch_before = state.stretch();
                state.center = center;
                self.wear.lacks_leaves |= !state.has_leaf;
                self.wear.stretch += state.stretch() - stretch_before;
                if state.stretch() > f64::from(size).powi(2) {
                    self.wear.stretched_refits.get_or_insert(0);
                }
            }
        }
        self.moved.extend(state.has_leaf.then_some(slot));
        self.touched.insert(slot);
        self.states[slot as usize] = state;
    }

    /// Refits the tree or builds it again, if anything has changed. With `all_moved`, each leaf has.
    pub fn update(
        &mut self,
        forest: &mut Forest,
        device: &DeviceInfo,
        scene: &Snapshot,
        all_moved: bool,
        may_wait: bool,
    ) {
        let moved = std::mem::take(&mut self.moved);
        if self.needs_build(scene) {
            self.build(forest, device, scene, may_wait);
        } else if self.leaf_count > 0 && (all_moved || moved.len() > self.leaf_count as usize / 2) {
            forest.refit(TreeOf::Instances);
        } else if !moved.is_empty() {
            forest.refit_instances(moved);
        }
        self.wear.stretched_refits.iter_mut().for_each(|refits| *refits += 1);
    }

    /// The slots that a build on the GPU takes.
    pub fn upload(&mut self, graph: &mut Graph) -> Buffer {
        self.slots.upload(graph)
    }

    fn needs_build(&self, scene: &Snapshot) -> bool {
        let Wear { lacks_leaves, stretch, stretched_refits } = self.wear;
        let is_worn = stretch > WORN_SHARE * f64::from(scene.bounds.radius()).powi(2)
            || stretched_refits.is_some_and(|refits| refits >= MOST_STRETCHED_REFITS);
        lacks_leaves || is_worn || self.count < self.leaf_count.div_ceil(2)
    }

    fn build(&mut self, forest: &mut Forest, device: &DeviceInfo, scene: &Snapshot, may_wait: bool) {
        if builds_on_cpu(device, self.count as usize, may_wait) {
            let slots = self.slots.as_slice()[..self.count as usize].par_iter();
            let (boxes, slots): (Vec<_>, _) =
                slots.filter_map(|&slot| Some((Placed::at(scene, slot)?.bounds(), slot))).unzip();
            forest.plant(TreeOf::Instances, Tree::over_instances(&boxes, slots));
        } else {
            forest.build(TreeOf::Instances, self.count, scene.bounds);
        }
        for slot in self.touched.iter() {
            let state = &mut self.states[slot as usize];
            (state.has_leaf, state.built_center) = (state.place != NONE, state.center);
        }
        self.touched.clear();
        (self.leaf_count, self.wear) = (self.count, Wear::default());
    }

    /// Fills a place in the list with the last slot.
    fn unlist(&mut self, place: u32) {
        self.count -= 1;
        let last = self.slots.as_slice()[self.count as usize];
        self.slots.set(place, last);
        self.states[last as usize].place = place;
    }
}
