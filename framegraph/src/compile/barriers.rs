//! Finds the barriers before each step, for each mip level and layer.
//!
//! Each frame starts with one barrier on everything, so hazards between frames need none of their own.

use ash::vk::{AccessFlags2, ImageLayout, PipelineStageFlags2};

use super::Step;
use super::model::{Cells, FrameOutline, PassNode, Subresources};
use super::placement::Placement;
use super::scope::{self, Scope};

/// Orders one use of a resource after earlier uses of it, or of its memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Barrier {
    /// An index into [`FrameOutline::resources`].
    pub resource: u32,
    /// The part of it.
    pub range: Subresources,
    /// What must finish.
    pub from: Scope,
    /// What must wait.
    pub to: Scope,
    /// The layout before and after, if an image changes layout.
    pub transition: Option<(ImageLayout, ImageLayout)>,
}

/// What has happened to a subresource since it was last written.
#[derive(Clone, Copy, Default)]
struct CellState {
    layout: ImageLayout,
    write: Scope,
    readers: PipelineStageFlags2,
    /// The bits of the scopes that already see the write.
    visible_to: u64,
}

impl CellState {
    /// What anything that changes the memory must wait for.
    fn pending(&self) -> Scope {
        // Reads need no flush, and without ray queries Vulkan forbids this one beside the stages of compute shaders.
        let access = self.write.access & !AccessFlags2::ACCELERATION_STRUCTURE_READ_KHR;
        Scope { stages: self.write.stages | self.readers, access }
    }
}

/// All that one pass does to one subresource.
#[derive(Clone, Copy)]
struct Touch {
    cell: usize,
    resource: u32,
    subresource: (u32, u32),
    scope: Scope,
    bits: u64,
    layout: ImageLayout,
    writes: bool,
}

struct Tracker<'a> {
    frame: &'a FrameOutline,
    cells: &'a Cells,
    states: Vec<CellState>,
    /// For each heap, the resources that last lay in its bytes, as `(start, end, resource)` in order.
    occupants: Vec<Vec<(u64, u64, u32)>>,
    is_started: Vec<bool>,
    barriers: Vec<Barrier>,
}

pub(super) fn barriers(
    frame: &FrameOutline,
    cells: &Cells,
    order: &[usize],
    placements: &[Option<Placement>],
) -> (Vec<Step>, Vec<Barrier>) {
    let mut tracker = Tracker {
        frame,
        cells,
        states: vec![CellState::default(); cells.count],
        occupants: Vec::new(),
        is_started: vec![false; frame.resources.len()],
        barriers: Vec::with_capacity(3 * order.len()),
    };
    let mut touches = Vec::new();
    let mut steps = Vec::with_capacity(order.len());
    for &pass in order {
        let first = tracker.barriers.len();
        gather_touches(frame, cells, &frame.passes[pass], &mut touches);
        for touch in &touches {
            if !std::mem::replace(&mut tracker.is_started[touch.resource as usize], true) {
                tracker.start(touch.resource, placements[touch.resource as usize]);
            }
            tracker.touch(touch, first);
        }
        steps.push(Step { pass, barriers: first..tracker.barriers.len() });
    }
    tracker.rest_images();
    (steps, tracker.barriers)
}

fn gather_touches(frame: &FrameOutline, cells: &Cells, pass: &PassNode, touches: &mut Vec<Touch>) {
    touches.clear();
    for access in &pass.accesses {
        let is_image = frame.resources[access.resource as usize].is_image;
        let layout = if is_image { scope::layout(access.usage) } else { ImageLayout::UNDEFINED };
        let (scope, bits) = (Scope::of(pass.kind, access.usage), scope::bit(pass.kind, access.usage));
        let (resource, writes) = (access.resource, access.effect.writes());
        for subresource in access.range.each() {
            touches.push(Touch {
                cell: cells.cell(resource, subresource),
                resource,
                subresource,
                scope,
                bits,
                layout,
                writes,
            });
        }
    }
    touches.sort_unstable_by_key(|touch| touch.cell);
    touches.dedup_by(|repeat, kept| {
        if repeat.cell == kept.cell {
            kept.scope |= repeat.scope;
            kept.bits |= repeat.bits;
            kept.writes |= repeat.writes;
        }
        repeat.cell == kept.cell
    });
}

