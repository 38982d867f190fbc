//! The descriptor set that every shader shares: the table of textures, and the samplers.

use std::sync::{Arc, Mutex};

use ash::vk;

use super::adapter::Adapter;
use super::image::ImageObject;
use super::lock;
use crate::{Device, DeviceImage, Error, ImageDesc, Result, Scalar};

/// The names by which shaders declare the shared set's bindings, in the order of their numbers.
pub(crate) const SHARED_BINDINGS: [&str; 6] = [
    "textures",
    "samplers",
    "sampler_linear_repeat",
    "sampler_linear_clamp",
    "sampler_nearest_repeat",
    "sampler_nearest_clamp",
];

const MAX_ANISOTROPY: f32 = 8.0;

/// How a sampler blends texels and mip levels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum SamplerFilter {
    /// Trilinear, and anisotropic on a GPU.
    #[default]
    Linear,
    /// The nearest texel of the nearest level.
    Nearest,
}

/// What a sampler finds outside an image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum SamplerWrap {
    /// The image again.
    #[default]
    Repeat,
    /// The nearest edge.
    Clamp,
    /// The image, mirrored.
    Mirror,
    /// Zero in every channel.
    Black,
}

const FILTERS: [SamplerFilter; 2] = [SamplerFilter::Linear, SamplerFilter::Nearest];
const WRAPS: [SamplerWrap; 4] = [SamplerWrap::Repeat, SamplerWrap::Clamp, SamplerWrap::Mirror, SamplerWrap::Black];

/// One of the samplers that a shader finds in `SamplerState samplers[]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct SamplerDesc {
    /// The filter.
    pub filter: SamplerFilter,
    /// The wrap mode along u.
    pub wrap_u: SamplerWrap,
    /// The wrap mode along v, and along w.
    pub wrap_v: SamplerWrap,
}

impl SamplerDesc {
    /// Its place in `samplers[]`, below 32.
    pub fn index(self) -> u32 {
        (self.filter as u32 * WRAPS.len() as u32 + self.wrap_u as u32) * WRAPS.len() as u32 + self.wrap_v as u32
    }

    fn create(self, device: &ash::Device, anisotropic: bool) -> Result<vk::Sampler> {
        let (filter, mipmap) = match self.filter {
            SamplerFilter::Linear => (vk::Filter::LINEAR, vk::SamplerMipmapMode::LINEAR),
            SamplerFilter::Nearest => (vk::Filter::NEAREST, vk::SamplerMipmapMode::NEAREST),
        };
        let address = |wrap| match wrap {
            SamplerWrap::Repeat => vk::SamplerAddressMode::REPEAT,
            SamplerWrap::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
            SamplerWrap::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
            SamplerWrap::Black => vk::SamplerAddressMode::CLAMP_TO_BORDER,
        };
        let info = vk::SamplerCreateInfo::default()
            .min_filter(filter)
            .mag_filter(filter)
            .mipmap_mode(mipmap)
            .address_mode_u(address(self.wrap_u))
            .address_mode_v(address(self.wrap_v))
            .address_mode_w(address(self.wrap_v))
            .anisotropy_enable(anisotropic && self.filter == SamplerFilter::Linear)
            .max_anisotropy(MAX_ANISOTROPY)
            .max_lod(vk::LOD_CLAMP_NONE);
        // SAFETY: anisotropy is asked for only where the feature is on, which guarantees at least 16.
        Ok(unsafe { device.create_sampler(&info, None) }?)
    }
}

pub(crate) struct BindlessTable {
    pub layout: vk::DescriptorSetLayout,
    pub set: vk::DescriptorSet,
    pool: vk::DescriptorPool,
    samplers: Vec<vk::Sampler>,
    /// The free slots, lowest last. Its lock also guards writes to the set.
    free: Mutex<Vec<u32>>,
}

