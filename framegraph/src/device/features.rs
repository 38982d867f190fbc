//! The features and extensions that are switched on where a device has them.

use std::ffi::CStr;

use ash::{ext, khr, vk};

#[derive(Clone, Copy, Default)]
pub(crate) struct Features {
    pub core: vk::PhysicalDeviceFeatures,
    v11: vk::PhysicalDeviceVulkan11Features<'static>,
    pub v12: vk::PhysicalDeviceVulkan12Features<'static>,
    rendering: vk::PhysicalDeviceDynamicRenderingFeatures<'static>,
    synchronization: vk::PhysicalDeviceSynchronization2Features<'static>,
    maintenance: vk::PhysicalDeviceMaintenance4Features<'static>,
    robustness: vk::PhysicalDeviceImageRobustnessFeatures<'static>,
    demote: vk::PhysicalDeviceShaderDemoteToHelperInvocationFeatures<'static>,
    terminate: vk::PhysicalDeviceShaderTerminateInvocationFeatures<'static>,
    pub pipeline_robustness: vk::PhysicalDevicePipelineRobustnessFeaturesEXT<'static>,
    pub strict_robustness: vk::PhysicalDeviceRobustness2FeaturesEXT<'static>,
    structures: vk::PhysicalDeviceAccelerationStructureFeaturesKHR<'static>,
    pub ray_pipeline: vk::PhysicalDeviceRayTracingPipelineFeaturesKHR<'static>,
    pub ray_query: vk::PhysicalDeviceRayQueryFeaturesKHR<'static>,
    pub barycentrics: vk::PhysicalDeviceFragmentShaderBarycentricFeaturesKHR<'static>,
    pub executables: vk::PhysicalDevicePipelineExecutablePropertiesFeaturesKHR<'static>,
}

/// What a program must switch on in a device of its own, for [`Device::from_raw`](crate::Device::from_raw).
pub struct DeviceNeeds {
    /// A queue family that would do. Any with both graphics and compute will.
    pub queue_family: u32,
    /// The device extensions.
    pub extensions: Vec<&'static CStr>,
    /// The features of Vulkan 1.0. Add the program's own to this and to the next two.
    pub core: vk::PhysicalDeviceFeatures,
    /// The features of Vulkan 1.1.
    pub vulkan_1_1: vk::PhysicalDeviceVulkan11Features<'static>,
    /// The features of Vulkan 1.2.
    pub vulkan_1_2: vk::PhysicalDeviceVulkan12Features<'static>,
    /// The others, and the extensions that they come from.
    others: (Features, Vec<&'static CStr>),
    /// The copy that the last chain points into.
    chained: Features,
}

impl DeviceNeeds {
    pub(super) fn new(
        queue_family: u32,
        extensions: Vec<&'static CStr>,
        features: Features,
        sources: Vec<&'static CStr>,
    ) -> Self {
        let Features { core, v11: vulkan_1_1, v12: vulkan_1_2, .. } = features;
        Self { queue_family, extensions, core, vulkan_1_1, vulkan_1_2, others: (features, sources), chained: features }
    }

    /// All the features, for `vk::DeviceCreateInfo::push_next`. Those of Vulkan 1.3 are in structures of their own, so
    /// the chain cannot also take a `vk::PhysicalDeviceVulkan13Features`.
    pub fn features(&mut self) -> vk::PhysicalDeviceFeatures2<'_> {
        // Linking follows these pointers, which safe code could have set to anything.
        let v11 = vk::PhysicalDeviceVulkan11Features { p_next: std::ptr::null_mut(), ..self.vulkan_1_1 };
        let v12 = vk::PhysicalDeviceVulkan12Features { p_next: std::ptr::null_mut(), ..self.vulkan_1_2 };
        self.chained = Features { core: self.core, v11, v12, ..self.others.0 };
        self.chained.chain(&self.others.1)
    }
}

/// Copies the listed features from what is supported to what is enabled, and notes each required one that is absent.
macro_rules! enable {
    ($from:ident => $to:ident, $absent:ident; $($group:ident: [$($required:ident)*] [$($optional:ident)*])*) => {$(
        $(
            $to.$group.$required = vk::TRUE;
            if $from.$group.$required == vk::FALSE {
                $absent.push(stringify!($required));
            }
        )*
        $($to.$group.$optional = $from.$group.$optional;)*
    )*};
}

