//! A resource as declared.

use smol_str::SmolStr;

use super::handle::Handle;
use crate::compile::Subresources;
use crate::{Buffer, DeviceBuffer, DeviceImage, Image, ImageDesc};

/// Where a resource's memory comes from.
#[derive(Clone)]
pub(crate) enum Storage {
    TransientImage(ImageDesc),
    TransientBuffer(u64),
    Image(DeviceImage),
    Buffer(DeviceBuffer),
    /// Stands for every bottom-level acceleration structure, since only the GPU knows which ones a ray visits.
    BottomLevels,
}

pub(crate) struct Declared {
    pub name: SmolStr,
    pub storage: Storage,
    /// The newest handle to the whole resource.
    pub(super) latest: Handle,
    pub(super) fresh: bool,
}

impl Declared {
    pub fn image_desc(&self) -> Option<ImageDesc> {
        match &self.storage {
            Storage::TransientImage(desc) => Some(*desc),
            Storage::Image(image) => Some(image.desc()),
            _ => None,
        }
    }

    pub fn buffer_size(&self) -> Option<u64> {
        match &self.storage {
            Storage::TransientBuffer(size) => Some(*size),
            Storage::Buffer(buffer) => Some(buffer.size()),
            _ => None,
        }
    }

    pub fn whole(&self) -> Subresources {
        self.latest.range
    }

    /// Whether nothing has written the resource, in an earlier frame or before `handle` was made.
    pub fn is_unwritten(&self, handle: &Handle) -> bool {
        self.fresh && handle.version == 0
    }

    pub fn image(&self) -> Option<Image> {
        Some(Image { handle: self.latest, whole: self.image_desc()?, fresh: self.fresh })
    }

    pub(super) fn buffer(&self) -> Option<Buffer> {
        Some(Buffer { handle: self.latest, size: self.buffer_size()?, fresh: self.fresh })
    }
}
