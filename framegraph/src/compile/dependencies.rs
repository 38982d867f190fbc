//! Builds the graph of which passes wait for which. Culling, ordering and the reports all work on it.

use petgraph::graph::DiGraph;

use super::model::{Cells, Effect, FrameOutline, PassNode};

/// Why one pass waits for another. A number is an index into [`FrameOutline::resources`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dependency {
    /// It sees, or keeps part of, what the other wrote to this resource.
    Contents(u32),
    /// It replaces what the other wrote to this resource, or changes what the other read from it.
    Hazard(u32),
    /// It asked to, with `after`.
    Explicit,
}

/// A node for each pass, with the pass's index, and an edge to it from each pass that it waits for.
pub type Dependencies = DiGraph<(), Dependency>;

/// The passes that have touched one subresource since it was last written.
#[derive(Clone, Copy, Default)]
struct CellUsers {
    writer: Option<u32>,
    /// The head of a linked list in [`DependencyFinder::readers`].
    last_reader: Option<u32>,
}

struct DependencyFinder<'a> {
    cells: &'a Cells,
    graph: Dependencies,
    users: Vec<CellUsers>,
    /// Each reading pass, with the link to the reader before it.
    readers: Vec<(u32, Option<u32>)>,
    /// The newest edge from each pass, which keeps an image's many subresources from repeating it.
    newest_edges: Vec<Option<(u32, Dependency)>>,
}

pub(super) fn dependencies(frame: &FrameOutline, cells: &Cells) -> Dependencies {
    let count = frame.passes.len();
    let mut finder = DependencyFinder {
        cells,
        graph: DiGraph::with_capacity(count, 4 * count),
        users: vec![CellUsers::default(); cells.count],
        readers: Vec::with_capacity(4 * count),
        newest_edges: vec![None; count],
    };
    frame.passes.iter().for_each(|_| _ = finder.graph.add_node(()));
    for (index, pass) in (0..).zip(&frame.passes) {
        finder.add_edges(index, pass);
        finder.note_uses(index, pass);
    }
    finder.graph
}

impl DependencyFinder<'_> {
    fn add_edges(&mut self, index: u32, pass: &PassNode) {
        let mut wait_for = |earlier: u32, reason| {
            if self.newest_edges[earlier as usize].replace((index, reason)) != Some((index, reason)) {
                self.graph.add_edge(earlier.into(), index.into(), reason);
            }
        };
        pass.after.iter().for_each(|&earlier| wait_for(earlier, Dependency::Explicit));
        for access in &pass.accesses {
            let (contents, hazard) = (Dependency::Contents(access.resource), Dependency::Hazard(access.resource));
            for cell in self.cells.of(access) {
                let CellUsers { writer, last_reader } = self.users[cell];
                if let Some(writer) = writer {
                    wait_for(writer, if access.effect == Effect::Overwrite { hazard } else { contents });
                }
                let mut link = last_reader.filter(|_| access.effect.writes());
                while let Some((reader, next)) = link.map(|link| self.readers[link as usize]) {
                    wait_for(reader, hazard);
                    link = next;
                }
            }
        }
    }

    fn note_uses(&mut self, index: u32, pass: &PassNode) {
        for access in &pass.accesses {
            for cell in self.cells.of(access) {
                let users = &mut self.users[cell];
                if access.effect.writes() {
                    *users = CellUsers { writer: Some(index), last_reader: None };
                } else {
                    self.readers.push((index, users.last_reader.replace(self.readers.len() as u32)));
                }
            }
        }
    }
}
