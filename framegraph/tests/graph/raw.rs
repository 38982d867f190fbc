//! A program's own Vulkan objects in a frame, and ours in its commands.
#![expect(unsafe_code)]

use std::sync::Arc;

use lucerna_framegraph::ash::{self, vk};
use lucerna_framegraph::glam::{Vec4, uvec2};
use lucerna_framegraph::*;

use crate::{assert_says, gpu_with};

const WORDS: usize = 4;

/// A program with an instance and a device of its own, under validation.
struct Host {
    raw: RawDevice,
    pool: vk::CommandPool,
}

/// An image and a buffer of the host's, each of four words, and their memory.
struct HostObjects {
    host: Arc<Host>,
    image: RawImage,
    buffer: RawBuffer,
    memory: [vk::DeviceMemory; 2],
}

fn options() -> DeviceOptions {
    DeviceOptions { validate: true, ..Default::default() }
}

impl Host {
    /// Uses the loader and the physical device that `like` found.
    fn new(like: &Device) -> Result<Arc<Self>> {
        let entry = like.as_raw().entry;
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let (layers, extensions) = ([c"VK_LAYER_KHRONOS_validation".as_ptr()], [ash::ext::debug_utils::NAME.as_ptr()]);
        let checks = [vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION];
        let mut checks = vk::ValidationFeaturesEXT::default().enabled_validation_features(&checks);
        let info = vk::InstanceCreateInfo::default().application_info(&application).push_next(&mut checks);
        // SAFETY: each object is made from a valid description, and with what `DeviceNeeds` lists.
        unsafe {
            let instance =
                entry.create_instance(&info.enabled_layer_names(&layers).enabled_extension_names(&extensions), None)?;
            let is_like = |&found: &vk::PhysicalDevice| {
                let properties = instance.get_physical_device_properties(found);
                properties.device_name_as_c_str().unwrap().to_string_lossy() == like.info().name
            };
            let physical_device = instance.enumerate_physical_devices()?.into_iter().find(is_like).unwrap();
            let mut needs = DeviceNeeds::query(&instance, physical_device, &options())?;
            let (queue_family, names) =
                (needs.queue_family, Vec::from_iter(needs.extensions.iter().map(|name| name.as_ptr())));
            let queues =
                [vk::DeviceQueueCreateInfo::default().queue_family_index(queue_family).queue_priorities(&[1.0])];
            let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&names);
            let device = instance.create_device(physical_device, &info.push_next(&mut needs.features()), None)?;
            let pool = device
                .create_command_pool(&vk::CommandPoolCreateInfo::default().queue_family_index(queue_family), None)?;
            let queue = device.get_device_queue(queue_family, 0);
            Ok(Arc::new(Self {
                raw: RawDevice { entry, instance, physical_device, device, queue_family, queue },
                pool,
            }))
        }
    }

    fn adopt(self: &Arc<Self>) -> Result<Gpu> {
        // SAFETY: the device was made for these options, the clone keeps it alive, and there is one thread.
        Gpu::new(&unsafe { Device::from_raw(self.raw.clone(), &options(), self.clone()) }?, ShaderSources::new())
    }

    /// The image may be cleared only if `usage` says so, and has no contents.
    fn objects(self: &Arc<Self>, usage: vk::ImageUsageFlags) -> Result<Arc<HostObjects>> {
        let (device, desc) = (&self.raw.device, ImageDesc::new(Format::Bgra8Unorm, uvec2(2, 2)));
        let info = vk::ImageCreateInfo::default().image_type(vk::ImageType::TYPE_2D).format(desc.format.vulkan());
        let info = info.extent(vk::Extent3D { width: 2, height: 2, depth: 1 }).mip_levels(1).array_layers(1);
        let (size, transfers) =
            (4 * WORDS as u64, vk::BufferUsageFlags::TRANSFER_SRC | vk::BufferUsageFlags::TRANSFER_DST);
        // SAFETY: each description is valid, and each object gets memory that meets its needs.
        unsafe {
            let image = device.create_image(&info.samples(vk::SampleCountFlags::TYPE_1).usage(usage), None)?;
            let buffer = device.create_buffer(&vk::BufferCreateInfo::default().size(size).usage(transfers), None)?;
            let needs = [device.get_image_memory_requirements(image), device.get_buffer_memory_requirements(buffer)];
            let memory = needs.map(|needs| {
                let info = vk::MemoryAllocateInfo::default().memory_type_index(needs.memory_type_bits.trailing_zeros());
                device.allocate_memory(&info.allocation_size(needs.size), None).unwrap()
            });
            device.bind_image_memory(image, memory[0], 0)?;
            device.bind_buffer_memory(buffer, memory[1], 0)?;
            let layout = vk::ImageLayout::TRANSFER_SRC_OPTIMAL;
            let image = RawImage { image, desc, usage, layout, has_contents: false };
            let buffer = RawBuffer { buffer, size, usage: transfers, has_contents: true };
            Ok(Arc::new(HostObjects { host: self.clone(), image, buffer, memory }))
        }
    }

    /// Once every frame has finished, copies an image to a buffer, and then gives `done`.
    fn copy(&self, device: &Device, image: RawImage, buffer: RawBuffer, done: RawSignal) -> Result<()> {
        let layers = vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR).layer_count(1);
        let extent = vk::Extent3D { width: image.desc.size.x, height: image.desc.size.y, depth: 1 };
        let region = vk::BufferImageCopy::default().image_subresource(layers).image_extent(extent);
        let [waits, signals] = [device.frames_finished(), done].map(|RawSignal { semaphore, value }| {
            let info = vk::SemaphoreSubmitInfo::default().stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS);
            [info.semaphore(semaphore).value(value)]
        });
        let (vulkan, info) = (&self.raw.device, vk::CommandBufferAllocateInfo::default().command_pool(self.pool));
        // SAFETY: the image is in the layout given, the buffer is as large, and both outlive the copy.
        unsafe {
            let commands = vulkan.allocate_command_buffers(&info.command_buffer_count(1))?[0];
            vulkan.begin_command_buffer(commands, &Default::default())?;
            vulkan.cmd_copy_image_to_buffer(commands, image.image, image.layout, buffer.buffer, &[region]);
            vulkan.end_command_buffer(commands)?;
            let commands = [vk::CommandBufferSubmitInfo::default().command_buffer(commands)];
            let submit = vk::SubmitInfo2::default().wait_semaphore_infos(&waits).signal_semaphore_infos(&signals);
            Ok(device.with_queue(|queue| {
                vulkan.queue_submit2(queue, &[submit.command_buffer_infos(&commands)], vk::Fence::null())
            })?)
        }
    }

    /// Runs `work` with a timeline semaphore, and returns its last value.
    fn with_timeline(&self, work: impl FnOnce(vk::Semaphore) -> Result<()>) -> Result<u64> {
        let mut timeline = vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
        let vulkan = &self.raw.device;
        // SAFETY: the semaphore is destroyed only once the device is idle.
        unsafe {
            let semaphore =
                vulkan.create_semaphore(&vk::SemaphoreCreateInfo::default().push_next(&mut timeline), None)?;
            work(semaphore)?;
            vulkan.device_wait_idle()?;
            let value = vulkan.get_semaphore_counter_value(semaphore)?;
            vulkan.destroy_semaphore(semaphore, None);
            Ok(value)
        }
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        // SAFETY: all else that was made on the device held this alive, and so is gone.
        unsafe {
            self.raw.device.destroy_command_pool(self.pool, None);
            self.raw.device.destroy_device(None);
            self.raw.instance.destroy_instance(None);
        }
    }
}

