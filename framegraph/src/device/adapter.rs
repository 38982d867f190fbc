//! What each physical device offers, which one to use, and which of its features to switch on.

use std::ffi::{CStr, CString};

use ash::{ext, khr, vk};

use super::budget::own_heaps;
use super::features::{DeviceNeeds, Features, OPTIONAL_EXTENSIONS, PROMOTED_EXTENSIONS, RAY_TRACING_EXTENSIONS};
use super::given_gpu::{GpuAddress, given_gpu};
use crate::libraries::missing;
use crate::{DeviceOptions, Result};

/// What a device is and can do.
#[derive(Clone, Debug)]
pub struct DeviceInfo {
    /// The device's name.
    pub name: String,
    /// The driver's name and version.
    pub driver: String,
    /// The Vulkan version, as `(major, minor)`.
    pub vulkan_version: (u32, u32),
    /// Why the device cannot be used, if it cannot.
    pub unusable: Option<String>,
    /// Whether it runs on the CPU.
    pub is_software: bool,
    /// Whether it has ray-tracing pipelines.
    pub ray_pipeline: bool,
    /// Whether it has inline ray queries.
    pub ray_query: bool,
    /// Whether pixel shaders can read `SV_Barycentrics`.
    pub barycentrics: bool,
    /// Whether shaders have atomic operations on 64-bit integers in buffers.
    pub atomics_64: bool,
    /// Whether it can [check the buffer indices](crate::ShaderSources::unchecked) of some shaders and not of others.
    pub bounds_checks: bool,
    /// The size of its own memory, or `LUCERNA_GPU_MIB` if that is less.
    pub memory_bytes: u64,
    /// The number of lanes in a wave.
    pub wave_size: u32,
    /// Its limits.
    pub limits: Limits,
}

/// The limits that a renderer meets.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The longest side of a two-dimensional image.
    pub image_size: u32,
    /// The largest buffer that a shader can bind.
    pub buffer_bytes: u64,
    /// The largest single allocation.
    pub allocation_bytes: u64,
    /// The most groups along each axis of a dispatch.
    pub groups: [u32; 3],
    /// The most bindless textures.
    pub textures: u32,
    /// The most instances in a top-level acceleration structure.
    pub instances: u64,
}

pub(super) const DRIVER_ADVICE: &str =
    "Install or update your GPU's Vulkan driver, or run `lucerna setup` for a software one.";

/// The size of the bindless table, where the device allows it.
const TEXTURE_SLOTS: u32 = 1 << 16;

/// What the bindless table leaves of the device's limit for a pass's own images.
const PASS_IMAGE_SLOTS: u32 = 256;

pub(crate) struct Adapter {
    pub raw: vk::PhysicalDevice,
    pub info: DeviceInfo,
    pub properties: vk::PhysicalDeviceProperties,
    pub shader_groups: ShaderGroupLimits,
    pub scratch_alignment: u64,
    pub queue_family: u32,
    pub own_heaps: Vec<usize>,
    address: GpuAddress,
    pub timestamp_bits: u32,
    pub features: Features,
    extensions: Vec<&'static CStr>,
}

/// The sizes that a shader binding table must honour, in bytes.
#[derive(Clone, Copy)]
pub(crate) struct ShaderGroupLimits {
    pub handle_size: usize,
    pub handle_alignment: usize,
    pub base_alignment: usize,
    pub max_stride: usize,
}

