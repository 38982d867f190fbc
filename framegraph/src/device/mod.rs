//! The Vulkan device, and the objects that own its memory.

pub(crate) mod acceleration;
pub(crate) mod adapter;
pub(crate) mod bindless;
pub(crate) mod budget;
pub(crate) mod buffer;
pub(crate) mod features;
pub(crate) mod geometry;
mod given_gpu;
pub(crate) mod image;
mod immediate;
pub(crate) mod instance;
pub(crate) mod memory;
mod open;
pub(crate) mod raw_device;
pub(crate) mod raw_resources;
pub(crate) mod readback_target;
pub(crate) mod staging;
pub(crate) mod statistics;
pub(crate) mod swapchain;

use std::any::Any;
use std::ffi::CString;
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ash::{ext, khr, vk};
use rustc_hash::FxHashMap;

use self::adapter::Adapter;
use self::bindless::BindlessTable;
use self::instance::VulkanInstance;
use self::staging::StagingPool;
use crate::{DeviceInfo, Error, Result};

/// The most frames that the GPU works on at once.
pub const FRAMES_IN_FLIGHT: usize = 2;

/// How to choose and set up a device.
#[derive(Clone, Debug, Default)]
pub struct DeviceOptions {
    /// Part of the device's name, in any case, or its position in [`toolchain::devices`](crate::toolchain::devices).
    /// Without it, the best device is taken.
    pub name: Option<String>,
    /// Runs the validation layers, synchronization included. Any message becomes an error of the next submit or wait.
    pub validate: bool,
    /// Allows a [`Swapchain`](crate::Swapchain).
    pub present: bool,
    /// Loads RenderDoc, so that frames can be captured. Some versions hide ray tracing.
    pub capture: bool,
    /// Leaves ray-tracing pipelines and ray queries off, for a program that uses neither. Some drivers then take far less
    /// memory.
    pub without_ray_tracing: bool,
}

/// A Vulkan device with one queue. Cheap to clone.
#[derive(Clone)]
pub struct Device(pub(crate) Arc<Shared>);

/// Keeps a program's own Vulkan object alive for as long as this crate uses it.
pub(crate) type Owner = Box<dyn Any + Send + Sync>;

/// Destroys something once the GPU has finished with it.
type Destructor = Box<dyn FnOnce(&Shared) + Send>;

pub(crate) struct Shared {
    pub raw: ash::Device,
    pub adapter: Adapter,
    /// Indexed by [`Format`](crate::Format).
    pub format_features: Vec<vk::FormatFeatureFlags>,
    pub allocator: ManuallyDrop<vk_mem::Allocator>,
    pub queue: Mutex<vk::Queue>,
    /// Counts the submissions that have finished.
    pub timeline: vk::Semaphore,
    pub submitted: AtomicU64,
    /// The last submission that a wait has seen finish. A driver that runs nothing leaves the timeline undefined.
    awaited: AtomicU64,
    pub labels: Option<ext::debug_utils::Device>,
    pub structures: khr::acceleration_structure::Device,
    pub rays: khr::ray_tracing_pipeline::Device,
    pub bindless: BindlessTable,
    pub staging: Mutex<StagingPool>,
    pub options: DeviceOptions,
    /// Whether a validation message that nobody has collected makes the last drop panic.
    pub is_strict: AtomicBool,
    /// Whether new pipelines are to have their statistics.
    pub keeps_statistics: AtomicBool,
    pub allocations: AtomicU64,
    /// Each with the submission that must finish first.
    destructors: Mutex<Vec<(u64, Destructor)>>,
    /// For each graph that exists, the destructors that wait for it.
    open_graphs: Mutex<FxHashMap<u32, Vec<Arc<HeldBack>>>>,
    pub instance: ManuallyDrop<VulkanInstance>,
}

/// A destructor that is deferred when the last graph lets go of it.
struct HeldBack {
    device: Device,
    destructor: Mutex<Option<Destructor>>,
}

impl Drop for HeldBack {
    fn drop(&mut self) {
        // GPU data that names the object may not be rewritten before the next frame.
        let after = self.device.submitted() + 1;
        lock(&self.device.0.destructors).extend(lock(&self.destructor).take().map(|destructor| (after, destructor)));
    }
}

