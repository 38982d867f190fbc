//! A compiled frame, for people and for other programs.

mod dot;
mod json;
mod svg;

use petgraph::Direction::Incoming;
use petgraph::graph::NodeIndex;
use petgraph::visit::EdgeRef;

use crate::compile::{Barrier, Dependency, FrameOutline, Plan};

/// A frame's structure, and the plan for running it.
#[derive(Debug)]
pub struct CompiledFrame {
    /// The passes and resources.
    pub frame: FrameOutline,
    /// The order, the barriers and the memory.
    pub plan: Plan,
}

/// One pass of a report.
struct Row<'a> {
    pass: usize,
    /// Its place among the passes that run, unless it is culled.
    step: Option<usize>,
    barriers: &'a [Barrier],
}

impl CompiledFrame {
    /// The size of the transient resources that are in use during a step.
    pub fn live_bytes(&self, step: usize) -> u64 {
        let lives = self.frame.resources.iter().zip(&self.plan.lifetimes);
        let live = lives.filter(|(_, life)| life.is_some_and(|life| (life.first..=life.last).contains(&(step as u32))));
        live.filter_map(|(resource, _)| resource.transient).map(|footprint| footprint.size).sum()
    }

    /// The passes in the order in which they run, with each culled one where it was declared.
    fn rows(&self) -> Vec<Row<'_>> {
        let mut steps = self.plan.steps.iter().enumerate();
        let row = |(pass, &is_live): (usize, &bool)| match is_live.then(|| steps.next()).flatten() {
            Some((index, step)) => {
                Row { pass: step.pass, step: Some(index), barriers: self.plan.barriers_before(step) }
            }
            None => Row { pass, step: None, barriers: &[] },
        };
        self.plan.is_live.iter().enumerate().map(row).collect()
    }

    /// The passes that `pass` waits for, each with the reason, in the order in which they were found.
    fn waits_for(&self, pass: usize) -> Vec<(usize, Dependency)> {
        let mut edges = Vec::new();
        for edge in self.plan.dependencies.edges_directed(NodeIndex::new(pass), Incoming) {
            let edge = (edge.source().index(), *edge.weight());
            edges.extend((!edges.contains(&edge)).then_some(edge));
        }
        edges.reverse();
        edges
    }

    fn describe_wait(&self, (earlier, reason): (usize, Dependency)) -> String {
        let name = |resource: u32| &self.frame.resources[resource as usize].name;
        let earlier = &self.frame.passes[earlier].name;
        match reason {
            Dependency::Contents(resource) => format!("needs {} from {earlier}", name(resource)),
            Dependency::Hazard(resource) => format!("changes {} after {earlier}", name(resource)),
            Dependency::Explicit => format!("runs after {earlier}"),
        }
    }

    fn describe(&self, barrier: &Barrier) -> String {
        let name = &self.frame.resources[barrier.resource as usize].name;
        let layouts = barrier.transition.map_or_else(String::new, |(old, new)| format!(", {old:?} to {new:?}"));
        format!("{name}: {:?} before {:?}{layouts}", barrier.from.stages, barrier.to.stages)
    }
}

/// Names may come from a scene, and neither XML nor DOT can hold control characters.
fn printable(text: &str) -> String {
    text.replace(|character: char| character.is_control() || matches!(character, '\u{fffe}' | '\u{ffff}'), "\u{fffd}")
}
