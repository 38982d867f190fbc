//! The second stage: a pure function from a frame's structure to a plan for running it. It needs no GPU.

mod barriers;
mod cull;
mod dependencies;
mod lifetimes;
mod model;
mod order;
mod placement;
pub mod random;
mod scope;
mod validate;

use std::ops::Range;

pub use barriers::Barrier;
pub use dependencies::{Dependencies, Dependency};
pub use lifetimes::Lifetime;
pub use model::{Access, Effect, Footprint, FrameOutline, PassKind, PassNode, ResourceNode, Subresources, Usage};
pub use placement::Placement;
pub use scope::Scope;
pub(crate) use scope::{RESTING_LAYOUT, layout};

use crate::Result;

/// Switches for finding a missing dependency: neither may change what a frame computes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Schedule {
    /// Runs the passes in a random valid order, from this seed, instead of the order of their declaration.
    pub shuffle: Option<u64>,
    /// Gives each transient resource memory of its own.
    pub no_aliasing: bool,
}

/// How to run a frame.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The passes that run, in order.
    pub steps: Vec<Step>,
    /// Which passes wait for which, the culled ones too.
    pub dependencies: Dependencies,
    /// For each pass, whether it runs.
    pub is_live: Vec<bool>,
    /// For each resource, the steps that use it, if any do.
    pub lifetimes: Vec<Option<Lifetime>>,
    /// For each transient resource in use, where it lives.
    pub placements: Vec<Option<Placement>>,
    /// The allocations that the transient resources share.
    pub heaps: Vec<Footprint>,
    /// How well they share them.
    pub transient_bytes: TransientBytes,
    barriers: Vec<Barrier>,
}

/// One pass that runs.
#[derive(Clone, Debug)]
pub struct Step {
    /// An index into [`FrameOutline::passes`].
    pub pass: usize,
    barriers: Range<usize>,
}

/// The memory of a frame's transient resources.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct TransientBytes {
    /// What they would take with no sharing.
    pub unaliased: u64,
    /// What the heaps take.
    pub allocated: u64,
    /// The most that is in use during any one pass, which no placement can beat.
    pub peak_live: u64,
}

impl Plan {
    /// The barriers before a step, which are recorded as one batch.
    pub fn barriers_before(&self, step: &Step) -> &[Barrier] {
        &self.barriers[step.barriers.clone()]
    }

    /// The barriers after the last step, which leave the images that outlive the frame in their resting layout.
    pub fn closing_barriers(&self) -> &[Barrier] {
        &self.barriers[self.steps.last().map_or(0, |step| step.barriers.end)..]
    }
}

/// Plans a frame, with heaps of at most `largest_heap` bytes.
pub fn compile(frame: &FrameOutline, schedule: Schedule, largest_heap: u64) -> Result<Plan> {
    let cells = model::Cells::new(frame);
    validate::validate(frame, &cells)?;
    let dependencies = dependencies::dependencies(frame, &cells);
    let is_live = cull::live_passes(frame, &dependencies);
    let order = order::order(frame, &dependencies, &is_live, schedule.shuffle)?;
    let lifetimes = lifetimes::lifetimes(frame, &order);
    let (unaliased, peak_live) = lifetimes::total_and_peak_bytes(frame, &lifetimes, order.len());
    let (placements, heaps) = placement::place(frame, &lifetimes, !schedule.no_aliasing, largest_heap);
    let (steps, barriers) = barriers::barriers(frame, &cells, &order, &placements);
    let allocated = heaps.iter().map(|heap| heap.size).sum();
    let transient_bytes = TransientBytes { unaliased, allocated, peak_live };
    Ok(Plan { steps, dependencies, is_live, lifetimes, placements, heaps, transient_bytes, barriers })
}
