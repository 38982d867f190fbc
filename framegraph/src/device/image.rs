//! Images in device memory, and their views.

use std::sync::{Arc, Mutex};

use ash::vk;
use smol_str::SmolStr;
use vk_mem::Alloc;

use super::lock;
use super::memory::{self, Heap, History, Memory};
use crate::compile::{RESTING_LAYOUT, Subresources};
use crate::{Device, Error, Format, ImageDesc, Result};

/// An image that outlives frames. It starts as zeros. Cheap to clone, and freed once the last clone is dropped and the
/// GPU has finished with it. Use it through [`Graph::import_image`](crate::Graph::import_image).
#[derive(Clone)]
pub struct DeviceImage(pub(crate) Arc<ImageObject>);

pub(crate) struct ImageObject {
    pub device: Device,
    name: SmolStr,
    desc: ImageDesc,
    memory: Memory,
    views: Mutex<Vec<(Subresources, vk::ImageViewType, vk::ImageView)>>,
    /// Its place in the bindless table, if it has one.
    pub slot: Option<u32>,
    pub raw: vk::Image,
    pub usage: vk::ImageUsageFlags,
    /// Its layout between frames.
    pub resting_layout: vk::ImageLayout,
    pub history: History,
}

impl DeviceImage {
    /// An image that can be used in every way that its format allows.
    pub fn new(device: &Device, name: &str, desc: ImageDesc) -> Result<Self> {
        device.check_image(name, &desc)?;
        let mut usage = device.format_usage(desc.format);
        if desc.depth > 1 {
            usage &= !vk::ImageUsageFlags::COLOR_ATTACHMENT;
        }
        Ok(Self(Arc::new(ImageObject::new(device, name, desc, usage)?)))
    }

    /// An image at `offset` in a heap that it shares with others.
    pub(crate) fn aliased(
        device: &Device,
        name: &str,
        (desc, usage): (ImageDesc, vk::ImageUsageFlags),
        heap: &Arc<Heap>,
        offset: u64,
    ) -> Result<Self> {
        // SAFETY: the description is valid, and the offset was chosen for the requirements of the same description.
        let raw = unsafe {
            let raw = device.raw().create_image(&create_info(&desc, usage), None)?;
            let bound = device.0.allocator.bind_image_memory2(&heap.allocation, offset, raw, std::ptr::null());
            bound.inspect_err(|_| device.raw().destroy_image(raw, None))?;
            raw
        };
        Ok(Self(Arc::new(ImageObject::wrap(device, name, desc, (raw, usage), Memory::Aliased { _heap: heap.clone() }))))
    }

    /// The name that it has in graphs and captures.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Its shape.
    pub fn desc(&self) -> ImageDesc {
        self.0.desc
    }

    /// Whether no submitted frame has written it.
    pub fn is_fresh(&self) -> bool {
        self.last_write() == 0
    }

    pub(crate) fn last_write(&self) -> u64 {
        self.0.history.last_write()
    }

    pub(crate) fn identity(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    pub(crate) fn whole(&self) -> Subresources {
        Subresources::all(self.0.desc.mip_count, self.0.desc.layer_count)
    }

    pub(crate) fn subresource_range(&self, range: Subresources) -> vk::ImageSubresourceRange {
        vk::ImageSubresourceRange {
            aspect_mask: self.0.desc.format.aspect(),
            base_mip_level: range.first_mip,
            level_count: range.mip_count,
            base_array_layer: range.first_layer,
            layer_count: range.layer_count,
        }
    }

    /// The layers of the first mip level of `range`.
    pub(crate) fn subresource_layers(&self, range: Subresources) -> vk::ImageSubresourceLayers {
        vk::ImageSubresourceLayers {
            aspect_mask: self.0.desc.format.aspect(),
            mip_level: range.first_mip,
            base_array_layer: range.first_layer,
            layer_count: range.layer_count,
        }
    }

    /// A view that lives as long as the image.
    pub(crate) fn view(&self, range: Subresources, kind: vk::ImageViewType) -> Result<vk::ImageView> {
        let mut views = lock(&self.0.views);
        if let Some(&(.., view)) = views.iter().find(|view| (view.0, view.1) == (range, kind)) {
            return Ok(view);
        }
        let info = vk::ImageViewCreateInfo::default()
            .image(self.0.raw)
            .view_type(kind)
            .format(self.0.desc.format.vulkan())
            .subresource_range(self.subresource_range(range));
        // SAFETY: the range and kind were checked against the image when the pass was resolved.
        let view = unsafe { self.0.device.raw().create_image_view(&info, None) }?;
        views.push((range, kind, view));
        Ok(view)
    }
}

impl ImageObject {
    pub fn new(device: &Device, name: &str, desc: ImageDesc, usage: vk::ImageUsageFlags) -> Result<Self> {
        device.check_texture(name, &desc)?;
        // SAFETY: the description was just checked, and `drop` frees both parts once.
        let created = unsafe { device.0.allocator.create_image(&create_info(&desc, usage), &memory::device_local()) };
        let (raw, allocation) = device.allocated(name, total_bytes(&desc), created)?;
        Ok(Self::wrap(device, name, desc, (raw, usage), Memory::Own(allocation)))
    }

