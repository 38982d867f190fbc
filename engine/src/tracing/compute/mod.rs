//! The `compute` tracer's trees.
//!
//! What is used once and has not moved is merged into one tree in world space, which is the fastest to trace. All else
//! is an instance of its mesh's own tree. The CPU decides which trees are built or refitted, and graph passes do that.

mod cpu_build;
mod forest;
mod gpu_build;
mod instances;
mod jobs;
mod layout;
mod merged;
mod shapes;
mod still;
mod tree;
mod widen;

use lucerna_framegraph::{Bindings, Graph};
use rayon::prelude::*;

use self::forest::Forest;
use self::instances::{InstanceTree, Whereabouts};
use self::jobs::ItemSources;
use self::merged::Merged;
use self::shapes::MeshTrees;
use self::still::{StillTrees, TreeShapes};
use super::ChangedSlots;
use crate::Snapshot;
use crate::layout::NONE;
use crate::placed::Placed;

/// Stack sizes are multiples of this, so that few changes to the scene need another shader.
const STACK_STEP: u32 = 8;
/// Beyond one entry for each level: the roots not yet visited, and the leaves left on entering an instance.
const STACK_EXTRA: u32 = 2;
/// The fewest instances that are worth a task of their own.
const INSTANCES_PER_TASK: usize = 2048;

pub struct Trees {
    forest: Forest,
    merged: Merged,
    meshes: MeshTrees,
    instances: InstanceTree,
    still: StillTrees,
    /// For each mesh, an instance of it. A mesh whose pose changes has only one.
    users: Vec<u32>,
    is_new: bool,
}

impl Trees {
    /// The first update must cover every slot.
    pub fn new() -> Self {
        let (meshes, still, users) = Default::default();
        let (forest, merged, instances) = (Forest::new(), Merged::new(), InstanceTree::new());
        Self { forest, merged, meshes, instances, still, users, is_new: true }
    }

    pub fn update(&mut self, graph: &mut Graph, scene: &Snapshot, changes: ChangedSlots) -> Bindings {
        let is_first = std::mem::take(&mut self.is_new);
        let mut slots = changes.instances;
        let posed = changes.meshes.iter().filter_map(|&mesh| self.users.get(mesh as usize));
        slots.extend(posed.filter(|&&slot| slot != NONE));

        let merged = if is_first {
            Some(self.merged.gather(scene))
        } else {
            self.merged.update(&mut self.forest, scene, &slots)
        };
        self.meshes.update(&mut self.forest, &mut self.still, scene, &changes.meshes);
        let mut wanted = self.follow_instances(scene, &slots);
        wanted.extend(merged);
        let device = graph.device().info();
        // A scene that is on the screen already must not stall for its first trees.
        let may_wait = is_first && (scene.still_frames == 0 || device.is_software);
        self.still.build(&mut self.forest, device, wanted, may_wait);
        let has_new_roots = self.still.improve(&mut self.forest);
        self.instances.update(&mut self.forest, device, scene, has_new_roots, may_wait);

        let ((parts, part_count), slots) = (self.merged.upload(graph), self.instances.upload(graph));
        let bindings = scene.shape_bindings.clone().read("merged_parts", &parts).read("instance_slots", &slots);
        let trees = self.forest.update(graph, scene.instances.len(), ItemSources { bindings, part_count });
        // These only grow, so that a scene at a threshold does not switch shaders back and forth.
        let roots = if self.forest.has_instances() { forest::ROOTS } else { 1 };
        let stack_size = (self.forest.depth() + STACK_EXTRA).next_multiple_of(STACK_STEP);
        trees
            .define("TRACE_ROOTS", roots)
            .define("TRACE_STACK", stack_size)
            .define("TRACE_BREAKS_TIES", self.still.has_drafted())
    }

    /// Tells the tree of instances where these slots are. Returns the meshes that it then lacks trees for.
    fn follow_instances(&mut self, scene: &Snapshot, slots: &[u32]) -> Vec<TreeShapes> {
        let locate = |&slot: &u32| {
            let placed = Placed::at(scene, slot)?;
            let bounds = placed.bounds();
            let whereabouts = Whereabouts { center: bounds.center().into(), size: bounds.diagonal().length() };
            let is_loose = !self.merged.contains(slot);
            Some((placed.instance.mesh, is_loose, bounds.diagonal().is_finite().then_some(whereabouts)))
        };
        let found: Vec<_> = slots.par_iter().with_min_len(INSTANCES_PER_TASK).map(locate).collect();
        self.users.resize(scene.meshes.len(), NONE);
        let mut wanted = Vec::new();
        for (&slot, found) in slots.iter().zip(found) {
            let mut now = None;
            if let Some((mesh, is_loose, whereabouts)) = found {
                self.users[mesh as usize] = slot;
                if is_loose {
                    wanted.extend(self.meshes.require(scene, mesh));
                    now = whereabouts;
                }
            }
            self.instances.follow(slot, now);
        }
        wanted
    }
}
