//! The mapped memory that a frame copies a result to.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use ash::vk;

use super::staging::StagingBlock;
use crate::{Device, Format, Result};

pub(crate) struct ReadbackTarget {
    pub device: Device,
    pub name: String,
    /// Present until the target is dropped.
    block: Option<StagingBlock>,
    pub size: u64,
    pub format: Option<Format>,
    /// The submission that fills it, or 0.
    pub submission: AtomicU64,
}

impl ReadbackTarget {
    pub fn new(device: &Device, name: &str, size: u64, format: Option<Format>) -> Result<Arc<Self>> {
        let block = Some(StagingBlock::take(device, size)?);
        Ok(Arc::new(Self { device: device.clone(), name: name.to_owned(), block, size, format, submission: 0.into() }))
    }

    pub fn buffer(&self) -> vk::Buffer {
        self.block.as_ref().map_or(vk::Buffer::null(), |block| block.buffer)
    }

    /// The bytes, once the frame that writes them has finished.
    pub fn bytes(&self) -> Option<&[u8]> {
        let submission = self.submission.load(Ordering::Acquire);
        let is_done = submission != 0 && self.device.completed().is_ok_and(|completed| completed >= submission);
        // SAFETY: the one frame that writes the block has finished.
        self.block.as_ref().filter(|_| is_done).map(|block| unsafe { &block.bytes()[..self.size as usize] })
    }
}

impl Drop for ReadbackTarget {
    fn drop(&mut self) {
        if let Some(block) = self.block.take() {
            block.give_back(&self.device);
        }
    }
}