    pub(super) fn wrap(
        device: &Device,
        name: &str,
        desc: ImageDesc,
        (raw, usage): (vk::Image, vk::ImageUsageFlags),
        memory: Memory,
    ) -> Self {
        if !matches!(memory, Memory::Foreign(_)) {
            device.name_object(raw, name);
        }
        let (views, history) = Default::default();
        Self {
            device: device.clone(),
            name: name.into(),
            desc,
            memory,
            views,
            slot: None,
            raw,
            usage,
            resting_layout: RESTING_LAYOUT,
            history,
        }
    }
}

impl Drop for ImageObject {
    fn drop(&mut self) {
        let (raw, slot, allocation, owner) = (self.raw, self.slot, self.memory.own(), self.memory.take_owner());
        let views = std::mem::take(&mut *lock(&self.views));
        let destructor = move |device: &super::Shared| {
            // SAFETY: the GPU has finished with the image and its views, and this runs once.
            unsafe {
                views.into_iter().for_each(|(.., view)| device.raw.destroy_image_view(view, None));
                if owner.is_none() {
                    device.raw.destroy_image(raw, None);
                }
            }
            memory::free(device, allocation);
            if let Some(slot) = slot {
                device.bindless.release(slot);
            }
        };
        match slot {
            Some(_) => self.device.defer_past_open_graphs(destructor),
            None => self.device.defer(destructor),
        }
    }
}

impl Device {
    /// Whether images of `format` can be sampled with linear filtering.
    pub fn can_filter(&self, format: Format) -> bool {
        self.format_features(format).contains(vk::FormatFeatureFlags::SAMPLED_IMAGE_FILTER_LINEAR)
    }

    /// Whether a copy can convert or scale between these formats.
    pub(crate) fn can_convert(&self, source: Format, target: Format) -> bool {
        self.format_features(source).contains(vk::FormatFeatureFlags::BLIT_SRC)
            && self.format_features(target).contains(vk::FormatFeatureFlags::BLIT_DST)
    }

    pub(crate) fn format_features(&self, format: Format) -> vk::FormatFeatureFlags {
        self.0.format_features[format as usize]
    }

    /// Every way in which an image of `format` can be used.
    pub(crate) fn format_usage(&self, format: Format) -> vk::ImageUsageFlags {
        use vk::{FormatFeatureFlags as Feature, ImageUsageFlags as Usage};
        let pairs = [
            (Feature::TRANSFER_SRC, Usage::TRANSFER_SRC),
            (Feature::TRANSFER_DST, Usage::TRANSFER_DST),
            (Feature::SAMPLED_IMAGE, Usage::SAMPLED),
            (Feature::STORAGE_IMAGE, Usage::STORAGE),
            (Feature::COLOR_ATTACHMENT, Usage::COLOR_ATTACHMENT),
            (Feature::DEPTH_STENCIL_ATTACHMENT, Usage::DEPTH_STENCIL_ATTACHMENT),
        ];
        let features = self.format_features(format);
        pairs.into_iter().filter(|pair| features.contains(pair.0)).fold(Usage::empty(), |all, pair| all | pair.1)
    }

    /// Checks an image that passes may use.
    pub(crate) fn check_image(&self, name: &str, desc: &ImageDesc) -> Result<()> {
        if desc.format.is_compressed() {
            return Err(Error::resource(
                name,
                format!("{:?} is compressed, so only `add_texture` takes it", desc.format),
            ));
        }
        self.check_texture(name, desc)
    }

    /// Checks an image that may only be uploaded and sampled.
    fn check_texture(&self, name: &str, desc: &ImageDesc) -> Result<()> {
        let limits = &self.0.adapter.properties.limits;
        let longest = if desc.depth > 1 { limits.max_image_dimension3_d } else { limits.max_image_dimension2_d };
        let size = desc.size.extend(desc.depth);
        if size.min_element() == 0 || desc.layer_count == 0 {
            Err(Error::resource(name, format!("it has no texels: its size is {size}, in {} layers", desc.layer_count)))
        } else if size.max_element() > longest {
            Err(Error::too_large(name, format!("{}x{} texels", size.x, size.y), format!("at most {longest} a side")))
        } else if desc.layer_count > limits.max_image_array_layers {
            let available = format!("at most {}", limits.max_image_array_layers);
            Err(Error::too_large(name, format!("{} layers", desc.layer_count), available))
        } else if desc.mip_count != desc.mips(desc.mip_count).mip_count {
            Err(Error::resource(
                name,
                format!("an image of {} texels cannot have {} mip levels", desc.size, desc.mip_count),
            ))
        } else if desc.depth > 1 && (desc.layer_count > 1 || desc.format.is_depth()) {
            Err(Error::resource(name, "a three-dimensional image cannot have layers or a depth format"))
        } else if !self.format_usage(desc.format).contains(vk::ImageUsageFlags::SAMPLED) {
            Err(Error::resource(name, format!("this device has no {:?} images", desc.format)))
        } else {
            self.check_allocation(name, total_bytes(desc))
        }
    }
}

fn total_bytes(desc: &ImageDesc) -> u64 {
    (0..desc.mip_count).map(|level| desc.mip_bytes(level)).sum::<u64>() * u64::from(desc.layer_count)
}

pub(crate) fn mip_extent(desc: &ImageDesc, level: u32) -> vk::Extent3D {
    let [width, height, depth] = desc.mip_size(level).to_array();
    vk::Extent3D { width, height, depth }
}

pub(crate) fn create_info(desc: &ImageDesc, usage: vk::ImageUsageFlags) -> vk::ImageCreateInfo<'static> {
    vk::ImageCreateInfo::default()
        .image_type(if desc.depth > 1 { vk::ImageType::TYPE_3D } else { vk::ImageType::TYPE_2D })
        .format(desc.format.vulkan())
        .extent(mip_extent(desc, 0))
        .mip_levels(desc.mip_count)
        .array_layers(desc.layer_count)
        .samples(vk::SampleCountFlags::TYPE_1)
        .usage(usage)
}
