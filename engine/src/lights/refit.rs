//! Fits the light tree to lights that have moved, on the GPU. Its shape stays.

use lucerna_framegraph::{Buffer, Graph, gpu_struct};

use super::tree::LightNode;
use crate::batch::{room_for, threads_for};
use crate::layout::{INSTANCE_ALIVE, InstanceOptics, NONE};
use crate::placed::Placed;
use crate::{Emitter, PackedBuffer, Snapshot};

/// A tree over this few lights takes less time to build than to refit.
const FEW_LIGHTS: usize = 256;
/// Refits make the tree choose lights less well, so it is built again after this many.
const MOST_REFITS: u32 = 120;

gpu_struct! {
    struct LightRefit {
        node_count: u32,
        _pad: [u32; 3],
    }
}

/// All about a tree's lights that a refit cannot change.
#[derive(Default, PartialEq)]
pub(super) struct TreeMembers {
    /// Each emitter, with its mesh's id, its instance's flags and extras, and what those hold.
    emitters: Vec<(Emitter, u64, [u32; 2], InstanceOptics)>,
    punctual_count: u32,
    /// Whether the GPU alone knows exactly where some of the triangles are.
    is_posed: bool,
}

impl TreeMembers {
    pub fn of(scene: &Snapshot, punctual_count: u32) -> Self {
        let mut members = Self { punctual_count, ..Self::default() };
        for &emitter in scene.emitters {
            let Some(Placed { instance, mesh, .. }) = Placed::at(scene, emitter.instance) else { continue };
            let style = [instance.flags & !INSTANCE_ALIVE, instance.extras];
            members.emitters.push((emitter, mesh.id, style, scene.extras[instance.extras as usize]));
            members.is_posed |= mesh.pose.is_some();
        }
        members
    }
}

/// What refitting needs to know of the tree that was last built.
pub(super) struct Refitter {
    members: TreeMembers,
    parents: PackedBuffer<u32>,
    /// By rank, each light's node.
    leaves: Vec<u32>,
    refits: u32,
}

impl Refitter {
    pub fn new() -> Self {
        let parents = PackedBuffer::new("light_parents");
        Self { members: TreeMembers::default(), parents, leaves: Vec::new(), refits: 0 }
    }

    /// Takes note of a new tree. Returns whether it must be refitted before it is used.
    pub fn follow(&mut self, members: TreeMembers, nodes: &[LightNode]) -> bool {
        self.leaves.resize(nodes.len().div_ceil(2), 0);
        self.parents.set(0, NONE);
        for (index, node) in (0..).zip(nodes) {
            match node.first_child {
                NONE => self.leaves[node.first_rank as usize] = index,
                child => [child, child + 1].into_iter().for_each(|child| self.parents.set(child, index)),
            }
        }
        (self.members, self.refits) = (members, 0);
        self.members.is_posed && !nodes.is_empty()
    }

    /// Whether the tree can be refitted to these lights, and that is better than building it again.
    pub fn suits(&self, members: &TreeMembers) -> bool {
        self.leaves.len() > FEW_LIGHTS && self.refits < MOST_REFITS && self.members == *members
    }

    /// The node of the light with this rank.
    pub fn leaf(&self, rank: u32) -> u32 {
        self.leaves[rank as usize]
    }

    /// Moves the emissive triangles to where their vertices are, and fits all nodes. Other lights' leaves must be current.
    pub fn refit(&mut self, graph: &mut Graph, scene: &Snapshot, nodes: &mut Buffer, lights: &mut Buffer) {
        self.refits += 1;
        let node_count = 2 * self.leaves.len() as u32 - 1;
        let parents = self.parents.upload(graph);
        let mut arrivals = graph.buffer::<u32>("light_arrivals", room_for(node_count as usize));
        graph.clear(&mut arrivals);
        (graph.compute("engine/refit_lights.hlsl").bind(scene.shape_bindings))
            .read("parents", &parents)
            .read_write("arrivals", &mut arrivals)
            .read_write("nodes", nodes)
            .read_write("lights", lights)
            .constants(LightRefit { node_count, _pad: [0; 3] })
            .dispatch(threads_for(node_count));
    }
}
