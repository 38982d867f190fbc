//! The commands that several kinds of pass share.
//!
//! Here and in the rest of this stage, each Vulkan command is sound for the same reasons: the command buffer is recording
//! on this thread alone, the graph holds every object alive past the submit, resolving has checked types and ranges, and
//! the plan's barriers have put each image in the layout named. Comments there say "see `commands`".

use std::ffi::CString;

use ash::vk;
use glam::Vec4;

use super::TRANSFER_WRITE;
use crate::compile::{Scope, Subresources};
use crate::device::image::mip_extent;
use crate::device::staging::Staged;
use crate::{Device, DeviceImage, Format, Scalar};

/// A command buffer that is recording.
#[derive(Clone, Copy)]
pub(super) struct Commands<'a> {
    pub device: &'a Device,
    pub raw: vk::CommandBuffer,
}

pub(super) fn transition(
    image: vk::Image,
    range: vk::ImageSubresourceRange,
    (from, to): (Scope, Scope),
    (old_layout, new_layout): (vk::ImageLayout, vk::ImageLayout),
) -> vk::ImageMemoryBarrier2<'static> {
    vk::ImageMemoryBarrier2::default()
        .image(image)
        .subresource_range(range)
        .src_stage_mask(from.stages)
        .src_access_mask(from.access)
        .dst_stage_mask(to.stages)
        .dst_access_mask(to.access)
        .old_layout(old_layout)
        .new_layout(new_layout)
        .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
        .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
}

pub(super) fn clear_color(format: Format, value: Vec4) -> vk::ClearColorValue {
    match format.scalar() {
        Scalar::Float => vk::ClearColorValue { float32: value.to_array() },
        _ => vk::ClearColorValue { uint32: value.as_uvec4().to_array() },
    }
}

pub(super) fn clear_depth(value: Vec4) -> vk::ClearDepthStencilValue {
    vk::ClearDepthStencilValue { depth: value.x.clamp(0.0, 1.0), stencil: 0 }
}

/// The whole of the first mip level of `range`, tightly packed at `offset` in a buffer.
pub(super) fn packed_region(image: &DeviceImage, range: Subresources, offset: u64) -> vk::BufferImageCopy {
    vk::BufferImageCopy::default()
        .buffer_offset(offset)
        .image_subresource(image.subresource_layers(range))
        .image_extent(mip_extent(&image.desc(), range.first_mip))
}

impl<'a> Commands<'a> {
    pub fn new(device: &'a Device, raw: vk::CommandBuffer) -> Self {
        Self { device, raw }
    }

    pub fn vulkan(&self) -> &'a ash::Device {
        self.device.raw()
    }

    pub fn begin_label(&self, name: &str) {
        if let Some(labels) = &self.device.0.labels {
            let name = CString::new(name).unwrap_or_default();
            // SAFETY: see the top of this file.
            unsafe {
                labels.cmd_begin_debug_utils_label(self.raw, &vk::DebugUtilsLabelEXT::default().label_name(&name))
            };
        }
    }

    pub fn end_label(&self) {
        if let Some(labels) = &self.device.0.labels {
            // SAFETY: see the top of this file.
            unsafe { labels.cmd_end_debug_utils_label(self.raw) };
        }
    }

    pub fn barrier(&self, from: Scope, to: Scope, transitions: &[vk::ImageMemoryBarrier2]) {
        let memory = [vk::MemoryBarrier2::default()
            .src_stage_mask(from.stages)
            .src_access_mask(portable(from.access))
            .dst_stage_mask(to.stages)
            .dst_access_mask(portable(to.access))];
        let info = vk::DependencyInfo::default().memory_barriers(&memory).image_memory_barriers(transitions);
        // SAFETY: see the top of this file.
        unsafe { self.vulkan().cmd_pipeline_barrier2(self.raw, &info) };
    }

    pub fn show_copies_to_host(&self) {
        let host = Scope { stages: vk::PipelineStageFlags2::HOST, access: vk::AccessFlags2::HOST_READ };
        self.barrier(TRANSFER_WRITE, host, &[]);
    }

    pub fn fill_buffer(&self, buffer: vk::Buffer, word: u32) {
        // SAFETY: see the top of this file.
        unsafe { self.vulkan().cmd_fill_buffer(self.raw, buffer, 0, vk::WHOLE_SIZE, word) };
    }

    pub fn copy_buffer(&self, from: vk::Buffer, to: vk::Buffer, regions: &[vk::BufferCopy]) {
        if regions.iter().all(|region| region.size > 0) {
            // SAFETY: see the top of this file.
            unsafe { self.vulkan().cmd_copy_buffer(self.raw, from, to, regions) };
        }
    }

    pub fn clear_image(&self, image: &DeviceImage, range: Subresources, value: Vec4) {
        let (format, layout, ranges) =
            (image.desc().format, vk::ImageLayout::TRANSFER_DST_OPTIMAL, [image.subresource_range(range)]);
        // SAFETY: see the top of this file.
        unsafe {
            if format.is_depth() {
                self.vulkan().cmd_clear_depth_stencil_image(
                    self.raw,
                    image.0.raw,
                    layout,
                    &clear_depth(value),
                    &ranges,
                );
            } else {
                self.vulkan().cmd_clear_color_image(
                    self.raw,
                    image.0.raw,
                    layout,
                    &clear_color(format, value),
                    &ranges,
                );
            }
        }
    }

    pub fn upload_image(&self, staged: Staged, image: &DeviceImage, range: Subresources) {
        let (layout, regions) = (vk::ImageLayout::TRANSFER_DST_OPTIMAL, [packed_region(image, range, staged.offset)]);
        // SAFETY: see the top of this file.
        unsafe { self.vulkan().cmd_copy_buffer_to_image(self.raw, staged.buffer, image.0.raw, layout, &regions) };
    }
}

/// A merged barrier can pair reads of acceleration structures with any shader stage, which Vulkan allows only with ray
/// queries. Reads of memory in general cover them.
fn portable(access: vk::AccessFlags2) -> vk::AccessFlags2 {
    let structures = vk::AccessFlags2::ACCELERATION_STRUCTURE_READ_KHR;
    if access.contains(structures) { access & !structures | vk::AccessFlags2::MEMORY_READ } else { access }
}
