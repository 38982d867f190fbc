//! How much memory a device has, how much of it is in use, and the errors for when it runs out.

use std::sync::atomic::Ordering;

use ash::vk;

use crate::libraries::missing;
use crate::{Device, Error, Result, format_bytes};

/// Makes a device seem to have no more memory than this many MiB.
const LIMIT_VARIABLE: &str = "LUCERNA_GPU_MIB";

/// How much GPU memory is in use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryUsage {
    /// The size of all live allocations, staging included.
    pub allocated_bytes: u64,
    /// How many allocations have ever been made. It stands still over steady frames.
    pub allocations: u64,
}

/// The indices of the heaps that a device can use at full speed.
///
/// An integrated GPU has all of its heaps in the same memory, though it may call only a small one its own.
pub(super) fn own_heaps(heaps: &[vk::MemoryHeap], kind: vk::PhysicalDeviceType) -> Vec<usize> {
    if kind == vk::PhysicalDeviceType::INTEGRATED_GPU {
        return (0..heaps.len()).collect();
    }
    let local = (0..heaps.len()).filter(|&index| heaps[index].flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL));
    local.max_by_key(|&index| heaps[index].size).into_iter().collect()
}

/// The most bytes that the user lets a device have.
pub(super) fn memory_limit() -> Result<u64> {
    let Some(text) = std::env::var_os(LIMIT_VARIABLE) else { return Ok(u64::MAX) };
    let mebibytes = text.to_str().and_then(|text| text.trim().parse::<u64>().ok()).filter(|&number| number > 0);
    mebibytes.map(|number| number.saturating_mul(1 << 20)).ok_or_else(|| {
        missing(format!("{LIMIT_VARIABLE} is `{}`", text.display()), "Set it to a whole number of MiB, or unset it.")
    })
}

impl Device {
    /// How much memory is in use.
    pub fn memory_usage(&self) -> MemoryUsage {
        let heaps = self.0.allocator.get_heap_budgets().unwrap_or_default();
        MemoryUsage {
            allocated_bytes: heaps.iter().map(|heap| heap.statistics.allocationBytes).sum(),
            allocations: self.0.allocations.load(Ordering::Relaxed),
        }
    }

    /// Whether more of the device's own memory is in use than the system can spare for this program. The driver may then
    /// move some to slower memory.
    pub fn is_over_budget(&self) -> bool {
        let heaps = self.0.allocator.get_heap_budgets().unwrap_or_default();
        let (mut allocated, mut used, mut budget) = (0, 0, 0);
        for heap in self.0.adapter.own_heaps.iter().filter_map(|&index| heaps.get(index)) {
            allocated += heap.statistics.allocationBytes;
            used += heap.usage;
            budget += heap.budget;
        }
        used > budget || allocated > self.info().memory_bytes
    }

    /// Counts an allocation of `bytes`, or explains why it failed.
    pub(crate) fn allocated<T>(&self, name: &str, bytes: u64, result: ash::prelude::VkResult<T>) -> Result<T> {
        self.0.allocations.fetch_add(1, Ordering::Relaxed);
        result.map_err(|error| match error {
            vk::Result::ERROR_OUT_OF_DEVICE_MEMORY | vk::Result::ERROR_OUT_OF_HOST_MEMORY => {
                self.out_of_memory(name, bytes)
            }
            other => other.into(),
        })
    }

    /// Refuses an allocation that cannot succeed. Asking anyway is invalid, and a software driver would overcommit.
    pub(crate) fn check_allocation(&self, name: &str, bytes: u64) -> Result<()> {
        let largest = self.info().limits.allocation_bytes;
        if bytes > self.info().memory_bytes {
            Err(self.out_of_memory(name, bytes))
        } else if bytes > largest {
            Err(Error::too_large(name, format_bytes(bytes), format!("at most {} in one piece", format_bytes(largest))))
        } else {
            Ok(())
        }
    }

    fn out_of_memory(&self, name: &str, bytes: u64) -> Error {
        let [total, used] = [self.info().memory_bytes, self.memory_usage().allocated_bytes].map(format_bytes);
        Error::too_large(name, format_bytes(bytes), format!("{total}, of which this program uses {used}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_integrated_gpu_owns_its_host_heap_too() {
        let heap = |mebibytes: u64, flags| vk::MemoryHeap { size: mebibytes << 20, flags };
        let (local, host) = (vk::MemoryHeapFlags::DEVICE_LOCAL, vk::MemoryHeapFlags::empty());
        let integrated = [heap(256, local), heap(7800, host)];
        assert_eq!(own_heaps(&integrated, vk::PhysicalDeviceType::INTEGRATED_GPU), [0, 1]);
        let discrete = [heap(16_000, host), heap(8000, local), heap(256, local)];
        assert_eq!(own_heaps(&discrete, vk::PhysicalDeviceType::DISCRETE_GPU), [1]);
    }
}
