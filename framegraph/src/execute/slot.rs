//! What each frame in flight has to itself: a command buffer, descriptor sets, timers and reports.

use std::sync::atomic::Ordering;
use std::time::Duration;

use ash::vk;
use smol_str::SmolStr;

use super::reports::Reports;
use crate::device::lock;
use crate::device::swapchain::Acquired;
use crate::{Device, PassTiming, RawSignal, Result};

const SETS_PER_POOL: u32 = 256;

/// A pool has room for this many descriptors of each type, and is counted as full at this many in all.
const DESCRIPTORS_PER_POOL: u32 = 4096;

pub(crate) struct FrameSlot {
    device: Device,
    command_pool: vk::CommandPool,
    commands: vk::CommandBuffer,
    descriptor_pools: Vec<vk::DescriptorPool>,
    /// The pool in use, and the numbers of sets and descriptors taken from it.
    taken: (usize, u32, u32),
    /// One timestamp before the first pass, and one after each.
    timestamps: vk::QueryPool,
    timestamp_capacity: u32,
    /// Each recorded pass, with the time that recording it took.
    passes: Vec<(SmolStr, Duration)>,
    pub reports: Reports,
}

impl FrameSlot {
    pub fn new(device: &Device) -> Result<Self> {
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(device.0.adapter.queue_family);
        // SAFETY: the queue family is the device's, and `drop` destroys the pool.
        let (command_pool, commands) = unsafe {
            let pool = device.raw().create_command_pool(&info, None)?;
            let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
            (pool, device.raw().allocate_command_buffers(&info)?[0])
        };
        let (descriptor_pools, taken, timestamps, passes, reports) = Default::default();
        Ok(Self {
            device: device.clone(),
            command_pool,
            commands,
            descriptor_pools,
            taken,
            timestamps,
            timestamp_capacity: 0,
            passes,
            reports,
        })
    }

    /// Starts recording a frame of at most `pass_count` passes. The slot's last frame must have finished.
    pub(super) fn begin(&mut self, pass_count: usize) -> Result<vk::CommandBuffer> {
        let vulkan = self.device.raw();
        let timestamp_count = pass_count as u32 + 1;
        self.passes.clear();
        self.taken = (0, 0, 0);
        // SAFETY: the GPU has finished with everything in this slot.
        unsafe {
            if timestamp_count > self.timestamp_capacity {
                let capacity = timestamp_count.next_power_of_two().max(128);
                let info =
                    vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(capacity);
                vulkan.destroy_query_pool(
                    std::mem::replace(&mut self.timestamps, vulkan.create_query_pool(&info, None)?),
                    None,
                );
                self.timestamp_capacity = capacity;
            }
            for &pool in &self.descriptor_pools {
                vulkan.reset_descriptor_pool(pool, vk::DescriptorPoolResetFlags::empty())?;
            }
            vulkan.reset_command_pool(self.command_pool, vk::CommandPoolResetFlags::empty())?;
            let info = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
            vulkan.begin_command_buffer(self.commands, &info)?;
            vulkan.cmd_reset_query_pool(self.commands, self.timestamps, 0, timestamp_count);
        }
        Ok(self.commands)
    }

    pub(super) fn allocate_set(
        &mut self,
        layout: vk::DescriptorSetLayout,
        descriptor_count: u32,
    ) -> Result<vk::DescriptorSet> {
        let (pool, sets, descriptors) = self.taken;
        let fits = sets < SETS_PER_POOL && descriptors + descriptor_count <= DESCRIPTORS_PER_POOL;
        self.taken =
            if fits { (pool, sets + 1, descriptors + descriptor_count) } else { (pool + 1, 1, descriptor_count) };
        if self.taken.0 == self.descriptor_pools.len() {
            self.descriptor_pools.push(self.create_descriptor_pool()?);
        }
        let layouts = [layout];
        let info = vk::DescriptorSetAllocateInfo::default()
            .descriptor_pool(self.descriptor_pools[self.taken.0])
            .set_layouts(&layouts);
        // SAFETY: the pool is this thread's alone, and has room.
        Ok(unsafe { self.device.raw().allocate_descriptor_sets(&info) }?[0])
    }

    fn create_descriptor_pool(&self) -> Result<vk::DescriptorPool> {
        use vk::DescriptorType as Type;
        let structures = self.device.has_acceleration_structures().then_some(Type::ACCELERATION_STRUCTURE_KHR);
        let types = [Type::SAMPLED_IMAGE, Type::STORAGE_IMAGE, Type::STORAGE_BUFFER, Type::UNIFORM_BUFFER]
            .into_iter()
            .chain(structures);
        let sizes: Vec<_> =
            types.map(|ty| vk::DescriptorPoolSize { ty, descriptor_count: DESCRIPTORS_PER_POOL }).collect();
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(SETS_PER_POOL).pool_sizes(&sizes);
        // SAFETY: the device has each of these types, and `drop` destroys the pool.
        Ok(unsafe { self.device.raw().create_descriptor_pool(&info, None) }?)
    }

