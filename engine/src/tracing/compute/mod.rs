//! The `compute` tracer's trees.
//!
//! What is used once and has not moved is merged into one tree in world space, which is the fastest to trace. All else
//! is an instance of its mesh's own tree.

mod forest;
mod instances;
mod merged;
mod moving_tree;
mod shapes;
mod tree;
mod tree_build;
mod widen;

use lucerna_framegraph::{Bindings, Graph};

use self::forest::Forest;
use self::instances::InstanceTrees;
use self::merged::Merged;
use self::shapes::MeshTrees;
use super::ChangedSlots;
use crate::Snapshot;
use crate::layout::NONE;
use crate::placed::Placed;

/// Stack sizes are multiples of this, so that few changes to the scene need another shader.
const STACK_STEP: u32 = 8;
/// Beyond one entry for each level: the roots not yet visited, and the leaves left on entering an instance.
const STACK_EXTRA: u32 = 2;

pub struct Trees {
    forest: Forest,
    merged: Merged,
    shapes: MeshTrees,
    instances: InstanceTrees,
    /// For each mesh, an instance of it. A mesh that is posed has only one.
    users: Vec<u32>,
    /// These only grow, so that a scene at a threshold does not switch shaders back and forth.
    stack_size: u32,
    has_instances: bool,
}

impl Trees {
    /// Merges what can be merged. The first update must cover every slot.
    pub fn new(scene: &Snapshot) -> Self {
        let mut forest = Forest::new();
        let merged = Merged::new(&mut forest, scene);
        let (shapes, instances) = Default::default();
        Self { forest, merged, shapes, instances, users: Vec::new(), stack_size: 0, has_instances: false }
    }

    pub fn update(&mut self, graph: &mut Graph, scene: &Snapshot, changes: ChangedSlots) -> Bindings {
        let Self { forest, merged, shapes, instances, users, .. } = self;
        let mut slots = changes.instances;
        slots.extend(changes.meshes.iter().filter_map(|&mesh| users.get(mesh as usize)).filter(|&&slot| slot != NONE));
        merged.update(forest, scene, &slots);

        let loose = |slot| Placed::at(scene, slot).filter(|_| !merged.contains(slot));
        users.resize(scene.meshes.len(), NONE);
        for placed in slots.iter().filter_map(|&slot| Placed::at(scene, slot)) {
            users[placed.instance.mesh as usize] = placed.slot;
        }
        shapes.update(forest, scene, &changes.meshes, slots.iter().filter_map(|&slot| loose(slot)));
        let entry = |slot| {
            loose(slot).map(|placed| (placed.bounds(), shapes.leaf(placed))).filter(|(b, _)| b.diagonal().is_finite())
        };
        instances.update(forest, slots, scene.instances.len() as u32, entry);

        self.has_instances |= instances.depth() > 0;
        let depth = merged.depth().max(instances.depth() + shapes.depth());
        self.stack_size = self.stack_size.max((depth + STACK_EXTRA).next_multiple_of(STACK_STEP));
        let roots = if self.has_instances { forest::ROOTS } else { 1 };
        self.forest.upload(graph).define("TRACE_ROOTS", roots).define("TRACE_STACK", self.stack_size)
    }
}
