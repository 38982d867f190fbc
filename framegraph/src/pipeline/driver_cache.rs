//! The driver's pipeline cache, kept on disk from run to run.

use std::sync::atomic::{AtomicBool, Ordering};

use ash::vk;

use crate::shader::cache::{self, DiskCache};
use crate::{Device, Result};

/// A cache only grows, and is read whole at each start, so one larger than this starts afresh.
const LARGEST_BYTES: usize = 64 << 20;

pub(super) struct DriverCache {
    device: Device,
    disk: DiskCache,
    key: String,
    raw: vk::PipelineCache,
    loaded_bytes: usize,
    is_used: AtomicBool,
}

impl DriverCache {
    pub fn load(device: &Device, disk: &DiskCache) -> Result<Self> {
        let info = device.info();
        let key = cache::key([
            &device.0.adapter.properties.pipeline_cache_uuid,
            info.name.as_bytes(),
            info.driver.as_bytes(),
        ]);
        let data = disk.load(&key).filter(|data| data.len() <= LARGEST_BYTES).unwrap_or_default();
        // SAFETY: the data is empty, or is what this same driver returned, as its key and checksum show.
        let raw = unsafe {
            device.raw().create_pipeline_cache(&vk::PipelineCacheCreateInfo::default().initial_data(&data), None)
        }?;
        Ok(Self {
            device: device.clone(),
            disk: disk.clone(),
            key,
            raw,
            loaded_bytes: data.len(),
            is_used: false.into(),
        })
    }

    pub fn raw(&self) -> vk::PipelineCache {
        self.is_used.store(true, Ordering::Relaxed);
        self.raw
    }
}

impl Drop for DriverCache {
    fn drop(&mut self) {
        // SAFETY: the cache is alive.
        let data = self.is_used.get_mut().then(|| unsafe { self.device.raw().get_pipeline_cache_data(self.raw) });
        if let Some(Ok(data)) = data
            && data.len() != self.loaded_bytes
        {
            self.disk.store(&self.key, &data);
            self.disk.prune();
        }
        // SAFETY: no pipeline is being made, and those already made do not need the cache.
        unsafe { self.device.raw().destroy_pipeline_cache(self.raw, None) };
    }
}