impl Features {
    /// Links the structures of the core and of `extensions`, for a query or for making a device.
    pub fn chain(&mut self, extensions: &[&CStr]) -> vk::PhysicalDeviceFeatures2<'_> {
        let head = vk::PhysicalDeviceFeatures2::default().features(self.core);
        let mut chain = head.push_next(&mut self.v11).push_next(&mut self.v12);
        let optional: [(&CStr, &mut dyn vk::ExtendsPhysicalDeviceFeatures2); _] = [
            (khr::dynamic_rendering::NAME, &mut self.rendering),
            (khr::synchronization2::NAME, &mut self.synchronization),
            (khr::maintenance4::NAME, &mut self.maintenance),
            (ext::image_robustness::NAME, &mut self.robustness),
            (ext::shader_demote_to_helper_invocation::NAME, &mut self.demote),
            (khr::shader_terminate_invocation::NAME, &mut self.terminate),
            (ext::pipeline_robustness::NAME, &mut self.pipeline_robustness),
            (ext::robustness2::NAME, &mut self.strict_robustness),
            (khr::acceleration_structure::NAME, &mut self.structures),
            (khr::ray_tracing_pipeline::NAME, &mut self.ray_pipeline),
            (khr::ray_query::NAME, &mut self.ray_query),
            (khr::fragment_shader_barycentric::NAME, &mut self.barycentrics),
            (khr::pipeline_executable_properties::NAME, &mut self.executables),
        ];
        for (_, features) in optional.into_iter().filter(|(name, _)| extensions.contains(name)) {
            chain = chain.push_next(features);
        }
        chain
    }

    /// The features to switch on, and the names of the required ones that are absent.
    pub fn select(&self) -> (Features, Vec<&'static str>) {
        let (mut enabled, mut absent) = (Features::default(), Vec::new());
        enable! { self => enabled, absent;
            core: [multi_draw_indirect draw_indirect_first_instance independent_blend fragment_stores_and_atomics
                   shader_storage_image_extended_formats shader_sampled_image_array_dynamic_indexing]
                  [geometry_shader sampler_anisotropy texture_compression_bc shader_int64 shader_int16 shader_float64 shader_clip_distance
                   full_draw_index_uint32 vertex_pipeline_stores_and_atomics shader_image_gather_extended
                   shader_storage_image_read_without_format shader_storage_image_write_without_format]
            v11: [] [shader_draw_parameters storage_buffer16_bit_access]
            v12: [timeline_semaphore scalar_block_layout draw_indirect_count
                  runtime_descriptor_array descriptor_binding_partially_bound
                  descriptor_binding_sampled_image_update_after_bind descriptor_binding_update_unused_while_pending
                  shader_sampled_image_array_non_uniform_indexing]
                 [buffer_device_address descriptor_indexing shader_float16
                  shader_buffer_int64_atomics shader_shared_int64_atomics
                  shader_subgroup_extended_types subgroup_broadcast_dynamic_id uniform_buffer_standard_layout]
            rendering: [dynamic_rendering] []
            synchronization: [synchronization2] []
            maintenance: [maintenance4] []
            robustness: [] [robust_image_access]
            demote: [] [shader_demote_to_helper_invocation]
            terminate: [] [shader_terminate_invocation]
            pipeline_robustness: [] [pipeline_robustness]
            structures: [] [acceleration_structure]
            ray_pipeline: [] [ray_tracing_pipeline ray_tracing_pipeline_trace_rays_indirect]
            ray_query: [] [ray_query]
            barycentrics: [] [fragment_shader_barycentric]
            executables: [] [pipeline_executable_info]
        }
        (enabled, absent)
    }
}

/// What is used of Vulkan 1.3. RenderDoc makes some devices report 1.2, and these extensions then stand in for it.
pub(super) const PROMOTED_EXTENSIONS: [&CStr; 7] = [
    khr::dynamic_rendering::NAME,
    khr::synchronization2::NAME,
    khr::maintenance4::NAME,
    khr::format_feature_flags2::NAME,
    ext::image_robustness::NAME,
    ext::shader_demote_to_helper_invocation::NAME,
    khr::shader_terminate_invocation::NAME,
];

pub(super) const RAY_TRACING_EXTENSIONS: [&CStr; 4] = [
    khr::deferred_host_operations::NAME,
    khr::acceleration_structure::NAME,
    khr::ray_tracing_pipeline::NAME,
    khr::ray_query::NAME,
];

pub(super) const OPTIONAL_EXTENSIONS: [&CStr; 6] = [
    ext::memory_budget::NAME,
    ext::pipeline_robustness::NAME,
    ext::robustness2::NAME,
    khr::fragment_shader_barycentric::NAME,
    khr::pipeline_executable_properties::NAME,
    khr::swapchain::NAME,
];
