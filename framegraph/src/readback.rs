//! Results on their way back to the CPU.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use bytemuck::Pod;
use glam::Vec4;

use crate::device::readback_target::ReadbackTarget;
use crate::{Error, Format, Gpu, Result};

/// The contents of an image or buffer, from [`Graph::read_back`](crate::Graph::read_back). Images come tightly packed,
/// row after row from the top, then layer after layer.
#[must_use = "wait for it, or poll it, after the graph is submitted"]
pub struct Readback(pub(crate) Result<Arc<ReadbackTarget>>);

impl Readback {
    /// Waits for the frame, and returns the contents as elements of type `T`.
    pub fn wait<T: Pod>(&self, gpu: &mut Gpu) -> Result<Vec<T>> {
        self.wait_bytes(gpu).map(bytemuck::pod_collect_to_vec)
    }

    /// Waits for the frame, and returns each texel of an image of any format, as [`Format::decode`] gives it.
    pub fn wait_texels(&self, gpu: &mut Gpu) -> Result<Vec<Vec4>> {
        self.wait_bytes(gpu).map(|bytes| self.decode(bytes))
    }

    /// The contents as elements of type `T`, if the frame has finished.
    pub fn poll<T: Pod>(&self) -> Option<Vec<T>> {
        self.0.as_ref().ok()?.bytes().map(bytemuck::pod_collect_to_vec)
    }

    /// Waits for the frame, and lends its bytes, with no copy.
    pub fn wait_bytes(&self, gpu: &mut Gpu) -> Result<&[u8]> {
        let target = self.0.as_ref().map_err(Error::clone)?;
        gpu.device().check_owns(&target.device, &target.name)?;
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