impl BindlessTable {
    pub fn new(device: &ash::Device, adapter: &Adapter) -> Result<Self> {
        let anisotropic = adapter.features.core.sampler_anisotropy == vk::TRUE && !adapter.info.is_software;
        let mut samplers = Vec::new();
        for filter in FILTERS {
            for (wrap_u, wrap_v) in WRAPS.into_iter().flat_map(|u| WRAPS.map(|v| (u, v))) {
                samplers.push(SamplerDesc { filter, wrap_u, wrap_v }.create(device, anisotropic)?);
            }
        }
        let indexed = samplers.len();
        for (filter, wrap) in
            FILTERS.into_iter().flat_map(|filter| [(filter, SamplerWrap::Repeat), (filter, SamplerWrap::Clamp)])
        {
            samplers.push(SamplerDesc { filter, wrap_u: wrap, wrap_v: wrap }.create(device, false)?);
        }

        let slots = adapter.info.limits.textures;
        let binding = |number, kind| {
            let binding = vk::DescriptorSetLayoutBinding::default().binding(number).descriptor_type(kind);
            binding.stage_flags(vk::ShaderStageFlags::ALL)
        };
        let mut bindings = vec![binding(0, vk::DescriptorType::SAMPLED_IMAGE).descriptor_count(slots)];
        for group in [&samplers[..indexed]].into_iter().chain(samplers[indexed..].chunks(1)) {
            bindings.push(binding(bindings.len() as u32, vk::DescriptorType::SAMPLER).immutable_samplers(group));
        }
        let mut flags = [vk::DescriptorBindingFlags::empty(); SHARED_BINDINGS.len()];
        flags[0] = vk::DescriptorBindingFlags::PARTIALLY_BOUND
            | vk::DescriptorBindingFlags::UPDATE_AFTER_BIND
            | vk::DescriptorBindingFlags::UPDATE_UNUSED_WHILE_PENDING;
        let mut flags = vk::DescriptorSetLayoutBindingFlagsCreateInfo::default().binding_flags(&flags);
        let layout = vk::DescriptorSetLayoutCreateInfo::default()
            .flags(vk::DescriptorSetLayoutCreateFlags::UPDATE_AFTER_BIND_POOL)
            .bindings(&bindings)
            .push_next(&mut flags);
        let sizes = [
            vk::DescriptorPoolSize { ty: vk::DescriptorType::SAMPLED_IMAGE, descriptor_count: slots },
            vk::DescriptorPoolSize { ty: vk::DescriptorType::SAMPLER, descriptor_count: samplers.len() as u32 },
        ];
        let pool = vk::DescriptorPoolCreateInfo::default().flags(vk::DescriptorPoolCreateFlags::UPDATE_AFTER_BIND);
        // SAFETY: the features for these flags are required of every device, and the count is within its limit.
        unsafe {
            let layout = device.create_descriptor_set_layout(&layout, None)?;
            let pool = device.create_descriptor_pool(&pool.max_sets(1).pool_sizes(&sizes), None)?;
            let layouts = [layout];
            let allocation = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts);
            let set = device.allocate_descriptor_sets(&allocation)?[0];
            Ok(Self { layout, set, pool, samplers, free: Mutex::new((0..slots).rev().collect()) })
        }
    }

    /// Frees a slot that no pending frame can read.
    pub fn release(&self, slot: u32) {
        lock(&self.free).push(slot);
    }

    /// # Safety
    /// The GPU must be idle, and the table must not be used again.
    pub unsafe fn destroy(&self, device: &ash::Device) {
        // SAFETY: the caller promises that nothing uses these.
        unsafe {
            device.destroy_descriptor_pool(self.pool, None);
            device.destroy_descriptor_set_layout(self.layout, None);
            self.samplers.iter().for_each(|&sampler| device.destroy_sampler(sampler, None));
        }
    }
}

/// A texture in the bindless table, from [`Graph::add_texture`](crate::Graph::add_texture) or [`new`](Self::new). Cheap
/// to clone. Its slot is used again once the last clone is dropped and the GPU has finished with it.
#[derive(Clone)]
pub struct BindlessTexture(pub(crate) Option<DeviceImage>);

impl BindlessTexture {
    /// Stands in for a texture that could not be made, in a frame that therefore never runs.
    pub(crate) const FAILED: Self = Self(None);

    /// A texture of zeros, for [`Graph::fill_texture`](crate::Graph::fill_texture) to fill in any frame. It waits for
    /// the frames in flight, so keep it.
    pub fn new(device: &Device, name: &str, desc: ImageDesc) -> Result<Self> {
        if desc.layer_count > 1 || desc.depth > 1 || desc.format.is_depth() || desc.format.scalar() != Scalar::Float {
            return Err(Error::resource(name, "a bindless texture is one two-dimensional layer of a colour format"));
        }
        device.check_image(name, &desc)?;
        let texture = Self::undefined(device, name, desc)?;
        texture.0.iter().try_for_each(DeviceImage::clear_now)?;
        Ok(texture)
    }

    /// A texture that a frame must fill before any shader reads it.
    pub(crate) fn undefined(device: &Device, name: &str, desc: ImageDesc) -> Result<Self> {
        use vk::ImageUsageFlags as Usage;
        let mut image =
            ImageObject::new(device, name, desc, Usage::SAMPLED | Usage::TRANSFER_SRC | Usage::TRANSFER_DST)?;
        image.resting_layout = vk::ImageLayout::READ_ONLY_OPTIMAL;
        let table = &device.0.bindless;
        let mut free = lock(&table.free);
        let slots = device.info().limits.textures;
        let full = || Error::too_large(name, format!("texture number {}", slots + 1), format!("room for {slots}"));
        let slot = *image.slot.insert(free.pop().ok_or_else(full)?);
        let image = DeviceImage(Arc::new(image));
        let views = [vk::DescriptorImageInfo::default()
            .image_view(image.view(image.whole(), vk::ImageViewType::TYPE_2D)?)
            .image_layout(image.0.resting_layout)];
        let write = vk::WriteDescriptorSet::default()
            .dst_set(table.set)
            .dst_array_element(slot)
            .descriptor_type(vk::DescriptorType::SAMPLED_IMAGE)
            .image_info(&views);
        // SAFETY: no pending frame reads a free slot, and the lock keeps other threads from writing the set.
        unsafe { device.raw().update_descriptor_sets(&[write], &[]) };
        Ok(Self(Some(image)))
    }

    /// Its place in `Texture2D<float4> textures[]`.
    pub fn index(&self) -> u32 {
        self.0.as_ref().and_then(|image| image.0.slot).unwrap_or(0)
    }
}
