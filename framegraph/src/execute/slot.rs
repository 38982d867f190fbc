//! What each frame in flight has to itself: command buffers, descriptor sets, timers and reports.

use std::sync::atomic::Ordering;
use std::time::Duration;

use ash::vk;
use smol_str::SmolStr;

use super::compaction::SizeQueries;
use super::reports::Reports;
use crate::device::lock;
use crate::device::swapchain::Acquired;
use crate::pace::Workload;
use crate::{Device, PassTiming, RawSignal, Result};

const SETS_PER_POOL: u32 = 256;

/// A pool has room for this many descriptors of each type, and is counted as full at this many in all.
const DESCRIPTORS_PER_POOL: u32 = 4096;

struct RecordedPass {
    name: SmolStr,
    workload: Option<Workload>,
    recording_time: Duration,
}

pub(crate) struct FrameSlot {
    device: Device,
    command_pool: vk::CommandPool,
    /// The frame has begun the first `submission_count` of them, and each is a submission.
    command_buffers: Vec<vk::CommandBuffer>,
    submission_count: usize,
    descriptor_pools: Vec<vk::DescriptorPool>,
    /// The pool in use, and the numbers of sets and descriptors taken from it.
    taken: (usize, u32, u32),
    /// One timestamp before the first pass, and one after each.
    timestamps: vk::QueryPool,
    timestamp_capacity: u32,
    passes: Vec<RecordedPass>,
    pub(super) size_queries: Vec<SizeQueries>,
    pub reports: Reports,
}

impl FrameSlot {
    pub fn new(device: &Device) -> Result<Self> {
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(device.0.adapter.queue_family);
        // SAFETY: the queue family is the device's, and `drop` destroys the pool.
        let command_pool = unsafe { device.raw().create_command_pool(&info, None) }?;
        let (descriptor_pools, taken, timestamps, passes, reports) = Default::default();
        Ok(Self {
            device: device.clone(),
            command_pool,
            command_buffers: Vec::new(),
            submission_count: 0,
            size_queries: Vec::new(),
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
        self.submission_count = 0;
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
        }
        let commands = self.cut()?;
        // SAFETY: the command buffer is recording, and the pool has this many queries.
        unsafe { self.device.raw().cmd_reset_query_pool(commands, self.timestamps, 0, timestamp_count) };
        Ok(commands)
    }

    /// Ends the command buffer that is recording, if one is, and begins the next.
    pub(super) fn cut(&mut self) -> Result<vk::CommandBuffer> {
        let vulkan = self.device.raw();
        // SAFETY: the pool is this thread's alone, and `begin` has reset all of its buffers.
        unsafe {
            if self.submission_count > 0 {
                vulkan.end_command_buffer(self.commands())?;
            }
            if self.submission_count == self.command_buffers.len() {
                let info = vk::CommandBufferAllocateInfo::default().command_pool(self.command_pool);
                self.command_buffers.extend(vulkan.allocate_command_buffers(&info.command_buffer_count(1))?);
            }
            self.submission_count += 1;
            let info = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
            vulkan.begin_command_buffer(self.commands(), &info)?;
        }
        Ok(self.commands())
    }

    /// The command buffer that is recording.
    fn commands(&self) -> vk::CommandBuffer {
        self.command_buffers[self.submission_count - 1]
    }

    pub fn submission_count(&self) -> usize {
        self.submission_count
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
            unsafe { self.device.raw().cmd_write_timestamp2(self.commands(), stage, self.timestamps, index) };
        }
    }

    pub(super) fn end_pass(&mut self, name: &SmolStr, workload: Option<Workload>, recording_time: Duration) {
        self.passes.push(RecordedPass { name: name.clone(), workload, recording_time });
        self.start_timing();
    }

    /// Submits the command buffers, and returns the number that the timeline reaches when the last has finished.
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
        // SAFETY: the command buffer is recording.
        unsafe { shared.raw.end_command_buffer(self.commands()) }?;
        // Each has a call of its own, because drivers join what one call gives them. A wait also holds back the later
        // submissions, and a signal also waits for the earlier ones.
        for (index, &commands) in self.command_buffers[..self.submission_count].iter().enumerate() {
            let buffers = [vk::CommandBufferSubmitInfo::default().command_buffer(commands)];
            let info = vk::SubmitInfo2::default()
                .wait_semaphore_infos(if index == 0 { &waits } else { &[] })
                .command_buffer_infos(&buffers)
                .signal_semaphore_infos(if commands == self.commands() { &signals } else { &[] });
            // SAFETY: the queue is locked. If a submission fails, those before it end before anything is freed.
            unsafe {
                shared.raw.queue_submit2(*queue, &[info], vk::Fence::null()).inspect_err(|_| {
                    let _ = shared.raw.queue_wait_idle(*queue);
                })?;
            }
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
        let timing = |(pass, pair): (&RecordedPass, &[u64])| PassTiming {
            name: pass.name.to_string(),
            gpu_ms: elapsed(pair),
            cpu_ms: pass.recording_time.as_secs_f64() * 1e3,
        };
        Ok((ticks[0] as f64 * tick_ms, self.passes.iter().zip(ticks.windows(2)).map(timing).collect()))
    }

    /// The workloads of the slot's last frame, each with its time from `timings`.
    pub fn workloads<'a>(&'a self, timings: &'a [PassTiming]) -> impl Iterator<Item = (&'a Workload, f64)> {
        self.passes.iter().zip(timings).filter_map(|(pass, timing)| Some((pass.workload.as_ref()?, timing.gpu_ms)))
    }

    /// Tells the structures that the slot's last frame built how small they can be made. It must have finished.
    pub fn collect_compact_sizes(&mut self, submission: u64) -> Result<()> {
        self.size_queries.drain(..).try_for_each(|queries| queries.collect(submission))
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
