//! The third stage: records a planned frame into command buffers, and submits them.

mod build;
mod commands;
mod compaction;
mod prologue;
mod raster;
mod reports;
mod shader;
pub(crate) mod shader_tables;
pub(crate) mod slot;
mod transfer;
pub(crate) mod transients;

use std::sync::atomic::Ordering;
use std::time::Instant;

use ash::vk;
use glam::UVec2;
use rustc_hash::FxHashMap;

use self::commands::Commands;
use self::shader_tables::ShaderTables;
use self::slot::FrameSlot;
use crate::compile::{Barrier, Scope};
use crate::declare::Storage;
use crate::declare::pass::{Pass, Work};
use crate::device::lock;
use crate::device::staging::Staging;
use crate::device::swapchain::Acquired;
use crate::planner::Planned;
use crate::resolve::Call;
use crate::{CompiledFrame, DeviceBuffer, DeviceImage, Graph, Result};

/// Records one frame.
pub(crate) struct Recorder<'a> {
    graph: &'a Graph,
    planned: &'a Planned,
    commands: Commands<'a>,
    slot: &'a mut FrameSlot,
    staging: &'a mut Staging,
    tables: &'a mut ShaderTables,
    /// The window images that this frame draws.
    acquired: Vec<Acquired>,
    /// The number of instances in each top level that this frame has built so far.
    instance_counts: FxHashMap<vk::AccelerationStructureKHR, u32>,
}

impl<'a> Recorder<'a> {
    pub fn begin(
        graph: &'a Graph,
        planned: &'a Planned,
        slot: &'a mut FrameSlot,
        staging: &'a mut Staging,
        tables: &'a mut ShaderTables,
    ) -> Result<Self> {
        let commands = Commands::new(&graph.device, slot.begin(graph.passes.len())?);
        Ok(Self {
            graph,
            planned,
            commands,
            slot,
            staging,
            tables,
            acquired: Vec::new(),
            instance_counts: FxHashMap::default(),
        })
    }

    /// Records and submits the frame, and returns the number of the submission. Its shaders print for `pixel`.
    pub fn run(mut self, pixel: Option<UVec2>) -> Result<u64> {
        let (plan, calls) = (&self.planned.compiled.plan, &self.planned.calls);
        self.commands.barrier(Scope::EVERYTHING, Scope::EVERYTHING, &[]);
        self.prologue()?;
        self.slot.reports.begin(self.commands, self.planned, pixel)?;
        self.slot.start_timing();
        let mut start = Instant::now();
        let workloads: Vec<_> = plan.steps.iter().map(|step| self.graph.passes[step.pass].workload()).collect();
        let cuts = lock(&self.graph.pace).cuts(&workloads);
        for ((step, workload), is_cut) in plan.steps.iter().zip(workloads).zip(cuts) {
            if is_cut {
                // Barriers order a queue's commands whichever submissions they are in, so the plan holds as it is.
                self.commands.raw = self.slot.cut()?;
            }
            let pass = &self.graph.passes[step.pass];
            self.commands.begin_label(&pass.name);
            self.barriers(plan.barriers_before(step));
            self.pass(pass, calls[step.pass].as_ref())?;
            self.commands.end_label();
            let end = Instant::now();
            self.slot.end_pass(&pass.name, workload, end - std::mem::replace(&mut start, end));
        }
        self.barriers(plan.closing_barriers());
        self.slot.reports.end(self.commands)?;
        let submission = self.slot.submit(&self.acquired, &self.graph.waits, &self.graph.signals)?;
        self.note_effects(submission);
        self.acquired.into_iter().try_for_each(Acquired::present)?;
        Ok(submission)
    }