impl HostObjects {
    fn wrap(self: &Arc<Self>, device: &Device) -> Result<(DeviceImage, DeviceBuffer)> {
        // SAFETY: both are described truly, the clones keep them alive, and each test orders its own uses of them.
        unsafe {
            let image = DeviceImage::from_raw(device, "host image", self.image, self.clone())?;
            Ok((image, DeviceBuffer::from_raw(device, "host buffer", self.buffer, self.clone())?))
        }
    }
}

impl Drop for HostObjects {
    fn drop(&mut self) {
        let device = &self.host.raw.device;
        // SAFETY: the frames that used them held this alive.
        unsafe {
            device.destroy_image(self.image.image, None);
            device.destroy_buffer(self.buffer.buffer, None);
            self.memory.iter().for_each(|&memory| device.free_memory(memory, None));
        }
    }
}

/// A frame paints `image`, the host copies that to `buffer`, and the next frame reads the buffer back.
fn pass_through_host(gpu: &mut Gpu, host: &Host, image: &DeviceImage, buffer: &DeviceBuffer) -> Result<()> {
    for (color, word) in [(Vec4::X, 0x00ff_0000), (Vec4::Z, 0x0000_00ff)] {
        let last_value = host.with_timeline(|semaphore| {
            let mut graph = gpu.graph();
            let (mut target, mut words) = (graph.import_image(image), graph.import_buffer(buffer));
            graph.clear_to(&mut target, color);
            graph.fill(&mut words, 7);
            gpu.submit(graph)?;

            let copied = RawSignal { semaphore, value: 1 };
            assert!(image.as_raw().has_contents && buffer.as_raw().has_contents);
            host.copy(gpu.device(), image.as_raw(), buffer.as_raw(), copied)?;

            let mut graph = gpu.graph();
            // SAFETY: the semaphore outlives the frame, and reaches 1 and no more before it.
            unsafe {
                graph.wait_for(copied);
                graph.signal(RawSignal { semaphore, value: 2 });
            }
            let (texels, words) = (graph.import_image(image), graph.import_buffer(buffer));
            let (texels, words) = (graph.read_back(&texels), graph.read_back(&words));
            gpu.submit(graph)?;
            assert_eq!((texels.wait_texels(gpu)?[0], words.wait::<u32>(gpu)?), (color, vec![word; WORDS]));
            Ok(())
        })?;
        assert_eq!(last_value, 2);
    }
    gpu.wait_idle()
}

