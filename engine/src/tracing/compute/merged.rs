//! One tree in world space over the meshes that are used once, and the procedural shapes.

use std::sync::Arc;

use glam::Vec4;
use lucerna_content::Geometry;
use obvhs::triangle::Triangle;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::forest::{BvhLeaf, Forest, Plot, traced_flags};
use super::tree::Tree;
use crate::Snapshot;
use crate::placed::{Placed, corners};

/// What an instance's leaves were made from.
struct MergedObject {
    rows: [Vec4; 3],
    flags: u32,
    /// Holding it also makes a posed mesh move to another address.
    geometry: Arc<Geometry>,
    /// Filled in when the first member leaves.
    leaves: Vec<u32>,
}

impl MergedObject {
    fn new(placed: Placed) -> Self {
        Self {
            rows: placed.instance.rows,
            flags: traced_flags(placed),
            geometry: placed.mesh.geometry.clone(),
            leaves: Vec::new(),
        }
    }

    fn is(&self, placed: Placed) -> bool {
        (self.rows, self.flags) == (placed.instance.rows, traced_flags(placed))
            && Arc::ptr_eq(&self.geometry, &placed.mesh.geometry)
    }
}

/// An instance leaves this tree when it changes, and nothing joins it.
#[derive(Default)]
pub struct Merged {
    plot: Plot,
    members: FxHashMap<u32, MergedObject>,
    knows_leaves: bool,
    dead_leaves: usize,
}

impl Merged {
    pub fn new(forest: &mut Forest, scene: &Snapshot) -> Self {
        let alive = || (0..scene.instances.len() as u32).filter_map(|slot| Placed::at(scene, slot));
        let mut uses = vec![0_u32; scene.meshes.len()];
        alive().for_each(|placed| uses[placed.instance.mesh as usize] += 1);
        let fits = |placed: &Placed| {
            (uses[placed.instance.mesh as usize] == 1 || placed.triangles().is_none())
                && placed.bounds().diagonal().is_finite()
        };
        Self::over(forest, alive().filter(fits).collect())
    }

    fn over(forest: &mut Forest, members: Vec<Placed>) -> Self {
        let triangles: Vec<BvhLeaf> = members.par_iter().flat_map(|&placed| world_triangles(placed)).collect();
        let procedurals = Vec::from_iter(members.iter().copied().filter(|placed| placed.triangles().is_none()));
        let shapes: Vec<Triangle> = triangles.par_iter().map(BvhLeaf::shape).collect();
        let tree = Tree::over_triangles(&shapes, &Vec::from_iter(procedurals.iter().map(Placed::bounds)));
        let plot = forest.plant(&tree, |item| match triangles.get(item as usize) {
            Some(&triangle) => triangle,
            None => BvhLeaf::procedural(procedurals[item as usize - triangles.len()]),
        });
        forest.set_merged(&plot);
        Self {
            plot,
            members: members.into_iter().map(|placed| (placed.slot, MergedObject::new(placed))).collect(),
            ..Self::default()
        }
    }

    pub fn contains(&self, slot: u32) -> bool {
        self.members.contains_key(&slot)
    }

    pub fn depth(&self) -> u32 {
        self.plot.depth
    }

    /// Drops the members among `slots` that are no longer as they were.
    pub fn update(&mut self, forest: &mut Forest, scene: &Snapshot, slots: &[u32]) {
        for &slot in slots {
            if self.members.get(&slot).is_some_and(|member| !Placed::at(scene, slot).is_some_and(|now| member.is(now)))
            {
                self.evict(forest, slot);
            }
        }
        // Dead leaves still cost box tests.
        if 2 * self.dead_leaves > self.plot.leaves.len() {
            forest.clear(&mut self.plot);
            let mut slots = Vec::from_iter(self.members.keys().copied());
            slots.sort_unstable();
            *self = Self::over(forest, slots.into_iter().filter_map(|slot| Placed::at(scene, slot)).collect());
        }
    }

    fn evict(&mut self, forest: &mut Forest, slot: u32) {
        if !std::mem::replace(&mut self.knows_leaves, true) {
            for leaf in self.plot.leaves.clone() {
                let owner = forest.leaves.as_slice()[leaf as usize].slot();
                self.members.entry(owner).and_modify(|member| member.leaves.push(leaf));
            }
        }
        let leaves = self.members.remove(&slot).map(|member| member.leaves).unwrap_or_default();
        self.dead_leaves += leaves.len();
        leaves.into_iter().for_each(|leaf| forest.leaves.set(leaf, BvhLeaf::default()));
    }
}

fn world_triangles(placed: Placed) -> impl ParallelIterator<Item = BvhLeaf> {
    let transform = placed.instance.transform();
    let (flags, mirrored) = (traced_flags(placed), placed.is_mirrored());
    placed.triangles().into_par_iter().flat_map(move |mesh| {
        let leaf = move |index| {
            BvhLeaf::triangle(corners(mesh, index, &transform), placed.slot, index as u32, flags, mirrored)
        };
        (0..mesh.triangles.len()).into_par_iter().with_min_len(4096).map(leaf)
    })
}
