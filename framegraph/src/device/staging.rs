//! Mapped memory through which data reaches the GPU and comes back. Its blocks are reused from frame to frame.

use std::ptr::NonNull;

use ash::vk;
use bytemuck::Pod;
use vk_mem::Alloc;

use super::{Shared, lock, memory};
use crate::{Device, Result};

/// The smallest block, which holds an ordinary frame's constants and small uploads.
const SMALLEST_BLOCK: u64 = 1 << 20;

/// Blocks grow with a frame's uploads until they reach this size.
const LARGEST_SHARED_BLOCK: u64 = 32 << 20;

/// A spare block is freed after this many submissions, so the memory of a scene's first upload is given back.
pub(crate) const SPARE_LIFETIME: u64 = 8;

/// Enough for any texel, any Rust type and copies at full speed.
const COPY_ALIGNMENT: u64 = 16;

/// A mapped buffer. It does not free itself: it goes back to the [`StagingPool`].
pub(crate) struct StagingBlock {
    pub buffer: vk::Buffer,
    allocation: vk_mem::Allocation,
    mapped: NonNull<u8>,
    size: u64,
}

// SAFETY: the mapping belongs to the block alone, and is tied to no thread.
unsafe impl Send for StagingBlock {}
// SAFETY: a shared reference gives only read access to the mapping.
unsafe impl Sync for StagingBlock {}

impl StagingBlock {
    /// A spare block of at least `bytes`, or else a new one.
    pub fn take(device: &Device, bytes: u64) -> Result<Self> {
        if let Some(block) = lock(&device.0.staging).take(bytes) {
            return Ok(block);
        }
        let name = "staging memory";
        let size = round_up_coarsely(bytes.max(SMALLEST_BLOCK), 8);
        device.check_allocation(name, size)?;
        use vk::BufferUsageFlags as Usage;
        let usage = Usage::TRANSFER_SRC | Usage::TRANSFER_DST | Usage::UNIFORM_BUFFER;
        let mut info = memory::host_visible();
        info.flags |= vk_mem::AllocationCreateFlags::DEDICATED_MEMORY;
        // SAFETY: the description is valid, and `StagingPool::trim` frees both parts once.
        let created = unsafe {
            device.0.allocator.create_buffer(&vk::BufferCreateInfo::default().size(size).usage(usage), &info)
        };
        let (buffer, allocation) = device.allocated(name, size, created)?;
        device.name_object(buffer, name);
        let mapped = NonNull::new(device.0.allocator.get_allocation_info(&allocation).mapped_data.cast());
        Ok(Self { buffer, allocation, mapped: mapped.ok_or(vk::Result::ERROR_MEMORY_MAP_FAILED)?, size })
    }

    /// Returns the block to the pool once everything submitted so far has finished.
    pub fn give_back(self, device: &Device) {
        let submission = device.submitted();
        device.defer(move |device| lock(&device.staging).spare.push((self, submission)));
    }

    /// # Safety
    /// The GPU must not be using the block.
    pub unsafe fn bytes_mut(&mut self) -> &mut [u8] {
        // SAFETY: the mapping is this long, lives as long as the block, and by the caller's promise has no other user.
        unsafe { std::slice::from_raw_parts_mut(self.mapped.as_ptr(), self.size as usize) }
    }

    /// # Safety
    /// The GPU must have finished writing the block.
    pub unsafe fn bytes(&self) -> &[u8] {
        // SAFETY: the mapping is this long, lives as long as the block, and by the caller's promise does not change.
        unsafe { std::slice::from_raw_parts(self.mapped.as_ptr(), self.size as usize) }
    }
}

/// Rounds up to one of `steps` sizes between each power of two and the next, so that similar sizes become the same.
pub(crate) fn round_up_coarsely(bytes: u64, steps: u64) -> u64 {
    bytes.next_multiple_of((bytes.next_power_of_two() / (2 * steps)).max(1))
}

/// The blocks that no frame is using, each with the submission that last did.
#[derive(Default)]
pub(crate) struct StagingPool {
    spare: Vec<(StagingBlock, u64)>,
}

impl StagingPool {
    /// The smallest spare block that is large enough, unless it is so large that it had better be freed.
    fn take(&mut self, bytes: u64) -> Option<StagingBlock> {
        let fitting = bytes..=4 * bytes.max(SMALLEST_BLOCK);
        let candidates = self.spare.iter().enumerate().filter(|(_, (block, _))| fitting.contains(&block.size));
        let (index, _) = candidates.min_by_key(|(_, (block, used))| (block.size, *used))?;
        Some(self.spare.swap_remove(index).0)
    }

    /// Frees the spare blocks that were last used before `submission`.
    pub fn trim(&mut self, device: &Shared, submission: u64) {
        for (mut block, _) in self.spare.extract_if(.., |(_, used)| *used < submission) {
            // SAFETY: the GPU has finished with every spare block, and this one has left the list.
            unsafe { device.allocator.destroy_buffer(block.buffer, &mut block.allocation) };
        }
    }
}

/// A place in staging memory.
#[derive(Clone, Copy)]
pub(crate) struct Staged {
    pub buffer: vk::Buffer,
    pub offset: u64,
}

/// The staging memory of one frame.
pub(crate) struct Staging {
    device: Device,
    /// Each with the number of its bytes that are taken.
    blocks: Vec<(StagingBlock, u64)>,
}

impl Staging {
    pub fn new(device: &Device) -> Self {
        Self { device: device.clone(), blocks: Vec::new() }
    }

    /// Takes room for `count` elements, which `fill` writes.
    pub fn fill<T: Pod>(&mut self, count: usize, fill: impl FnOnce(&mut [T])) -> Result<Staged> {
        let (staged, bytes) =
            self.reserve((count * size_of::<T>()) as u64, COPY_ALIGNMENT.max(align_of::<T>() as u64))?;
        fill(bytemuck::cast_slice_mut(bytes));
        Ok(staged)
    }

    /// Stages the contents of a constant buffer, padded with zeros to `size` bytes.
    pub fn constants(&mut self, contents: &[u8], size: u64) -> Result<Staged> {
        let alignment = self.device.0.adapter.properties.limits.min_uniform_buffer_offset_alignment;
        let (staged, bytes) = self.reserve(size, alignment)?;
        let length = contents.len().min(bytes.len());
        bytes[..length].copy_from_slice(&contents[..length]);
        bytes[length..].fill(0);
        Ok(staged)
    }

    fn reserve(&mut self, size: u64, alignment: u64) -> Result<(Staged, &mut [u8])> {
        let fits = |(block, taken): &(StagingBlock, u64)| taken.next_multiple_of(alignment) + size <= block.size;
        let index = match self.blocks.iter().rposition(fits) {
            Some(index) => index,
            None => {
                let grown = (SMALLEST_BLOCK << self.blocks.len().min(16)).min(LARGEST_SHARED_BLOCK);
                self.blocks.push((StagingBlock::take(&self.device, size.max(grown))?, 0));
                self.blocks.len() - 1
            }
        };
        let (block, taken) = &mut self.blocks[index];
        let offset = taken.next_multiple_of(alignment);
        *taken = offset + size;
        // SAFETY: the range is inside the mapping and is handed out once, and the GPU reads it only after the submit.
        let bytes =
            unsafe { std::slice::from_raw_parts_mut(block.mapped.as_ptr().add(offset as usize), size as usize) };
        Ok((Staged { buffer: block.buffer, offset }, bytes))
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        self.blocks.drain(..).for_each(|(block, _)| block.give_back(&self.device));
    }
}
