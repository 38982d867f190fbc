//! What building any pipeline takes.

use super::driver_cache::DriverCache;
use crate::shader::cache::DiskCache;
use crate::{Device, Result, ShaderSources};

/// A compute shader that needs no input. One thread of it fills a buffer of `uint2`s.
pub(crate) struct Evaluation {
    pub file: &'static str,
    pub text: String,
    pub entry: &'static str,
    pub buffer: &'static str,
    pub count: usize,
}

/// Runs an evaluation on a device like the one given, and returns its buffer. That takes a whole frame graph.
type Evaluator = fn(Evaluation, &Device) -> Result<Vec<u8>>;

pub(crate) struct Workshop {
    pub(super) device: Device,
    pub(super) sources: ShaderSources,
    pub(super) disk: DiskCache,
    pub(super) driver: DriverCache,
    pub(super) evaluate: Evaluator,
}

impl Workshop {
    pub fn new(device: &Device, sources: ShaderSources, disk: DiskCache, evaluate: Evaluator) -> Result<Self> {
        Ok(Self { device: device.clone(), sources, driver: DriverCache::load(device, &disk)?, disk, evaluate })
    }
}