impl Adapter {
    pub fn query(instance: &ash::Instance, raw: vk::PhysicalDevice) -> Self {
        // SAFETY: `raw` was enumerated from this instance.
        let (properties, memory, families, available) = unsafe {
            (
                instance.get_physical_device_properties(raw),
                instance.get_physical_device_memory_properties(raw),
                instance.get_physical_device_queue_family_properties(raw),
                instance.enumerate_device_extension_properties(raw).unwrap_or_default(),
            )
        };
        let has = |name: &&CStr| available.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name));
        let vulkan_version =
            (vk::api_version_major(properties.api_version), vk::api_version_minor(properties.api_version));
        let promoted = PROMOTED_EXTENSIONS.into_iter().filter(|name| vulkan_version >= (1, 3) || has(name));
        let extensions: Vec<_> =
            OPTIONAL_EXTENSIONS.into_iter().chain(RAY_TRACING_EXTENSIONS).filter(has).chain(promoted).collect();

        let mut supported = Features::default();
        let mut v11 = vk::PhysicalDeviceVulkan11Properties::default();
        let mut v12 = vk::PhysicalDeviceVulkan12Properties::default();
        let mut structures = vk::PhysicalDeviceAccelerationStructurePropertiesKHR::default();
        let mut rays = vk::PhysicalDeviceRayTracingPipelinePropertiesKHR::default();
        let mut bus = vk::PhysicalDevicePCIBusInfoPropertiesEXT::default();
        if vulkan_version >= (1, 2) {
            let mut features = supported.chain(&extensions);
            let mut chain = vk::PhysicalDeviceProperties2::default().push_next(&mut v11).push_next(&mut v12);
            if has(&khr::ray_tracing_pipeline::NAME) {
                chain = chain.push_next(&mut rays);
            }
            if has(&khr::acceleration_structure::NAME) {
                chain = chain.push_next(&mut structures);
            }
            if has(&ext::pci_bus_info::NAME) {
                chain = chain.push_next(&mut bus);
            }
            // SAFETY: each chain holds only structures of this version and of extensions that the device has.
            unsafe {
                instance.get_physical_device_features2(raw, &mut features);
                instance.get_physical_device_properties2(raw, &mut chain);
            }
            supported.core = features.features;
        }
        let (features, absent) = supported.select();

        let general = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
        let queue_family = families.iter().position(|family| family.queue_flags.contains(general));
        let unusable = if vulkan_version < (1, 3) && !absent.is_empty() {
            Some(format!("its driver has Vulkan {}.{}, and 1.3 is needed", vulkan_version.0, vulkan_version.1))
        } else if !absent.is_empty() {
            Some(format!("its driver lacks {}", absent.join(", ")))
        } else {
            queue_family.is_none().then(|| "it has no graphics queue".to_owned())
        };
        let text = |text: Result<&CStr, _>| text.unwrap_or_default().to_string_lossy().into_owned();
        let own_heaps = own_heaps(memory.memory_heaps_as_slice(), properties.device_type);
        let image_slots = (v12.max_per_stage_descriptor_update_after_bind_sampled_images)
            .min(v12.max_descriptor_set_update_after_bind_sampled_images);
        let info = DeviceInfo {
            name: text(properties.device_name_as_c_str()),
            driver: format!("{} {}", text(v12.driver_name_as_c_str()), text(v12.driver_info_as_c_str())),
            vulkan_version,
            unusable,
            is_software: properties.device_type == vk::PhysicalDeviceType::CPU,
            ray_pipeline: features.ray_pipeline.ray_tracing_pipeline == vk::TRUE,
            ray_query: features.ray_query.ray_query == vk::TRUE,
            barycentrics: features.barycentrics.fragment_shader_barycentric == vk::TRUE,
            bounds_checks: supported.pipeline_robustness.pipeline_robustness == vk::TRUE
                && supported.strict_robustness.robust_buffer_access2 == vk::TRUE,
            atomics_64: features.v12.shader_buffer_int64_atomics == vk::TRUE,
            memory_bytes: own_heaps.iter().map(|&index| memory.memory_heaps[index].size).sum(),
            wave_size: v11.subgroup_size,
            limits: Limits {
                image_size: properties.limits.max_image_dimension2_d,
                buffer_bytes: u64::from(properties.limits.max_storage_buffer_range),
                allocation_bytes: v11.max_memory_allocation_size,
                groups: properties.limits.max_compute_work_group_count,
                textures: TEXTURE_SLOTS.min(image_slots.saturating_sub(PASS_IMAGE_SLOTS)),
                instances: structures.max_instance_count,
            },
        };
        Self {
            raw,
            info,
            properties,
            shader_groups: ShaderGroupLimits {
                handle_size: rays.shader_group_handle_size as usize,
                handle_alignment: rays.shader_group_handle_alignment as usize,
                base_alignment: rays.shader_group_base_alignment as usize,
                max_stride: rays.max_shader_group_stride as usize,
            },
            scratch_alignment: u64::from(structures.min_acceleration_structure_scratch_offset_alignment).max(1),
            queue_family: queue_family.unwrap_or(0) as u32,
            own_heaps,
            address: GpuAddress {
                vendor: properties.vendor_id,
                is_discrete: properties.device_type == vk::PhysicalDeviceType::DISCRETE_GPU,
                uuid: v11.device_uuid,
                bus: [bus.pci_domain, bus.pci_bus, bus.pci_device, bus.pci_function],
            },
            timestamp_bits: queue_family.map_or(0, |family| families[family].timestamp_valid_bits),
            features,
            extensions,
        }
    }

    /// Smaller is better.
    pub fn rank(&self) -> impl Ord + use<> {
        (self.info.unusable.is_some(), self.info.is_software, !self.address.is_discrete, !self.info.ray_pipeline)
    }

    /// The first of `adapters` whose name contains the one in `options`, or whose position that is. With no name and no
    /// window, it is the GPU that the process was given, if it was given one.
    pub fn choose(adapters: Vec<Adapter>, options: &DeviceOptions) -> Result<Adapter> {
        let wanted = options.name.as_deref();
        let given = match wanted.is_none() && !options.present {
            true => given_gpu(&Vec::from_iter(adapters.iter().map(|adapter| adapter.address)))?,
            false => None,
        };
        let names: Vec<_> = adapters.iter().map(|adapter| adapter.info.name.clone()).collect();
        let position = wanted.and_then(|wanted| wanted.parse().ok()).filter(|&position: &usize| position < names.len());
        let part = wanted.unwrap_or_default().to_lowercase();
        let position = given.or(position).or_else(|| names.iter().position(|name| name.to_lowercase().contains(&part)));
        let Some(adapter) = position.and_then(|position| adapters.into_iter().nth(position)) else {
            return Err(match wanted {
                Some(wanted) if !names.is_empty() => {
                    missing(format!("no device is called `{wanted}`"), format!("There is: {}.", names.join(", ")))
                }
                _ => missing("no Vulkan device was found", DRIVER_ADVICE),
            });
        };
        adapter.if_usable()
    }

    pub fn if_usable(self) -> Result<Self> {
        match &self.info.unusable {
            Some(reason) => Err(missing(format!("{} cannot be used: {reason}", self.info.name), DRIVER_ADVICE)),
            None => Ok(self),
        }
    }

    pub fn needs(&self, present: bool) -> DeviceNeeds {
        let wanted = self.extensions.iter().copied().filter(|&name| present || name != khr::swapchain::NAME);
        let wanted = wanted.filter(|name| !self.has_vulkan_1_3() || !PROMOTED_EXTENSIONS.contains(name));
        DeviceNeeds::new(self.queue_family, wanted.collect(), self.features, self.extensions.clone())
    }

    pub fn create_device(&self, instance: &ash::Instance, present: bool) -> Result<ash::Device> {
        let mut needs = self.needs(present);
        let names: Vec<_> = needs.extensions.iter().map(|name| name.as_ptr()).collect();
        let queues =
            [vk::DeviceQueueCreateInfo::default().queue_family_index(self.queue_family).queue_priorities(&[1.0])];
        let mut features = needs.features();
        let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&names);
        // SAFETY: the device was seen to have each of these extensions and features.
        let device = unsafe { instance.create_device(self.raw, &info.push_next(&mut features), None) }?;
        Ok(self.load_commands(instance, &device))
    }

    /// The same device, with the commands of Vulkan 1.3 found in extensions where it has only those.
    pub fn load_commands(&self, instance: &ash::Instance, device: &ash::Device) -> ash::Device {
        let device = device.handle();
        // SAFETY: the device is alive, and a promoted command has the same signature under both of its names.
        unsafe {
            let find = |name: &CStr| instance.get_device_proc_addr(device, name.as_ptr());
            let in_extension = |name: &CStr| find(&CString::new([name.to_bytes(), b"KHR"].concat()).ok()?);
            let find = |name: &CStr| {
                if self.has_vulkan_1_3() { find(name) } else { in_extension(name).or_else(|| find(name)) }
            };
            ash::Device::load_with(|name| find(name).map_or(std::ptr::null(), |command| command as *const _), device)
        }
    }

    pub fn disable_ray_tracing(&mut self) {
        self.extensions.retain(|name| !RAY_TRACING_EXTENSIONS.contains(name));
        (self.info.ray_pipeline, self.info.ray_query) = (false, false);
    }

    pub fn has_vulkan_1_3(&self) -> bool {
        self.info.vulkan_version >= (1, 3)
    }

    /// Whether buffers have addresses, which only acceleration structures need.
    pub fn has_addresses(&self) -> bool {
        self.features.v12.buffer_device_address == vk::TRUE
    }

    pub fn has_memory_budget(&self) -> bool {
        self.extensions.contains(&ext::memory_budget::NAME)
    }

    pub fn has_swapchain(&self) -> bool {
        self.extensions.contains(&khr::swapchain::NAME)
    }
}
