//! Takes a graph from its declaration to the point of recording, and does as little of that again as it can.
//!
//! A frame that is declared like the last one reuses everything. Otherwise it is resolved, and reuses the plan of any
//! recent frame with the same structure.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::compile::{FrameOutline, Schedule, compile};
use crate::declare::Storage;
use crate::device::lock;
use crate::execute::transients::Transients;
use crate::pipeline::library::Library;
use crate::resolve::{Call, check_builds, resolve, signature};
use crate::{CompiledFrame, Graph, PassFacts, Result, facts};

/// The plans of this many different frames are kept.
const KEPT_PLANS: usize = 8;

/// All that recording needs besides the graph.
pub(crate) struct Planned {
    signature: Option<u64>,
    pub compiled: Arc<CompiledFrame>,
    /// For each pass that runs a shader.
    pub calls: Vec<Option<Call>>,
    /// For each transient resource in use, the object that stands for it.
    pub transients: Vec<Option<Storage>>,
    facts: Vec<PassFacts>,
}

#[derive(Default)]
pub(crate) struct Planner {
    schedule: Schedule,
    transients: Transients,
    /// The one used last comes first.
    plans: VecDeque<Arc<CompiledFrame>>,
    last: Option<Planned>,
}

impl Planner {
    pub fn set_schedule(&mut self, schedule: Schedule) {
        (self.schedule, self.last) = (schedule, None);
        self.plans.clear();
    }

    pub fn last_frame(&self) -> Option<Arc<CompiledFrame>> {
        self.plans.front().cloned()
    }

    pub fn last_facts(&self) -> &[PassFacts] {
        self.last.as_ref().map_or(&[], |planned| &planned.facts)
    }

    pub fn plan(&mut self, graph: &Graph, library: &Library) -> Result<&Planned> {
        if let Some(mistake) = &graph.mistake {
            return Err(mistake.clone());
        }
        check_builds(graph)?;
        let signature = signature(graph);
        let has_edits = std::mem::take(&mut lock(&library.shelf).has_edits);
        let has_swept = self.transients.begin_frame();
        let unchanged = self.last.take().filter(|last| signature.is_some() && last.signature == signature);
        let planned = match unchanged.filter(|_| !has_edits && !has_swept) {
            Some(planned) => planned,
            None => {
                let resolved = resolve(graph, library, &mut self.transients.footprints)?;
                let compiled = self.compile(resolved.frame, graph.device.info().limits.allocation_bytes)?;
                let transients = self.transients.realize(graph, &resolved.image_usages, &compiled.plan)?;
                let facts = facts::gather(graph, &compiled, &resolved.calls);
                Planned { signature, compiled, calls: resolved.calls, transients, facts }
            }
        };
        Ok(self.last.insert(planned))
    }

    fn compile(&mut self, frame: FrameOutline, largest_heap: u64) -> Result<Arc<CompiledFrame>> {
        let known = self.plans.iter().position(|known| known.frame == frame);
        let compiled = match known.and_then(|index| self.plans.remove(index)) {
            Some(compiled) => compiled,
            None => Arc::new(CompiledFrame { plan: compile(&frame, self.schedule, largest_heap)?, frame }),
        };
        self.plans.truncate(KEPT_PLANS - 1);
        self.plans.push_front(compiled.clone());
        Ok(compiled)
    }
}