    fn pass(&mut self, pass: &Pass, call: Option<&Call>) -> Result<()> {
        let handle = |index: usize| &pass.uses[index].handle;
        match &pass.work {
            Work::Shader(work) => self.shader(work, call.expect("each shader pass was resolved"))?,
            Work::Clear(value) => self.clear(handle(0), *value),
            Work::WriteBuffer(regions) => self.write_buffer(handle(0), regions),
            Work::CopyTexels => self.copy_texels(handle(0), handle(1)),
            Work::WriteImage(staged) => {
                self.commands.upload_image(*staged, self.image(handle(0).resource), handle(0).range)
            }
            Work::CopyBuffer(region) => self.commands.copy_buffer(
                self.buffer(handle(0).resource).0.raw,
                self.buffer(handle(1).resource).0.raw,
                &[*region],
            ),
            Work::CopyImage => self.copy_image(handle(0), handle(1)),
            Work::ReadBack(target) => self.read_back(handle(0), target),
            Work::BuildBlas(builds) => self.build_bottom_levels(builds, handle(0))?,
            Work::CompactBlas(copies) => self.compact_bottom_levels(copies),
            Work::BuildTlas(build) => self.build_top_level(build, handle(0)),
            Work::Present(swapchain) => self.present(handle(0), swapchain)?,
            Work::Keep => {}
        }
        Ok(())
    }

    /// One batch: a single barrier on memory for everything, which also covers aliasing, and one for each change of layout.
    fn barriers(&self, barriers: &[Barrier]) {
        if barriers.is_empty() {
            return;
        }
        let (mut from, mut to) = (Scope::default(), Scope::default());
        let mut transitions = Vec::new();
        for barrier in barriers {
            from |= barrier.from;
            to |= barrier.to;
            if let Some(layouts) = barrier.transition {
                let image = self.image(barrier.resource);
                let range = image.subresource_range(barrier.range);
                transitions.push(commands::transition(image.0.raw, range, (barrier.from, barrier.to), layouts));
            }
        }
        self.commands.barrier(from, to, &transitions);
    }

    /// Tells what outlives the frame that it has been submitted.
    fn note_effects(&mut self, submission: u64) {
        let CompiledFrame { frame, plan } = &*self.planned.compiled;
        self.tables.note_submission(submission);
        self.slot.reports.note_submission(submission);
        for step in &plan.steps {
            for access in &frame.passes[step.pass].accesses {
                match &self.graph.resources[access.resource as usize].storage {
                    Storage::Image(image) => image.0.history.note_use(submission, access.effect.writes()),
                    Storage::Buffer(buffer) => buffer.0.history.note_use(submission, access.effect.writes()),
                    _ => {}
                }
            }
            match &self.graph.passes[step.pass].work {
                Work::ReadBack(target) => target.submission.store(submission, Ordering::Release),
                Work::BuildBlas(builds) => builds.iter().for_each(|build| build.blas.note_build(submission)),
                Work::CompactBlas(copies) => copies.iter().for_each(|copy| copy.to.note_build(submission)),
                Work::BuildTlas(build) => build.tlas.note_build(build.count, &build.structures),
                _ => {}
            }
        }
        for texture in self.graph.textures.iter().filter_map(|upload| upload.texture.0.as_ref()) {
            texture.0.history.note_use(submission, true);
        }
    }

    fn storage(&self, resource: u32) -> &'a Storage {
        self.planned.transients[resource as usize].as_ref().unwrap_or(&self.graph.resources[resource as usize].storage)
    }

    fn image(&self, resource: u32) -> &'a DeviceImage {
        match self.storage(resource) {
            Storage::Image(image) => image,
            _ => unreachable!("resource {resource} was resolved as an image"),
        }
    }

    fn buffer(&self, resource: u32) -> &'a DeviceBuffer {
        match self.storage(resource) {
            Storage::Buffer(buffer) => buffer,
            _ => unreachable!("resource {resource} was resolved as a buffer"),
        }
    }
}

const TRANSFER_WRITE: Scope =
    Scope { stages: vk::PipelineStageFlags2::ALL_TRANSFER, access: vk::AccessFlags2::TRANSFER_WRITE };
