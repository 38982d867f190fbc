//! Asks the device how small each structure that a frame builds can be made.

use ash::vk;

use super::commands::Commands;
use crate::compile::Scope;
use crate::{Blas, Device, Result};

const QUERY: vk::QueryType = vk::QueryType::ACCELERATION_STRUCTURE_COMPACTED_SIZE_KHR;

/// The question for one batch of builds.
pub(super) struct SizeQueries {
    device: Device,
    pool: vk::QueryPool,
    structures: Vec<Blas>,
}

impl SizeQueries {
    /// Records it, after the builds of `structures`, which all allow compaction.
    pub fn record(commands: Commands, structures: Vec<Blas>) -> Result<Self> {
        let (device, count) = (commands.device, structures.len() as u32);
        let info = vk::QueryPoolCreateInfo::default().query_type(QUERY).query_count(count);
        // SAFETY: the device has acceleration structures, and `drop` destroys the pool.
        let pool = unsafe { device.raw().create_query_pool(&info, None) }?;
        let raw: Vec<_> = structures.iter().map(|blas| blas.0.structure.raw).collect();
        commands.barrier(Scope::EVERYTHING, Scope::EVERYTHING, &[]);
        // SAFETY: see `commands`. The barrier has ended the builds.
        unsafe {
            device.raw().cmd_reset_query_pool(commands.raw, pool, 0, count);
            device.0.structures.cmd_write_acceleration_structures_properties(commands.raw, &raw, QUERY, pool, 0);
        }
        Ok(Self { device: device.clone(), pool, structures })
    }

    /// Tells each structure its answer. The frame, which was `submission`, must have finished.
    pub fn collect(self, submission: u64) -> Result<()> {
        let mut sizes = vec![0u64; self.structures.len()];
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        // SAFETY: the frame wrote each of these queries.
        unsafe { self.device.raw().get_query_pool_results(self.pool, 0, &mut sizes, flags) }?;
        self.structures.iter().zip(sizes).for_each(|(blas, size)| blas.note_compact_size(submission, size));
        Ok(())
    }
}

impl Drop for SizeQueries {
    fn drop(&mut self) {
        let pool = self.pool;
        // SAFETY: the GPU has finished with it, and this runs once.
        self.device.defer(move |device| unsafe { device.raw.destroy_query_pool(pool, None) });
    }
}