impl Tracker<'_> {
    fn states_of(&mut self, resource: u32) -> &mut [CellState] {
        let whole = self.frame.resources[resource as usize].whole;
        &mut self.states[self.cells.cell(resource, (0, 0))..][..(whole.mip_count * whole.layer_count) as usize]
    }

    /// Sets a resource's state before its first use. A transient one waits for what its memory last held.
    fn start(&mut self, resource: u32, placement: Option<Placement>) {
        let node = &self.frame.resources[resource as usize];
        let mut state = CellState::default();
        if let Some((Placement { heap, offset }, footprint)) = placement.zip(node.transient) {
            self.occupants.resize(self.occupants.len().max(heap + 1), Vec::new());
            let mut occupants = std::mem::take(&mut self.occupants[heap]);
            let end = offset + footprint.size;
            let covered =
                occupants.partition_point(|other| other.1 <= offset)..occupants.partition_point(|other| other.0 < end);
            let evicted = &occupants[covered.clone()];
            for &(.., earlier) in evicted {
                self.states_of(earlier).iter().for_each(|earlier| state.write |= earlier.pending());
            }
            let before = evicted.first().filter(|other| other.0 < offset).map(|other| (other.0, offset, other.2));
            let after = evicted.last().filter(|other| other.1 > end).map(|other| (end, other.1, other.2));
            occupants.splice(covered, [before, Some((offset, end, resource)), after].into_iter().flatten());
            self.occupants[heap] = occupants;
        } else if node.is_image {
            state.layout = node.resting_layout;
        }
        self.states_of(resource).fill(state);
    }

    fn touch(&mut self, touch: &Touch, first_of_batch: usize) {
        let state = &mut self.states[touch.cell];
        let transition = (state.layout != touch.layout).then_some((state.layout, touch.layout));
        let mut from = Scope::default();
        if touch.writes || transition.is_some() {
            from = state.pending();
            // A change of layout counts as a write that is already visible to this use, and available to others.
            let write = if touch.writes { touch.scope } else { Scope { access: AccessFlags2::NONE, ..touch.scope } };
            let visible_to = if touch.writes { 0 } else { touch.bits };
            *state = CellState { layout: touch.layout, write, readers: PipelineStageFlags2::NONE, visible_to };
        } else {
            if touch.bits & !state.visible_to != 0 {
                from = state.write;
            }
            state.visible_to |= touch.bits;
            state.readers |= touch.scope.stages;
        }
        if transition.is_some() && from.stages.is_empty() {
            // This chains the transition to the barrier at the start of the frame.
            from.stages = touch.scope.stages;
        }
        if !from.stages.is_empty() {
            let (first_mip, first_layer) = touch.subresource;
            let range = Subresources { first_mip, first_layer, ..Subresources::SINGLE };
            self.push(Barrier { resource: touch.resource, range, from, to: touch.scope, transition }, first_of_batch);
        }
    }

    /// Adds a barrier to the batch, joined with those before it where they differ only in being neighbours.
    fn push(&mut self, mut barrier: Barrier, first_of_batch: usize) {
        while let Some(last) = self.barriers[first_of_batch..].last()
            && (Barrier { range: barrier.range, ..*last }) == barrier
            && let Some(range) = join(last.range, barrier.range)
        {
            barrier.range = range;
            self.barriers.pop();
        }
        self.barriers.push(barrier);
    }

    fn rest_images(&mut self) {
        let first = self.barriers.len();
        for (resource, node) in (0..).zip(&self.frame.resources) {
            if !node.is_image || node.transient.is_some() || !self.is_started[resource as usize] {
                continue;
            }
            for subresource in node.whole.each() {
                let cell = self.cells.cell(resource, subresource);
                if self.states[cell].layout != node.resting_layout {
                    let (scope, layout) = (Scope::EVERYTHING, node.resting_layout);
                    self.touch(&Touch { cell, resource, subresource, scope, bits: 0, layout, writes: false }, first);
                }
            }
        }
    }
}

/// The block made of `a` and then `b`, if they make one.
fn join(a: Subresources, b: Subresources) -> Option<Subresources> {
    let next_mips = Subresources { first_mip: a.first_mip + a.mip_count, mip_count: b.mip_count, ..a };
    let next_layers = Subresources { first_layer: a.first_layer + a.layer_count, layer_count: b.layer_count, ..a };
    if b == next_mips {
        Some(Subresources { mip_count: a.mip_count + b.mip_count, ..a })
    } else {
        (b == next_layers).then_some(Subresources { layer_count: a.layer_count + b.layer_count, ..a })
    }
}