/// Locks a mutex whose contents stay valid if another thread panics.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Device {
    /// What the device is and can do.
    pub fn info(&self) -> &DeviceInfo {
        &self.0.adapter.info
    }

    pub(crate) fn raw(&self) -> &ash::Device {
        &self.0.raw
    }

    /// Fails unless the thing called `name`, which was made on `maker`, belongs to this device.
    pub(crate) fn check_owns(&self, maker: &Device, name: &str) -> Result<()> {
        if Arc::ptr_eq(&self.0, &maker.0) { Ok(()) } else { Err(Error::resource(name, "it belongs to another device")) }
    }

    pub(crate) fn scratch_alignment(&self) -> u64 {
        self.0.adapter.scratch_alignment
    }

    pub(crate) fn has_acceleration_structures(&self) -> bool {
        self.info().ray_pipeline || self.info().ray_query
    }

    /// The number of the last submission.
    pub(crate) fn submitted(&self) -> u64 {
        self.0.submitted.load(Ordering::Acquire)
    }

    /// The number of the last submission that has finished.
    pub(crate) fn completed(&self) -> Result<u64> {
        // SAFETY: the semaphore lives as long as the device.
        let completed = unsafe { self.raw().get_semaphore_counter_value(self.0.timeline) }?;
        // Some drivers report a loss only by releasing every wait, with the largest value there is.
        if completed == u64::MAX {
            Err(Error::DeviceLost)
        } else {
            Ok(completed.max(self.0.awaited.load(Ordering::Acquire)))
        }
    }

    /// Blocks until a submission has finished, then destroys what is no longer needed. Returns the last that has.
    pub(crate) fn wait(&self, submission: u64) -> Result<u64> {
        self.0.wait_for_timeline(submission)?;
        self.0.awaited.fetch_max(submission, Ordering::Release);
        let completed = self.completed()?;
        let due: Vec<_> = lock(&self.0.destructors).extract_if(.., |(after, _)| *after <= completed).collect();
        due.into_iter().for_each(|(_, destructor)| destructor(&self.0));
        Ok(completed)
    }

    /// Runs `destructor` once everything submitted so far has finished. It must not hold a [`Device`].
    pub(crate) fn defer(&self, destructor: impl FnOnce(&Shared) + Send + 'static) {
        lock(&self.0.destructors).push((self.submitted(), Box::new(destructor)));
    }

    /// Like [`defer`](Self::defer), for what a graph that is being declared may reach through GPU data alone.
    /// Other frames may be submitted before that graph is.
    pub(crate) fn defer_past_open_graphs(&self, destructor: impl FnOnce(&Shared) + Send + 'static) {
        let held = Arc::new(HeldBack { device: self.clone(), destructor: Mutex::new(Some(Box::new(destructor))) });
        lock(&self.0.open_graphs).values_mut().for_each(|list| list.push(held.clone()));
    }

    pub(crate) fn open_graph(&self, id: u32) {
        lock(&self.0.open_graphs).insert(id, Vec::new());
    }

    /// Call this once the graph has been submitted, or never will be.
    pub(crate) fn close_graph(&self, id: u32) {
        lock(&self.0.open_graphs).remove(&id);
    }

    pub(crate) fn check_validation(&self) -> Result<()> {
        self.0.instance.take_messages().map_or(Ok(()), |messages| Err(Error::Validation(messages)))
    }

    /// Names an object for captures and validation messages.
    pub(crate) fn name_object(&self, object: impl vk::Handle, name: &str) {
        if let (Some(labels), Ok(name)) = (&self.0.labels, CString::new(name)) {
            let info = vk::DebugUtilsObjectNameInfoEXT::default().object_handle(object).object_name(&name);
            // SAFETY: the object is alive, and no other thread has it yet. A name that cannot be set does no harm.
            let _ = unsafe { labels.set_debug_utils_object_name(&info) };
        }
    }
}

impl Shared {
    fn wait_for_timeline(&self, submission: u64) -> ash::prelude::VkResult<()> {
        let (semaphores, values) = ([self.timeline], [submission]);
        let info = vk::SemaphoreWaitInfo::default().semaphores(&semaphores).values(&values);
        // SAFETY: the semaphore lives as long as the device.
        unsafe { self.raw.wait_semaphores(&info, u64::MAX) }
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        let is_ours = !self.instance.is_adopted();
        let waited = match is_ours {
            // SAFETY: nothing else can reach the queue now.
            true => unsafe { self.raw.device_wait_idle() },
            // The program may be using its queues.
            false => self.wait_for_timeline(self.submitted.load(Ordering::Acquire)),
        };
        if waited.is_err() && self.adapter.info.is_software {
            // SAFETY: a GPU's work ends with the loss, but a software driver's threads run on until the device is
            // destroyed, and freeing what they use can hang. So the rest is left to the system.
            is_ours.then(|| unsafe { self.raw.destroy_device(None) });
            return;
        }
        let destructors = std::mem::take(&mut *lock(&self.destructors));
        destructors.into_iter().for_each(|(_, destructor)| destructor(self));
        lock(&self.staging).trim(self, u64::MAX);
        // SAFETY: every object holds the device alive, so all have been destroyed, and the GPU is idle.
        unsafe {
            self.bindless.destroy(&self.raw);
            self.raw.destroy_semaphore(self.timeline, None);
            ManuallyDrop::drop(&mut self.allocator);
            if is_ours {
                self.raw.destroy_device(None);
            }
        }
        // SAFETY: the field is not used again.
        let instance = unsafe { ManuallyDrop::take(&mut self.instance) };
        if let Some(messages) = instance.take_messages() {
            let error = Error::Validation(messages);
            assert!(!*self.is_strict.get_mut() || std::thread::panicking(), "{error}");
            tracing::error!("{error}");
        }
    }
}
