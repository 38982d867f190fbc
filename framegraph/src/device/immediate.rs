//! Fills a new buffer or image at once, outside any frame.

use ash::vk;

use super::lock;
use super::staging::StagingBlock;
use crate::{Device, DeviceBuffer, DeviceImage, GpuType, Result};

/// The data passes through one staging block of this size.
const PIECE_BYTES: usize = 4 << 20;

impl DeviceBuffer {
    /// A buffer that holds `contents`, copied before this returns.
    ///
    /// It waits for the frames in flight. In return it needs only 4 MiB of staging memory, where
    /// [`Graph::write`](crate::Graph::write) needs as much as it writes. That suits a scene's large buffers as it loads.
    pub fn with_contents<T: GpuType>(device: &Device, name: &str, contents: &[T]) -> Result<Self> {
        let buffer = Self::of::<T>(device, name, contents.len())?;
        let mut block = StagingBlock::take(device, size_of_val(contents).min(PIECE_BYTES) as u64)?;
        let copied = Copier::new(device).and_then(|copier| {
            let mut pieces =
                bytemuck::cast_slice::<T, u8>(contents).chunks(PIECE_BYTES).zip((0..).step_by(PIECE_BYTES));
            pieces.try_for_each(|(piece, offset)| copier.copy(piece, &mut block, buffer.0.raw, offset))
        });
        block.give_back(device);
        // The barrier at the start of the next frame makes the copy visible to it.
        buffer.0.history.note_outside_write(device);
        copied.map(|()| buffer)
    }
}

impl DeviceImage {
    /// Sets a new colour image to zeros, in its resting layout, before this returns.
    pub(super) fn clear_now(&self) -> Result<()> {
        use vk::{AccessFlags as Access, ImageLayout as Layout, PipelineStageFlags as Stage};
        let (device, range) = (&self.0.device, self.subresource_range(self.whole()));
        let change = |commands, (old, new), (from, to)| {
            let barrier = vk::ImageMemoryBarrier::default().image(self.0.raw).subresource_range(range);
            let barrier = barrier.old_layout(old).new_layout(new).src_access_mask(from).dst_access_mask(to);
            let all = Stage::ALL_COMMANDS;
            // SAFETY: the command buffer is recording, and no frame uses the image.
            unsafe { device.raw().cmd_pipeline_barrier(commands, all, all, Default::default(), &[], &[], &[barrier]) };
        };
        let filling = Layout::TRANSFER_DST_OPTIMAL;
        Copier::new(device)?.run(|commands| {
            change(commands, (Layout::UNDEFINED, filling), (Access::NONE, Access::TRANSFER_WRITE));
            // SAFETY: as for the barriers, the first of which has set this layout.
            unsafe { device.raw().cmd_clear_color_image(commands, self.0.raw, filling, &Default::default(), &[range]) };
            change(commands, (filling, self.0.resting_layout), (Access::TRANSFER_WRITE, Access::MEMORY_READ));
        })?;
        self.0.history.note_use(0, false);
        Ok(())
    }
}

/// Submits with a fence of its own, because the device's timeline counts frames.
struct Copier<'a> {
    device: &'a Device,
    pool: vk::CommandPool,
    fence: vk::Fence,
}

impl<'a> Copier<'a> {
    fn new(device: &'a Device) -> Result<Self> {
        let mut copier = Self { device, pool: vk::CommandPool::null(), fence: vk::Fence::null() };
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(device.0.adapter.queue_family);
        // SAFETY: the queue family is the device's, and `drop` destroys both.
        unsafe {
            copier.pool = device.raw().create_command_pool(&info, None)?;
            copier.fence = device.raw().create_fence(&Default::default(), None)?;
        }
        Ok(copier)
    }

    fn copy(&self, piece: &[u8], block: &mut StagingBlock, target: vk::Buffer, offset: u64) -> Result<()> {
        let region = vk::BufferCopy { src_offset: 0, dst_offset: offset, size: piece.len() as u64 };
        // SAFETY: the last piece has been waited for, and no frame uses the block or the new buffer.
        self.run(|commands| unsafe {
            block.bytes_mut()[..piece.len()].copy_from_slice(piece);
            self.device.raw().cmd_copy_buffer(commands, block.buffer, target, &[region]);
        })
    }

    /// Submits what `record` puts in a command buffer, and waits for it.
    fn run(&self, record: impl FnOnce(vk::CommandBuffer)) -> Result<()> {
        let vulkan = self.device.raw();
        let info = vk::CommandBufferAllocateInfo::default().command_pool(self.pool).command_buffer_count(1);
        // SAFETY: the pool and the fence are this thread's alone, and the queue is locked.
        unsafe {
            let commands = vulkan.allocate_command_buffers(&info)?;
            vulkan.begin_command_buffer(commands[0], &Default::default())?;
            record(commands[0]);
            vulkan.end_command_buffer(commands[0])?;
            let submit = vk::SubmitInfo::default().command_buffers(&commands);
            vulkan.queue_submit(*lock(&self.device.0.queue), &[submit], self.fence)?;
            vulkan.wait_for_fences(&[self.fence], true, u64::MAX)?;
            vulkan.reset_fences(&[self.fence])?;
        }
        Ok(())
    }
}

impl Drop for Copier<'_> {
    fn drop(&mut self) {
        // SAFETY: each copy has finished, or the device is lost.
        unsafe {
            self.device.raw().destroy_fence(self.fence, None);
            self.device.raw().destroy_command_pool(self.pool, None);
        }
    }
}
