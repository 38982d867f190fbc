//! The buffer in which a frame's shaders print and count. Each pass that does has regions of its own.
//!
//! It lies outside the graph, so using it changes no barrier, and keeps no pass from being culled.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use ash::vk;
use glam::UVec2;
use smol_str::SmolStr;

use super::TRANSFER_WRITE;
use super::commands::Commands;
use crate::compile::Scope;
use crate::device::readback_target::ReadbackTarget;
use crate::feedback::{COUNTER_WORDS, Feedback};
use crate::pipeline::ShaderPipeline;
use crate::planner::Planned;
use crate::shader::printf;
use crate::shader::reflect::{ReportKind, SlotKind};
use crate::{DeviceBuffer, PassCounters, PrintedLine, Result};

const NAME: &str = "shader reports";

/// The most that any device asks of a storage buffer's offset.
const REGION_ALIGNMENT: u64 = 256;

struct ReportRegion {
    pass: SmolStr,
    pipeline: Arc<ShaderPipeline>,
    kind: ReportKind,
    offset: u64,
    bytes: u64,
}

/// The reports of one frame in flight.
#[derive(Default)]
pub(crate) struct Reports {
    buffer: Option<DeviceBuffer>,
    /// In the order in which they are bound.
    regions: Vec<ReportRegion>,
    bound_count: usize,
    pixel: Option<UVec2>,
    copy: Option<Arc<ReadbackTarget>>,
}

impl Reports {
    /// Lays out and empties the regions of a frame that prints for `pixel`.
    pub(super) fn begin(&mut self, commands: Commands, planned: &Planned, pixel: Option<UVec2>) -> Result<()> {
        (self.regions, self.bound_count, self.pixel, self.copy) = (lay_out(planned, pixel), 0, pixel, None);
        if self.regions.is_empty() {
            return Ok(());
        }
        if self.buffer.as_ref().is_none_or(|buffer| buffer.size() < self.bytes()) {
            self.buffer = Some(DeviceBuffer::new(commands.device, NAME, self.bytes())?);
        }
        for region in &self.regions {
            let start: &[u32] = match region.kind {
                ReportKind::PrintLog => &printf::header(pixel),
                ReportKind::Counters => &[0; COUNTER_WORDS],
            };
            // SAFETY: see `commands`. Each region has room for its start.
            unsafe {
                commands.vulkan().cmd_update_buffer(
                    commands.raw,
                    self.raw(),
                    region.offset,
                    bytemuck::cast_slice(start),
                )
            };
        }
        commands.barrier(TRANSFER_WRITE, Scope::EVERYTHING, &[]);
        Ok(())
    }

    pub(super) fn bind_next(&mut self) -> vk::DescriptorBufferInfo {
        let ReportRegion { offset, bytes, .. } = self.regions[self.bound_count];
        self.bound_count += 1;
        vk::DescriptorBufferInfo { buffer: self.raw(), offset, range: bytes }
    }

    /// Copies the regions for the CPU, unless nothing can have been written to them.
    pub(super) fn end(&mut self, commands: Commands) -> Result<()> {
        if self.regions.iter().any(|region| region.kind == ReportKind::Counters || self.pixel.is_some()) {
            let copy = ReadbackTarget::new(commands.device, NAME, self.bytes(), None)?;
            commands.barrier(Scope::EVERYTHING, Scope::EVERYTHING, &[]);
            commands.copy_buffer(self.raw(), copy.buffer(), &[vk::BufferCopy::default().size(copy.size)]);
            commands.show_copies_to_host();
            self.copy = Some(copy);
        }
        Ok(())
    }

    pub(super) fn note_submission(&self, submission: u64) {
        self.copy.iter().for_each(|copy| copy.submission.store(submission, Ordering::Release));
    }

    /// Hands over what the frame reported. It must have finished.
    pub fn collect(&mut self, frame: u64, feedback: &mut Feedback) {
        feedback.counters.clear();
        let (copy, regions) = (self.copy.take(), std::mem::take(&mut self.regions));
        let Some(all_bytes) = copy.as_ref().and_then(|copy| copy.bytes()) else { return };
        for ReportRegion { pass, pipeline, kind, offset, bytes } in regions {
            let bytes = &all_bytes[offset as usize..][..bytes as usize];
            match kind {
                ReportKind::Counters => {
                    let words = bytemuck::pod_read_unaligned(bytes);
                    feedback.counters.push(PassCounters { pass: pass.to_string(), words });
                }
                ReportKind::PrintLog => {
                    for text in printf::read_log(bytemuck::cast_slice(bytes), &pipeline.print_sites) {
                        feedback.add_line(PrintedLine { frame, pass: pass.to_string(), text });
                    }
                }
            }
        }
    }

    fn raw(&self) -> vk::Buffer {
        self.buffer.as_ref().expect("a frame with regions has a buffer").0.raw
    }

    fn bytes(&self) -> u64 {
        self.regions.last().map_or(0, |last| last.offset + last.bytes)
    }
}

fn lay_out(planned: &Planned, pixel: Option<UVec2>) -> Vec<ReportRegion> {
    let (mut regions, mut offset) = (Vec::new(), 0);
    for step in &planned.compiled.plan.steps {
        let Some(call) = &planned.calls[step.pass] else { continue };
        for slot in &call.pipeline.interface.slots {
            let SlotKind::Report(kind) = slot.kind else { continue };
            let words = match kind {
                ReportKind::Counters => COUNTER_WORDS,
                ReportKind::PrintLog if pixel.is_some() => printf::LOG_WORDS,
                ReportKind::PrintLog => printf::HEADER_WORDS,
            };
            let (pass, bytes) =
                (planned.compiled.frame.passes[step.pass].name.clone(), (words * size_of::<u32>()) as u64);
            regions.push(ReportRegion { pass, pipeline: call.pipeline.clone(), kind, offset, bytes });
            offset += bytes.next_multiple_of(REGION_ALIGNMENT);
        }
    }
    regions
}
