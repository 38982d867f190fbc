//! Images and buffers that come from, or go to, a program's own Vulkan code.

use std::any::Any;
use std::sync::Arc;

use ash::vk;

use super::buffer::BufferObject;
use super::image::ImageObject;
use super::memory::Memory;
use crate::{Device, DeviceBuffer, DeviceImage, Error, ImageDesc, Result};

/// The Vulkan image behind a [`DeviceImage`], and its state between frames.
#[derive(Clone, Copy, Debug)]
pub struct RawImage {
    /// An image with optimal tiling and one sample.
    pub image: vk::Image,
    /// Its format and size.
    pub desc: ImageDesc,
    /// The usage that it was made with. A pass that needs more is an error.
    pub usage: vk::ImageUsageFlags,
    /// The layout in which each frame finds all of it, and leaves it.
    pub layout: vk::ImageLayout,
    /// If false, its layout is undefined as yet. The first frame that uses it discards what it holds, and zeroes it if
    /// `usage` allows.
    pub has_contents: bool,
}

/// The Vulkan buffer behind a [`DeviceBuffer`].
#[derive(Clone, Copy, Debug)]
pub struct RawBuffer {
    /// The buffer.
    pub buffer: vk::Buffer,
    /// Its size in bytes.
    pub size: u64,
    /// The usage that it was made with. A pass that needs more is an error.
    pub usage: vk::BufferUsageFlags,
    /// If false, the first frame that uses it zeroes it, if `usage` allows.
    pub has_contents: bool,
}

impl DeviceImage {
    /// Wraps a program's own image, and never destroys it. `owner` is dropped once the last clone is, and the GPU has
    /// finished with the image. It must not hold a [`Device`], which would then keep itself alive.
    ///
    /// # Safety
    /// - `raw` must be true of an image of `device` that is bound to memory, and stays so until `owner` is dropped.
    /// - No other `DeviceImage` of the same memory may be used in a frame with this one.
    /// - Whenever a frame that uses it runs, the image must be in `raw.layout`, belong to the device's queue family,
    ///   and be used by no other work.
    pub unsafe fn from_raw(device: &Device, name: &str, raw: RawImage, owner: impl Any + Send + Sync) -> Result<Self> {
        device.check_image(name, &raw.desc)?;
        if matches!(raw.layout, vk::ImageLayout::UNDEFINED | vk::ImageLayout::PREINITIALIZED) {
            let problem =
                format!("no frame can leave it in {:?}; name another layout, and clear `has_contents`", raw.layout);
            return Err(Error::resource(name, problem));
        }
        let memory = Memory::Foreign(Some(Box::new(owner)));
        let mut image = ImageObject::wrap(device, name, raw.desc, (raw.image, raw.usage), memory);
        image.resting_layout = raw.layout;
        if raw.has_contents {
            image.history.note_outside_write(device);
        }
        Ok(Self(Arc::new(image)))
    }

    /// The Vulkan image. Keep this `DeviceImage` until your own work on it has finished, and leave it in its layout.
    pub fn as_raw(&self) -> RawImage {
        let ImageObject { raw: image, usage, resting_layout: layout, ref history, .. } = *self.0;
        RawImage { image, desc: self.desc(), usage, layout, has_contents: !history.needs_zeroing() }
    }
}

impl DeviceBuffer {
    /// Wraps a program's own buffer, as [`DeviceImage::from_raw`] does an image. Its size must be a multiple of 4.
    ///
    /// # Safety
    /// - `raw` must be true of a buffer of `device` that is bound to memory, and stays so until `owner` is dropped.
    /// - No other `DeviceBuffer` of the same memory may be used in a frame with this one.
    /// - Whenever a frame that uses it runs, the buffer must belong to the device's queue family, and be used by no
    ///   other work.
    pub unsafe fn from_raw(device: &Device, name: &str, raw: RawBuffer, owner: impl Any + Send + Sync) -> Result<Self> {
        device.check_buffer(name, raw.size)?;
        if raw.size == 0 || !raw.size.is_multiple_of(4) {
            return Err(Error::resource(name, format!("its {} bytes are not one or more 32-bit words", raw.size)));
        }
        let memory = Memory::Foreign(Some(Box::new(owner)));
        let buffer = BufferObject::wrap(device, name, raw.size, (raw.buffer, raw.usage), memory);
        if raw.has_contents {
            buffer.history.note_outside_write(device);
        }
        Ok(Self(Arc::new(buffer)))
    }

    /// The Vulkan buffer. Keep this `DeviceBuffer` until your own work on it has finished.
    pub fn as_raw(&self) -> RawBuffer {
        let BufferObject { raw: buffer, usage, ref history, .. } = *self.0;
        RawBuffer { buffer, size: self.size(), usage, has_contents: !history.needs_zeroing() }
    }
}
