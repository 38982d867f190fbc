//! Results on their way back to the CPU.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use ash::vk;
use bytemuck::Pod;
use glam::Vec4;

use crate::device::staging::Block;
use crate::{Device, Error, Format, Gpu, Result};

/// The contents of an image or buffer, from [`Graph::read_back`](crate::Graph::read_back). Images come tightly packed,
/// row after row from the top, then layer after layer.
#[must_use = "wait for it, or poll it, after the graph is submitted"]
pub struct Readback(pub(crate) Result<Arc<ReadbackTarget>>);

pub(crate) struct ReadbackTarget {
    device: Device,
    name: String,
    /// Present until the target is dropped.
    block: Option<Block>,
    pub size: u64,
    format: Option<Format>,
    /// The submission that fills it, or 0.
    pub submission: AtomicU64,
}

impl ReadbackTarget {
    pub fn new(device: &Device, name: &str, size: u64, format: Option<Format>) -> Result<Arc<Self>> {
        let block = Some(Block::take(device, size)?);
        Ok(Arc::new(Self { device: device.clone(), name: name.to_owned(), block, size, format, submission: 0.into() }))
    }

    pub fn buffer(&self) -> vk::Buffer {
        self.block.as_ref().map_or(vk::Buffer::null(), |block| block.buffer)
    }

    /// The bytes, once the frame that writes them has finished.
    fn bytes(&self) -> Option<&[u8]> {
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

impl Readback {
    /// Waits for the frame, and returns the contents as elements of type `T`.
    pub fn wait<T: Pod>(&self, gpu: &mut Gpu) -> Result<Vec<T>> {
        self.wait_for_bytes(gpu).map(bytemuck::pod_collect_to_vec)
    }

    /// Waits for the frame, and returns each texel of an image of any format, as [`Format::decode`] gives it.
    pub fn wait_texels(&self, gpu: &mut Gpu) -> Result<Vec<Vec4>> {
        self.wait_for_bytes(gpu).map(|bytes| self.decode(bytes))
    }

    /// The contents as elements of type `T`, if the frame has finished.
    pub fn poll<T: Pod>(&self) -> Option<Vec<T>> {
        self.0.as_ref().ok()?.bytes().map(bytemuck::pod_collect_to_vec)
    }

    fn wait_for_bytes(&self, gpu: &mut Gpu) -> Result<&[u8]> {
        let target = self.0.as_ref().map_err(Error::clone)?;
        gpu.wait_for_submission(target.submission.load(Ordering::Acquire))?;
        target
            .bytes()
            .ok_or_else(|| Error::resource(&target.name, "the graph that reads it back has not been submitted"))
    }

    /// A buffer counts as an image of floats.
    fn decode(&self, bytes: &[u8]) -> Vec<Vec4> {
        let format = self.0.as_ref().ok().and_then(|target| target.format).unwrap_or(Format::Rgba32Float);
        bytes.chunks_exact(format.bytes_per_texel() as usize).map(|texel| format.decode(texel)).collect()
    }
}