    /// Writes the timestamp that follows the passes so far.
    pub(super) fn start_timing(&self) {
        if self.device.0.adapter.timestamp_bits > 0 {
            let (stage, index) = (vk::PipelineStageFlags2::ALL_COMMANDS, self.passes.len() as u32);
            // SAFETY: the command buffer is recording, and `begin` reset this query.
            unsafe { self.device.raw().cmd_write_timestamp2(self.commands, stage, self.timestamps, index) };
        }
    }

    pub(super) fn end_pass(&mut self, name: &SmolStr, recording_time: Duration) {
        self.passes.push((name.clone(), recording_time));
        self.start_timing();
    }

    /// Ends the command buffer, submits it, and returns the number of the submission.
    pub(super) fn submit(&mut self, acquired: &[Acquired], waits: &[RawSignal], signals: &[RawSignal]) -> Result<u64> {
        use vk::PipelineStageFlags2 as Stage;
        let shared = &self.device.0;
        let semaphore = |raw, stage| vk::SemaphoreSubmitInfo::default().semaphore(raw).stage_mask(stage);
        let queue = lock(&shared.queue);
        let submission = self.device.submitted() + 1;
        let whole_frame = |signal: &RawSignal| semaphore(signal.semaphore, Stage::ALL_COMMANDS).value(signal.value);
        let ready = acquired.iter().map(|image| semaphore(image.ready, Stage::ALL_TRANSFER));
        let waits: Vec<_> = ready.chain(waits.iter().map(whole_frame)).collect();
        let finished = RawSignal { semaphore: shared.timeline, value: submission };
        let drawn = acquired.iter().map(|image| semaphore(image.drawn, Stage::ALL_COMMANDS));
        let signals: Vec<_> = drawn.chain(signals.iter().chain([&finished]).map(whole_frame)).collect();
        let buffers = [vk::CommandBufferSubmitInfo::default().command_buffer(self.commands)];
        let info = vk::SubmitInfo2::default()
            .wait_semaphore_infos(&waits)
            .command_buffer_infos(&buffers)
            .signal_semaphore_infos(&signals);
        // SAFETY: the command buffer is recording, and the queue is locked.
        unsafe {
            shared.raw.end_command_buffer(self.commands)?;
            shared.raw.queue_submit2(*queue, &[info], vk::Fence::null())?;
        }
        shared.submitted.store(submission, Ordering::Release);
        Ok(submission)
    }

    /// When the slot's last frame started, and the times of its passes. It must have finished.
    pub fn timings(&self) -> Result<(f64, Vec<PassTiming>)> {
        let adapter = &self.device.0.adapter;
        let mut ticks = vec![0u64; self.passes.len() + 1];
        if adapter.timestamp_bits > 0 {
            let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
            // SAFETY: the frame wrote each of these queries.
            unsafe { self.device.raw().get_query_pool_results(self.timestamps, 0, &mut ticks, flags) }?;
        }
        let tick_ms = f64::from(adapter.properties.limits.timestamp_period) * 1e-6;
        // Shifting the unused bits out makes a counter that has wrapped give the right difference.
        let unused_bits = (64 - adapter.timestamp_bits) % 64;
        let elapsed = |pair: &[u64]| {
            (((pair[1].wrapping_sub(pair[0]) << unused_bits) as i64) >> unused_bits).max(0) as f64 * tick_ms
        };
        let timing = |((name, recording), pair): (&(SmolStr, Duration), &[u64])| PassTiming {
            name: name.to_string(),
            gpu_ms: elapsed(pair),
            cpu_ms: recording.as_secs_f64() * 1e3,
        };
        Ok((ticks[0] as f64 * tick_ms, self.passes.iter().zip(ticks.windows(2)).map(timing).collect()))
    }
}

impl Drop for FrameSlot {
    fn drop(&mut self) {
        let (command_pool, timestamps, pools) =
            (self.command_pool, self.timestamps, std::mem::take(&mut self.descriptor_pools));
        // SAFETY: the GPU has finished with them, and this runs once.
        self.device.defer(move |device| unsafe {
            pools.into_iter().for_each(|pool| device.raw.destroy_descriptor_pool(pool, None));
            device.raw.destroy_query_pool(timestamps, None);
            device.raw.destroy_command_pool(command_pool, None);
        });
    }
}
