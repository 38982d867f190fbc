//! What stands behind a buffer or an image, and whether frames have written it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use ash::vk;
use vk_mem::Alloc;

use super::{Owner, Shared};
use crate::compile::Footprint;
use crate::{Device, Result};

/// One allocation, in which transient resources take turns.
pub(crate) struct Heap {
    device: Device,
    pub allocation: vk_mem::Allocation,
    pub footprint: Footprint,
}

impl Heap {
    pub fn new(device: &Device, footprint: Footprint) -> Result<Arc<Self>> {
        let name = "the frame's transient images and buffers";
        let Footprint { size, alignment, memory_types } = footprint;
        device.check_allocation(name, size)?;
        let info = vk_mem::AllocationCreateInfo {
            flags: vk_mem::AllocationCreateFlags::DEDICATED_MEMORY | vk_mem::AllocationCreateFlags::CAN_ALIAS,
            preferred_flags: vk::MemoryPropertyFlags::DEVICE_LOCAL,
            ..Default::default()
        };
        let requirements = vk::MemoryRequirements { size, alignment, memory_type_bits: memory_types };
        // SAFETY: the requirements are the device's own, and `drop` frees the memory once.
        let allocation = unsafe { device.0.allocator.allocate_memory(&requirements, &info) };
        Ok(Arc::new(Self { allocation: device.allocated(name, size, allocation)?, device: device.clone(), footprint }))
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        let allocation = Some(self.allocation);
        self.device.defer(move |device| free(device, allocation));
    }
}

/// The memory of one buffer or image.
pub(crate) enum Memory {
    Own(vk_mem::Allocation),
    Aliased {
        _heap: Arc<Heap>,
    },
    /// The program made the object and its memory, and destroys them. The owner is present until the object is dropped.
    Foreign(Option<Owner>),
}

impl Memory {
    /// The allocation to free along with the resource.
    pub fn own(&self) -> Option<vk_mem::Allocation> {
        match self {
            Self::Own(allocation) => Some(*allocation),
            Self::Aliased { .. } | Self::Foreign(_) => None,
        }
    }

    /// What to drop in place of destroying the resource, if it is the program's.
    pub fn take_owner(&mut self) -> Option<Owner> {
        match self {
            Self::Foreign(owner) => owner.take(),
            _ => None,
        }
    }
}

/// Frees an allocation that the GPU has finished with. Only its owner's destructor may call this.
pub(super) fn free(device: &Shared, allocation: Option<vk_mem::Allocation>) {
    if let Some(mut allocation) = allocation {
        // SAFETY: each allocation has one owner, whose destructor runs once.
        unsafe { device.allocator.free_memory(&mut allocation) };
    }
}

pub(super) fn device_local() -> vk_mem::AllocationCreateInfo {
    vk_mem::AllocationCreateInfo { usage: vk_mem::MemoryUsage::AutoPreferDevice, ..Default::default() }
}

/// Mapped, coherent and, where possible, cached memory on the CPU's side.
pub(super) fn host_visible() -> vk_mem::AllocationCreateInfo {
    vk_mem::AllocationCreateInfo {
        usage: vk_mem::MemoryUsage::AutoPreferHost,
        flags: vk_mem::AllocationCreateFlags::MAPPED | vk_mem::AllocationCreateFlags::HOST_ACCESS_RANDOM,
        required_flags: vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT,
        ..Default::default()
    }
}

/// What submitted frames have done to a resource that outlives them.
#[derive(Default)]
pub(crate) struct History {
    is_zeroed: AtomicBool,
    /// The last submission that wrote it, or 0.
    last_write: AtomicU64,
}

impl History {
    pub fn needs_zeroing(&self) -> bool {
        !self.is_zeroed.load(Ordering::Relaxed)
    }

    pub fn last_write(&self) -> u64 {
        self.last_write.load(Ordering::Relaxed)
    }

    /// Notes that it was filled outside any frame.
    pub fn note_outside_write(&self, device: &Device) {
        self.note_use(device.submitted().max(1), true);
    }

    pub fn note_use(&self, submission: u64, wrote: bool) {
        self.is_zeroed.store(true, Ordering::Relaxed);
        if wrote {
            self.last_write.store(submission, Ordering::Relaxed);
        }
    }
}
