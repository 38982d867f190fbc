//! Sorts the passes so that each comes after those that it waits for.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use petgraph::graph::NodeIndex;

use super::dependencies::Dependencies;
use super::model::FrameOutline;
use crate::{Error, Result};

/// The indices of the live passes: in the order of their declaration as far as possible, or else shuffled.
pub(super) fn order(
    frame: &FrameOutline,
    graph: &Dependencies,
    is_live: &[bool],
    shuffle: Option<u64>,
) -> Result<Vec<usize>> {
    let is_sorted = shuffle.is_none() && graph.raw_edges().iter().all(|edge| edge.source() < edge.target());
    // Culled passes are sorted too, because a hazard between two live ones may run through them.
    let mut order = if is_sorted { (0..is_live.len()).collect() } else { sort(graph, shuffle) };
    if order.len() < is_live.len() {
        return Err(cycle(frame, graph));
    }
    order.retain(|&pass| is_live[pass]);
    Ok(order)
}

/// Kahn's algorithm. It leaves out the passes that are in a cycle or wait for one.
fn sort(graph: &Dependencies, shuffle: Option<u64>) -> Vec<usize> {
    let count = graph.node_count();
    let mut waiting_for = vec![0u32; count];
    graph.raw_edges().iter().for_each(|edge| waiting_for[edge.target().index()] += 1);

    let mut random = shuffle.map(fastrand::Rng::with_seed);
    let mut queued = |pass: usize| Reverse((random.as_mut().map_or(0, |random| random.u32(..)), pass));
    let mut ready: BinaryHeap<_> = (0..count).filter(|&pass| waiting_for[pass] == 0).map(&mut queued).collect();
    let mut order = Vec::with_capacity(count);
    while let Some(Reverse((_, pass))) = ready.pop() {
        order.push(pass);
        for next in graph.neighbors(NodeIndex::new(pass)).map(NodeIndex::index) {
            waiting_for[next] -= 1;
            if waiting_for[next] == 0 {
                ready.push(queued(next));
            }
        }
    }
    order
}

fn cycle(frame: &FrameOutline, graph: &Dependencies) -> Error {
    let is_cycle = |passes: &Vec<NodeIndex>| passes.len() > 1 || graph.contains_edge(passes[0], passes[0]);
    let mut passes =
        petgraph::algo::kosaraju_scc(graph).into_iter().find(is_cycle).expect("the sort left passes waiting");
    passes.sort();
    let names: Vec<_> = passes.iter().map(|pass| format!("`{}`", frame.passes[pass.index()].name)).collect();
    let problem = format!("these passes wait for one another in a cycle: {}; remove an `after`", names.join(", "));
    Error::pass(&frame.passes[passes[0].index()].name, problem)
}
