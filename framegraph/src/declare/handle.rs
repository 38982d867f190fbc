//! Handles to the images and buffers of one frame.

use std::ops::Range;

use glam::UVec2;

use crate::compile::Subresources;
use crate::{Format, GpuType, ImageDesc, Layout};

/// One version of part of a resource in one graph.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Handle {
    pub(crate) graph: u32,
    pub(crate) resource: u32,
    /// One more than the index of the last pass that wrote through this handle, or 0.
    pub(crate) version: u32,
    pub(crate) range: Subresources,
    /// A view is a temporary, so writing through it leaves the version of the whole alone.
    pub(crate) is_view: bool,
    /// The type of a buffer's elements, where known.
    pub(crate) element: Option<&'static Layout>,
}

/// Keeps other crates from changing a handle, which must fit the size and shape that are stored beside it.
#[doc(hidden)]
pub struct HandleMut<'a>(pub(crate) &'a mut Handle);

/// An [`Image`] or a [`Buffer`].
///
/// ```compile_fail,E0614
/// # use lucerna_framegraph::{Buffer, Resource};
/// fn disguise(large: &mut Buffer, small: &Buffer) {
///     *large.handle_mut() = *small.handle();
/// }
/// ```
pub trait Resource {
    #[doc(hidden)]
    fn handle(&self) -> &Handle;
    #[doc(hidden)]
    fn handle_mut(&mut self) -> HandleMut<'_>;
}

/// An image in one frame's graph. Writing needs `&mut`, and makes older clones of the handle stale.
#[derive(Clone, Debug)]
pub struct Image {
    pub(crate) handle: Handle,
    pub(crate) whole: ImageDesc,
    pub(crate) fresh: bool,
}

impl Image {
    /// The shape of the mip levels and layers that this handle covers.
    pub fn desc(&self) -> ImageDesc {
        let range = self.handle.range;
        let size = self.whole.mip_size(range.first_mip);
        ImageDesc {
            mip_count: range.mip_count,
            layer_count: range.layer_count,
            ..ImageDesc::volume(self.format(), size)
        }
    }

    /// The width and height of the first mip level that this handle covers.
    pub fn extent(&self) -> UVec2 {
        self.desc().size
    }

    /// The texel format.
    pub fn format(&self) -> Format {
        self.whole.format
    }

    /// Whether no earlier frame has written this image, as with new or resized history.
    pub fn is_fresh(&self) -> bool {
        self.fresh
    }

    /// Whether both are the same part of one image, with no write through either since they were cloned.
    pub fn is_same_as(&self, other: &Image) -> bool {
        let identity = |handle: &Handle| (handle.graph, handle.resource, handle.version, handle.range);
        identity(&self.handle) == identity(&other.handle)
    }

    /// A view of one mip level. To write it: `.write("target", &mut image.mip(2))`.
    pub fn mip(&self, level: u32) -> Image {
        self.mips(level..level.saturating_add(1))
    }

    /// A view of several mip levels.
    pub fn mips(&self, levels: Range<u32>) -> Image {
        let range = self.handle.range;
        self.view(Subresources {
            first_mip: range.first_mip.saturating_add(levels.start),
            mip_count: levels.len() as u32,
            ..range
        })
    }

    /// A view of one array layer.
    pub fn layer(&self, layer: u32) -> Image {
        let range = self.handle.range;
        self.view(Subresources { first_layer: range.first_layer.saturating_add(layer), layer_count: 1, ..range })
    }

    fn view(&self, range: Subresources) -> Image {
        Image { handle: Handle { range, is_view: true, ..self.handle }, ..*self }
    }
}

/// A buffer in one frame's graph. Writing needs `&mut`, and makes older clones of the handle stale.
#[derive(Clone, Debug)]
pub struct Buffer {
    pub(crate) handle: Handle,
    pub(crate) size: u64,
    pub(crate) fresh: bool,
}

impl Buffer {
    /// The size in bytes.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// The number of elements, or of bytes if the buffer has no element type.
    pub fn count(&self) -> u32 {
        (self.size / self.handle.element.map_or(1, |element| element.size as u64)) as u32
    }

    /// Whether no earlier frame has written this buffer, as with new or resized history.
    pub fn is_fresh(&self) -> bool {
        self.fresh
    }

    /// The same buffer, checked against shaders as an array of `T`.
    pub fn typed<T: GpuType>(self) -> Buffer {
        Buffer { handle: Handle { element: Some(T::LAYOUT), ..self.handle }, ..self }
    }

    /// A view that a shader may declare with any element type. To write it: `.write("words", &mut buffer.untyped())`.
    pub fn untyped(&self) -> Buffer {
        Buffer { handle: Handle { element: None, is_view: true, ..self.handle }, ..*self }
    }
}

impl Resource for Image {
    fn handle(&self) -> &Handle {
        &self.handle
    }

    fn handle_mut(&mut self) -> HandleMut<'_> {
        HandleMut(&mut self.handle)
    }
}

impl Resource for Buffer {
    fn handle(&self) -> &Handle {
        &self.handle
    }

    fn handle_mut(&mut self) -> HandleMut<'_> {
        HandleMut(&mut self.handle)
    }
}
