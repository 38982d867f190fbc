//! Declares passes that move bytes: uploads, clears, copies, read-back and present.

use std::ops::Range;

use ash::vk;
use bytemuck::Pod;
use glam::Vec4;

use super::handle::Handle;
use super::pass::{ClearValue, Use, Work};
use crate::compile::{Effect, Usage};
use crate::device::readback_target::ReadbackTarget;
use crate::device::staging::Staged;
use crate::{Buffer, Error, GpuType, Graph, Image, Readback, Resource, Scalar, Swapchain};

impl Graph {
    /// A buffer for this frame that holds `data`.
    pub fn upload<T: GpuType>(&mut self, name: &str, data: &[T]) -> Buffer {
        self.upload_with(name, data.len(), |mapped| mapped.copy_from_slice(data))
    }

    /// A buffer for this frame, whose `count` elements `fill` writes straight into mapped memory.
    ///
    /// The slice starts with arbitrary contents, and reading it can be slow.
    pub fn upload_with<T: GpuType>(&mut self, name: &str, count: usize, fill: impl FnOnce(&mut [T])) -> Buffer {
        let mut buffer = self.buffer::<T>(name, count);
        if count == 0 {
            fill(&mut []);
            self.clear(&mut buffer);
        } else {
            self.write_with(&mut buffer, 0, count, fill);
        }
        buffer
    }

    /// Writes `data` at a byte offset in `buffer`.
    pub fn write<T: Pod>(&mut self, buffer: &mut Buffer, offset: u64, data: &[T]) {
        self.write_with(buffer, offset, data.len(), |mapped| mapped.copy_from_slice(data));
    }

    /// Writes `count` elements at a byte offset in `buffer`, which `fill` puts straight into mapped memory.
    pub fn write_with<T: Pod>(&mut self, buffer: &mut Buffer, offset: u64, count: usize, fill: impl FnOnce(&mut [T])) {
        let size = (count as u64).saturating_mul(size_of::<T>() as u64);
        if size == 0 || !self.check_inside(buffer, offset, size) {
            return;
        }
        if let Some(staged) = self.stage(count, fill) {
            let region = vk::BufferCopy { src_offset: staged.offset, dst_offset: offset, size };
            self.add_buffer_write(&mut buffer.handle, staged.buffer, region);
        }
    }

    /// Copies the given ranges of elements from `all`, a copy of the whole buffer on the CPU, to the same places in
    /// `buffer`. Ranges in rising order that do not overlap become one pass.
    pub fn write_ranges<T: Pod>(&mut self, buffer: &mut Buffer, all: &[T], ranges: &[Range<u32>]) {
        for range in ranges {
            let Some(data) = all.get(range.start as usize..range.end as usize) else {
                let problem = format!("the range {range:?} is outside the {} elements given", all.len());
                return self.fail(Error::resource(self.name_of(&buffer.handle), problem));
            };
            self.write(buffer, u64::from(range.start) * size_of::<T>() as u64, data);
        }
    }

    /// Replaces the first mip level that `image` covers with tightly packed `texels`, row after row from the top, then
    /// layer after layer.
    pub fn write_image<T: Pod>(&mut self, image: &mut Image, texels: &[T]) {
        let expected = image.desc().mip_bytes(0) * u64::from(image.desc().layer_count);
        if size_of_val(texels) as u64 != expected {
            let problem = format!("it holds {expected} bytes, but {} were given", size_of_val(texels));
            return self.fail(Error::resource(self.name_of(&image.handle), problem));
        }
        if let Some(staged) = self.stage(texels.len(), |mapped| mapped.copy_from_slice(texels)) {
            let mut target = self.next_pass_writes(&mut image.handle, Usage::TransferWrite, Effect::Overwrite);
            target.handle.range.mip_count = 1;
            self.add_transfer("upload", &image.handle, vec![target], Work::WriteImage(staged));
        }
    }

    /// The same from the start of a buffer. It is how a compute pass's results reach a depth image.
    pub fn copy_texels(&mut self, from: &Buffer, to: &mut Image) {
        if self.check_inside(from, 0, to.desc().mip_bytes(0) * u64::from(to.desc().layer_count)) {
            let mut target = self.next_pass_writes(&mut to.handle, Usage::TransferWrite, Effect::Overwrite);
            target.handle.range.mip_count = 1;
            let uses = vec![Use::read(&from.handle, Usage::TransferRead), target];
            self.add_transfer("copy to", &to.handle, uses, Work::CopyTexels);
        }
    }

    /// Sets a whole image or buffer to zero.
    pub fn clear(&mut self, resource: &mut impl Resource) {
        self.add_clear(resource.handle_mut().0, ClearValue::Word(0));
    }

    /// Sets each texel to `value`, converted for integer formats. Depth takes `x`.
    pub fn clear_to(&mut self, image: &mut Image, value: Vec4) {
        self.add_clear(&mut image.handle, ClearValue::Color(value));
    }

    /// Sets each 32-bit word of a buffer to `word`.
    pub fn fill(&mut self, buffer: &mut Buffer, word: u32) {
        self.add_clear(&mut buffer.handle, ClearValue::Word(word));
    }

