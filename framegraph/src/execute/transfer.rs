//! Records clears, copies, read-back and the copy to a window.

use ash::vk::{self, ImageLayout};
use glam::Vec4;

use super::commands::{packed_region, transition};
use super::{Recorder, TRANSFER_WRITE};
use crate::compile::{Scope, Subresources};
use crate::declare::Storage;
use crate::declare::handle::Handle;
use crate::declare::pass::ClearValue;
use crate::device::image::mip_extent;
use crate::device::readback_target::ReadbackTarget;
use crate::device::staging::Staged;
use crate::{DeviceImage, Result, Swapchain};

/// One side of a scaling copy.
type Side = (vk::Image, vk::ImageSubresourceLayers, vk::Extent3D);

fn side(image: &DeviceImage, range: Subresources, level: u32) -> Side {
    let range = Subresources { first_mip: range.first_mip + level, ..range };
    (image.0.raw, image.subresource_layers(range), mip_extent(&image.desc(), range.first_mip))
}

impl Recorder<'_> {
    pub(super) fn clear(&self, target: &Handle, value: ClearValue) {
        let (word, color) = match value {
            ClearValue::Word(word) => (word, Vec4::ZERO),
            ClearValue::Color(color) => (0, color),
        };
        match self.storage(target.resource) {
            Storage::Image(image) => self.commands.clear_image(image, target.range, color),
            _ => self.commands.fill_buffer(self.buffer(target.resource).0.raw, word),
        }
    }

    pub(super) fn write_buffer(&self, target: &Handle, regions: &[(vk::Buffer, vk::BufferCopy)]) {
        for from_one_block in regions.chunk_by(|a, b| a.0 == b.0) {
            let regions: Vec<_> = from_one_block.iter().map(|(_, region)| *region).collect();
            self.commands.copy_buffer(from_one_block[0].0, self.buffer(target.resource).0.raw, &regions);
        }
    }

    pub(super) fn copy_texels(&self, from: &Handle, to: &Handle) {
        let source = Staged { buffer: self.buffer(from.resource).0.raw, offset: 0 };
        self.commands.upload_image(source, self.image(to.resource), to.range);
    }

    pub(super) fn copy_image(&self, from: &Handle, to: &Handle) {
        let (source, target) = (self.image(from.resource), self.image(to.resource));
        for level in 0..from.range.mip_count {
            let (from, to) = (side(source, from.range, level), side(target, to.range, level));
            if source.desc().format != target.desc().format || from.2 != to.2 {
                self.blit(source, from, to);
                continue;
            }
            let region = vk::ImageCopy::default().src_subresource(from.1).dst_subresource(to.1).extent(from.2);
            let (read, write) = (ImageLayout::TRANSFER_SRC_OPTIMAL, ImageLayout::TRANSFER_DST_OPTIMAL);
            // SAFETY: see `commands`.
            unsafe { self.commands.vulkan().cmd_copy_image(self.commands.raw, from.0, read, to.0, write, &[region]) };
        }
    }

    fn blit(&self, source: &DeviceImage, from: Side, to: Side) {
        let corners = |size: vk::Extent3D| {
            [
                vk::Offset3D::default(),
                vk::Offset3D { x: size.width as i32, y: size.height as i32, z: size.depth as i32 },
            ]
        };
        let region = vk::ImageBlit {
            src_subresource: from.1,
            src_offsets: corners(from.2),
            dst_subresource: to.1,
            dst_offsets: corners(to.2),
        };
        let format = source.desc().format;
        let is_smooth = from.2 != to.2 && !format.is_depth() && self.graph.device.can_filter(format);
        let filter = if is_smooth { vk::Filter::LINEAR } else { vk::Filter::NEAREST };
        let (read, write) = (ImageLayout::TRANSFER_SRC_OPTIMAL, ImageLayout::TRANSFER_DST_OPTIMAL);
        // SAFETY: see `commands`.
        unsafe {
            self.commands.vulkan().cmd_blit_image(self.commands.raw, from.0, read, to.0, write, &[region], filter)
        };
    }

    pub(super) fn read_back(&self, source: &Handle, target: &ReadbackTarget) {
        if let Storage::Image(image) = self.storage(source.resource) {
            let (layout, regions) = (ImageLayout::TRANSFER_SRC_OPTIMAL, [packed_region(image, source.range, 0)]);
            // SAFETY: see `commands`.
            unsafe {
                self.commands.vulkan().cmd_copy_image_to_buffer(
                    self.commands.raw,
                    image.0.raw,
                    layout,
                    target.buffer(),
                    &regions,
                )
            };
        } else {
            let region = vk::BufferCopy::default().size(target.size);
            self.commands.copy_buffer(self.buffer(source.resource).0.raw, target.buffer(), &[region]);
        }
        self.commands.show_copies_to_host();
    }

    pub(super) fn present(&mut self, source: &Handle, swapchain: &Swapchain) -> Result<()> {
        let image = self.image(source.resource);
        let size = image.desc().mip_size(source.range.first_mip).truncate();
        let Some(acquired) = swapchain.acquire(size, image.desc().format.is_srgb())? else { return Ok(()) };
        let change = |from, to, layouts| {
            let range = image.subresource_range(Subresources::SINGLE);
            self.commands.barrier(from, to, &[transition(acquired.image, range, (from, to), layouts)]);
        };
        // The submission waits for the image at the transfer stage, which this chains to.
        change(TRANSFER_WRITE, TRANSFER_WRITE, (ImageLayout::UNDEFINED, ImageLayout::TRANSFER_DST_OPTIMAL));
        let window = (acquired.image, image.subresource_layers(Subresources::SINGLE), acquired.extent.into());
        self.blit(image, side(image, Subresources { layer_count: 1, ..source.range }, 0), window);
        let before_signal = Scope { stages: vk::PipelineStageFlags2::ALL_COMMANDS, ..Scope::default() };
        change(TRANSFER_WRITE, before_signal, (ImageLayout::TRANSFER_DST_OPTIMAL, ImageLayout::PRESENT_SRC_KHR));
        self.acquired.push(acquired);
        Ok(())
    }
}