#[test]
fn frames_use_the_hosts_objects_and_let_go_of_them() -> Result<()> {
    let like = gpu_with(&[]);
    let host = Host::new(like.device())?;
    let mut gpu = host.adopt()?;
    let objects = host.objects(vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST)?;
    let (image, buffer) = objects.wrap(gpu.device())?;
    pass_through_host(&mut gpu, &host, &image, &buffer)?;

    drop((image, buffer));
    gpu.wait_idle()?;
    assert_eq!(Arc::strong_count(&objects), 1);
    // Destroying them twice would be a validation error.
    drop(objects);
    gpu.wait_idle()?;
    drop(gpu);
    assert_eq!(Arc::strong_count(&host), 1);
    // The device still works.
    host.with_timeline(|_| Ok(())).map(drop)
}

#[test]
fn the_host_uses_our_objects() -> Result<()> {
    let like = gpu_with(&[]);
    let host = Host::new(like.device())?;
    let mut gpu = host.adopt()?;
    let image = DeviceImage::new(gpu.device(), "image", ImageDesc::new(Format::Bgra8Unorm, uvec2(2, 2)))?;
    let buffer = DeviceBuffer::of::<u32>(gpu.device(), "buffer", WORDS)?;
    assert!(!image.as_raw().has_contents && !buffer.as_raw().has_contents);
    pass_through_host(&mut gpu, &host, &image, &buffer)
}

#[test]
fn a_use_that_the_host_did_not_allow_is_an_error() -> Result<()> {
    let like = gpu_with(&[]);
    let host = Host::new(like.device())?;
    let mut gpu = host.adopt()?;
    let (image, buffer) = host.objects(vk::ImageUsageFlags::TRANSFER_SRC)?.wrap(gpu.device())?;

    let mut graph = gpu.graph();
    let mut target = graph.import_image(&image);
    graph.clear(&mut target);
    assert_says(&gpu.submit(graph).unwrap_err().to_string(), &["`host image`", "TRANSFER_DST"]);

    let mut graph = gpu.graph();
    let size = graph.import_buffer(&buffer);
    graph.compute("a.hlsl").include("a.hlsl", "[numthreads(1, 1, 1)] void main() {}").dispatch_indirect(&size, 0);
    assert_says(&gpu.submit(graph).unwrap_err().to_string(), &["`host buffer`", "INDIRECT_BUFFER"]);

    // It cannot be zeroed, and still gets its layout.
    let mut graph = gpu.graph();
    let source = graph.import_image(&image);
    let texels = graph.read_back(&source);
    gpu.submit(graph)?;
    assert_eq!(texels.wait::<u32>(&mut gpu)?.len(), WORDS);
    Ok(())
}
