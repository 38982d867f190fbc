//! Opens a device, and sets up what all of its frames share.

use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex};

use ash::{ext, khr, vk};

use super::Shared;
use super::adapter::Adapter;
use super::bindless::BindlessTable;
use super::budget::memory_limit;
use super::instance::VulkanInstance;
use crate::{Device, DeviceOptions, Format, Result};

impl Device {
    /// Opens a device. The error says what to do if the loader, a driver or the layers are missing.
    pub fn new(options: &DeviceOptions) -> Result<Self> {
        let instance = VulkanInstance::with_best_drivers(options)?;
        let mut adapter = Adapter::choose(instance.adapters()?, options)?;
        adapter.info.memory_bytes = adapter.info.memory_bytes.min(memory_limit()?);
        if options.without_ray_tracing {
            adapter.disable_ray_tracing();
        }
        let raw = adapter.create_device(&instance.raw, options.present)?;
        // SAFETY: the device was just made with this queue.
        let queue = unsafe { raw.get_device_queue(adapter.queue_family, 0) };
        Self::set_up(instance, adapter, (raw, queue), options)
    }

    pub(super) fn set_up(
        instance: VulkanInstance,
        adapter: Adapter,
        (raw, queue): (ash::Device, vk::Queue),
        options: &DeviceOptions,
    ) -> Result<Self> {
        let mut allocator = vk_mem::AllocatorCreateInfo::new(&instance.raw, &raw, adapter.raw);
        allocator.flags.set(vk_mem::AllocatorCreateFlags::BUFFER_DEVICE_ADDRESS, adapter.has_addresses());
        allocator.flags.set(vk_mem::AllocatorCreateFlags::EXT_MEMORY_BUDGET, adapter.has_memory_budget());
        allocator.vulkan_api_version = vk::API_VERSION_1_2;
        let mut counter = vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
        // SAFETY: the device is alive, and `Shared::drop` destroys the others before it.
        let (allocator, timeline) = unsafe {
            (
                vk_mem::Allocator::new(allocator)?,
                raw.create_semaphore(&vk::SemaphoreCreateInfo::default().push_next(&mut counter), None)?,
            )
        };
        // SAFETY: the physical device is this instance's.
        let properties = |format: &Format| unsafe {
            instance.raw.get_physical_device_format_properties(adapter.raw, format.vulkan())
        };
        Ok(Self(Arc::new(Shared {
            format_features: Format::ALL.iter().map(|format| properties(format).optimal_tiling_features).collect(),
            allocator: ManuallyDrop::new(allocator),
            queue: Mutex::new(queue),
            timeline,
            submitted: AtomicU64::new(0),
            awaited: AtomicU64::new(0),
            labels: instance
                .has_extension(ext::debug_utils::NAME)
                .then(|| ext::debug_utils::Device::new(&instance.raw, &raw)),
            structures: khr::acceleration_structure::Device::new(&instance.raw, &raw),
            rays: khr::ray_tracing_pipeline::Device::new(&instance.raw, &raw),
            bindless: BindlessTable::new(&raw, &adapter)?,
            staging: Mutex::default(),
            options: options.clone(),
            is_strict: AtomicBool::new(false),
            keeps_statistics: AtomicBool::new(false),
            allocations: AtomicU64::new(0),
            destructors: Mutex::default(),
            open_graphs: Mutex::default(),
            raw,
            adapter,
            instance: ManuallyDrop::new(instance),
        })))
    }
}
