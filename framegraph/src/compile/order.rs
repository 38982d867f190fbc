//! Builds the graph of dependencies between live passes, and sorts it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use petgraph::graph::{DiGraph, NodeIndex};

use super::model::{Cells, Frame};
use crate::{Error, Result};

/// The indices of the live passes: in the order of their declaration as far as possible, or else shuffled.
pub(super) fn order(frame: &Frame, cells: &Cells, is_live: &[bool], shuffle: Option<u64>) -> Result<Vec<usize>> {
    let graph = dependencies(frame, cells, is_live);
    let mut waiting_for = vec![0u32; graph.node_count()];
    graph.raw_edges().iter().for_each(|edge| waiting_for[edge.target().index()] += 1);

    let mut random = shuffle.map(fastrand::Rng::with_seed);
    let mut queued = |pass: usize| Reverse((random.as_mut().map_or(0, |random| random.u32(..)), pass));
    let is_first = |pass: &usize| is_live[*pass] && waiting_for[*pass] == 0;
    let mut ready: BinaryHeap<_> = (0..is_live.len()).filter(is_first).map(&mut queued).collect();
    let mut order = Vec::with_capacity(is_live.len());
    while let Some(Reverse((_, pass))) = ready.pop() {
        order.push(pass);
        for next in graph.neighbors(NodeIndex::new(pass)).map(NodeIndex::index) {
            waiting_for[next] -= 1;
            if waiting_for[next] == 0 {
                ready.push(queued(next));
            }
        }
    }
    if waiting_for.iter().any(|&count| count > 0) { Err(cycle(frame, &graph)) } else { Ok(order) }
}

/// An edge for each read after a write, write after a write, write after a read, and explicit `after`.
fn dependencies(frame: &Frame, cells: &Cells, is_live: &[bool]) -> DiGraph<(), ()> {
    let mut graph = DiGraph::with_capacity(frame.passes.len(), 4 * frame.passes.len());
    frame.passes.iter().for_each(|_| _ = graph.add_node(()));
    let mut last_writer: Vec<Option<u32>> = vec![None; cells.count];
    // The readers since each cell's last write, as linked lists in one array of (pass, next).
    let mut last_reader: Vec<Option<u32>> = vec![None; cells.count];
    let mut readers: Vec<(u32, Option<u32>)> = Vec::with_capacity(4 * frame.passes.len());
    // The pass to which each pass last got an edge, which keeps edges from being repeated.
    let mut last_target = vec![u32::MAX; frame.passes.len()];

    for (index, pass) in (0u32..).zip(&frame.passes).filter(|(index, _)| is_live[*index as usize]) {
        let mut depend_on = |earlier: u32| {
            if std::mem::replace(&mut last_target[earlier as usize], index) != index {
                graph.add_edge(earlier.into(), index.into(), ());
            }
        };
        pass.after.iter().copied().filter(|&earlier| is_live[earlier as usize]).for_each(&mut depend_on);
        for access in &pass.accesses {
            for cell in cells.of(access) {
                last_writer[cell].into_iter().filter(|&writer| writer != index).for_each(&mut depend_on);
                if access.effect.writes() {
                    let links = std::iter::successors(last_reader[cell].take(), |&link| readers[link as usize].1);
                    links
                        .map(|link| readers[link as usize].0)
                        .filter(|&reader| reader != index)
                        .for_each(&mut depend_on);
                    last_writer[cell] = Some(index);
                } else {
                    readers.push((index, last_reader[cell].replace(readers.len() as u32)));
                }
            }
        }
    }
    graph
}

fn cycle(frame: &Frame, graph: &DiGraph<(), ()>) -> Error {
    let is_cycle = |passes: &Vec<NodeIndex>| passes.len() > 1 || graph.contains_edge(passes[0], passes[0]);
    let mut passes =
        petgraph::algo::kosaraju_scc(graph).into_iter().find(is_cycle).expect("the sort left passes waiting");
    passes.sort();
    let names: Vec<_> = passes.iter().map(|pass| format!("`{}`", frame.passes[pass.index()].name)).collect();
    let problem = format!("these passes wait for one another in a cycle: {}; remove an `after`", names.join(", "));
    Error::pass(&frame.passes[passes[0].index()].name, problem)
}
