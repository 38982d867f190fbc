//! Finds the passes that the frame's outputs need.

use petgraph::Direction::Incoming;
use petgraph::graph::NodeIndex;
use petgraph::visit::EdgeRef;

use super::dependencies::{Dependencies, Dependency};
use super::model::{Access, FrameOutline, PassNode};

/// For each pass, whether it has an effect outside the frame, or writes something that such a pass comes to see.
pub(super) fn live_passes(frame: &FrameOutline, dependencies: &Dependencies) -> Vec<bool> {
    let mut is_live: Vec<_> = frame.passes.iter().map(|pass| has_lasting_effect(frame, pass)).collect();
    // Contents only flow to later passes, so one walk backwards reaches every source.
    for pass in (0..is_live.len()).rev() {
        if !is_live[pass] {
            continue;
        }
        for edge in dependencies.edges_directed(NodeIndex::new(pass), Incoming) {
            is_live[edge.source().index()] |= matches!(edge.weight(), Dependency::Contents(_));
        }
    }
    is_live
}

fn has_lasting_effect(frame: &FrameOutline, pass: &PassNode) -> bool {
    let outlives_frame = |access: &Access| frame.resources[access.resource as usize].transient.is_none();
    pass.is_output || pass.accesses.iter().any(|access| access.effect.writes() && outlives_frame(access))
}
