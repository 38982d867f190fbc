//! Shares one Vulkan device with the rest of a program: its handles, its queue, and the order of its work.

use std::any::Any;

use ash::vk;

use super::adapter::Adapter;
use super::instance::VulkanInstance;
use super::lock;
use crate::libraries::missing;
use crate::{Device, DeviceNeeds, DeviceOptions, Result};

/// The Vulkan objects behind a [`Device`].
#[derive(Clone)]
pub struct RawDevice {
    /// The loader.
    pub entry: ash::Entry,
    /// The instance.
    pub instance: ash::Instance,
    /// The physical device.
    pub physical_device: vk::PhysicalDevice,
    /// The device.
    pub device: ash::Device,
    /// The family of `queue`.
    pub queue_family: u32,
    /// The queue that runs every frame. Use it only within [`Device::with_queue`].
    pub queue: vk::Queue,
}

/// A timeline semaphore's reaching a value, or a binary semaphore's signal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RawSignal {
    /// The semaphore.
    pub semaphore: vk::Semaphore,
    /// Ignored for a binary semaphore.
    pub value: u64,
}

fn usable_adapter(instance: &ash::Instance, raw: vk::PhysicalDevice, options: &DeviceOptions) -> Result<Adapter> {
    let mut adapter = Adapter::query(instance, raw).if_usable()?;
    if options.without_ray_tracing {
        adapter.disable_ray_tracing();
    }
    Ok(adapter)
}

impl DeviceNeeds {
    /// What [`Device::from_raw`] needs with the same `options`, or why it cannot use this physical device.
    ///
    /// # Safety
    /// `instance` must be alive and made for Vulkan 1.3 or later, and `physical_device` must be one of its own.
    pub unsafe fn query(
        instance: &ash::Instance,
        physical_device: vk::PhysicalDevice,
        options: &DeviceOptions,
    ) -> Result<Self> {
        Ok(usable_adapter(instance, physical_device, options)?.needs(options.present))
    }
}

impl Device {
    /// Runs on a program's own instance, device and queue, and destroys none of them. `owner` is dropped once this
    /// crate has destroyed all that it made on them.
    ///
    /// # Safety
    /// - The handles must belong together, and stay valid until `owner` is dropped.
    /// - The instance must be made for Vulkan 1.3 or later. With `options.validate` it must have `VK_EXT_debug_utils`,
    ///   and with `options.present` the surface extensions of the windows that will be shown.
    /// - The device must have at least what [`DeviceNeeds::query`] lists for the same `options`.
    /// - While another thread may be in this crate, the program must use the queue only within
    ///   [`with_queue`](Self::with_queue).
    pub unsafe fn from_raw(raw: RawDevice, options: &DeviceOptions, owner: impl Any + Send + Sync) -> Result<Self> {
        let mut adapter = usable_adapter(&raw.instance, raw.physical_device, options)?;
        // SAFETY: the caller promises that the physical device is this instance's.
        let families = unsafe { raw.instance.get_physical_device_queue_family_properties(raw.physical_device) };
        let general = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
        let family = families.get(raw.queue_family as usize).filter(|family| family.queue_flags.contains(general));
        let family = family.ok_or_else(|| {
            let problem = format!("queue family {} does not have both graphics and compute", raw.queue_family);
            missing(problem, format!("Family {} does.", adapter.queue_family))
        })?;
        (adapter.queue_family, adapter.timestamp_bits) = (raw.queue_family, family.timestamp_valid_bits);
        let device = adapter.load_commands(&raw.instance, &raw.device);
        let instance = VulkanInstance::adopt(raw.entry, raw.instance, options, Box::new(owner))?;
        Self::set_up(instance, adapter, (device, raw.queue), options)
    }

    /// The Vulkan objects. They are valid while this device lives, so destroy whatever you make on them before that ends.
    pub fn as_raw(&self) -> RawDevice {
        RawDevice {
            entry: self.0.instance.entry.clone(),
            instance: self.0.instance.raw.clone(),
            physical_device: self.0.adapter.raw,
            device: self.0.raw.clone(),
            queue_family: self.0.adapter.queue_family,
            queue: self.with_queue(|queue| queue),
        }
    }

    /// Runs `work` while nothing in this crate uses the queue. It must not call back into this crate.
    pub fn with_queue<R>(&self, work: impl FnOnce(vk::Queue) -> R) -> R {
        let queue = lock(&self.0.queue);
        work(*queue)
    }

    /// The timeline value that says that every frame submitted so far has finished. Wait for it on any queue or on the
    /// host, and never signal its semaphore.
    pub fn frames_finished(&self) -> RawSignal {
        RawSignal { semaphore: self.0.timeline, value: self.submitted() }
    }
}