    /// Copies a buffer to the start of another, as far as the shorter one goes. Or copies an image to another, converting
    /// its format and scaling it to fit.
    pub fn copy<R: Resource>(&mut self, from: &R, to: &mut R) {
        let (from, to) = (from.handle(), to.handle_mut().0);
        let is_same = (from.graph, from.resource) == (to.graph, to.resource);
        let size = |handle| self.declared(handle).and_then(|declared| declared.buffer_size());
        if let Some((from_size, to_size)) = size(from).zip(size(to)) {
            if is_same {
                return self.fail(Error::resource(self.name_of(to), "it cannot be copied to itself"));
            }
            let region = vk::BufferCopy { src_offset: 0, dst_offset: 0, size: from_size.min(to_size) };
            return self.add_copy(from, to, Effect::Write, Work::CopyBuffer(region));
        }
        let format = |handle| Some(self.declared(handle)?.image_desc()?.format);
        if let Some((source, target)) = format(from).zip(format(to)) {
            let shape = |handle: &Handle| (handle.range.mip_count, handle.range.layer_count);
            if source.scalar() != target.scalar() || source.is_depth() != target.is_depth() || shape(from) != shape(to)
            {
                let problem = format!(
                    "`{}` ({source:?}) cannot be copied to it ({target:?}): both must be float, integer or depth, with \
                     as many mip levels and layers",
                    self.name_of(from)
                );
                return self.fail(Error::resource(self.name_of(to), problem));
            }
            let extent = |handle: &Handle| self.image_desc(handle).mip_size(handle.range.first_mip);
            if (source, extent(from)) != (target, extent(to)) && !self.device.can_convert(source, target) {
                let problem = format!("this device cannot convert or scale {source:?} to {target:?} in a copy");
                return self.fail(Error::resource(self.name_of(to), problem));
            }
        }
        self.add_copy(from, to, Effect::Overwrite, Work::CopyImage);
        self.check_last_pass();
    }

    /// Brings a buffer, or the first mip level that an image covers, to the CPU once the frame has run.
    pub fn read_back(&mut self, resource: &impl Resource) -> Readback {
        let mut handle = *resource.handle();
        handle.range.mip_count = 1;
        let declared = self.declared(&handle);
        let desc = declared.and_then(|declared| declared.image_desc());
        let size = match desc {
            Some(desc) => desc.mip_bytes(handle.range.first_mip) * u64::from(handle.range.layer_count),
            None => declared.and_then(|declared| declared.buffer_size()).unwrap_or(0),
        };
        let target = ReadbackTarget::new(&self.device, self.name_of(&handle), size, desc.map(|desc| desc.format));
        if let Ok(target) = &target {
            let uses = vec![Use::read(&handle, Usage::TransferRead)];
            self.add_transfer("read back", &handle, uses, Work::ReadBack(target.clone()));
        }
        self.or_fail(target.clone());
        Readback(target)
    }

    /// Shows `image`, whose values are already encoded for the display, in a window. Give it the window's size in pixels:
    /// the swapchain follows that. While the window has no area, the frame runs and shows nothing.
    pub fn present(&mut self, swapchain: &Swapchain, image: &Image) {
        if image.format().is_depth() || image.format().scalar() != Scalar::Float {
            let problem = format!("`{}` is {:?}, which is not a colour", self.name_of(&image.handle), image.format());
            return self.fail(Error::pass("present", problem));
        }
        self.or_fail(self.device.check_owns(&swapchain.device(), "swapchain"));
        if self.passes.iter().any(|pass| matches!(&pass.work, Work::Present(other) if other.is(swapchain))) {
            return self.fail(Error::pass("present", "a frame can show only one image in each window"));
        }
        let uses = vec![Use::read(&image.handle, Usage::TransferRead)];
        self.add_pass(self.scoped("present"), uses, Work::Present(swapchain.clone()));
    }

    pub(super) fn stage<T: Pod>(&mut self, count: usize, fill: impl FnOnce(&mut [T])) -> Option<Staged> {
        let staged = self.staging.fill(count, fill);
        self.or_fail(staged)
    }

    fn check_inside(&mut self, buffer: &Buffer, offset: u64, size: u64) -> bool {
        let inside = offset.saturating_add(size) <= buffer.size;
        if !inside {
            let problem = format!("{size} bytes at offset {offset} do not fit in its {} bytes", buffer.size);
            self.fail(Error::resource(self.name_of(&buffer.handle), problem));
        }
        inside
    }

    fn add_clear(&mut self, handle: &mut Handle, value: ClearValue) {
        let target = self.next_pass_writes(handle, Usage::TransferWrite, Effect::Overwrite);
        self.add_transfer("clear", handle, vec![target], Work::Clear(value));
    }

    fn add_copy(&mut self, from: &Handle, to: &mut Handle, effect: Effect, work: Work) {
        let uses = vec![Use::read(from, Usage::TransferRead), self.next_pass_writes(to, Usage::TransferWrite, effect)];
        self.add_transfer("copy to", to, uses, work);
    }

    /// Joins the pass that last wrote this buffer where that is safe, so that thousands of small writes cost one pass.
    fn add_buffer_write(&mut self, handle: &mut Handle, source: vk::Buffer, region: vk::BufferCopy) {
        let is_latest = self.declared(handle).is_some_and(|declared| declared.latest.version == handle.version);
        if is_latest
            && !handle.is_view
            && handle.version as usize > self.first_mergeable_write
            && let Work::WriteBuffer(regions) = &mut self.passes[handle.version as usize - 1].work
            && regions.last().is_some_and(|(_, last)| last.dst_offset + last.size <= region.dst_offset)
        {
            return regions.push((source, region));
        }
        let target = self.next_pass_writes(handle, Usage::TransferWrite, Effect::Write);
        self.add_transfer("upload", handle, vec![target], Work::WriteBuffer(vec![(source, region)]));
        if handle.is_view {
            self.first_mergeable_write = self.passes.len();
        }
    }
}
