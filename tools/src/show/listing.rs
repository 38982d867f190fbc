//! The images and buffers of a frame, with their shapes.

use std::collections::HashSet;

use lucerna_framegraph::{Graph, ImageDesc};

use super::columns::{row_count, row_layout, type_name};
use super::selection::slice_count;

/// Something that can be shown.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct FrameResource {
    pub name: String,
    pub shape: ResourceShape,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ResourceShape {
    Image(ImageDesc),
    Buffer {
        rows: u32,
        /// The type of each row.
        element: String,
    },
}

impl FrameResource {
    /// The images declared so far, and then the buffers. Of those that share a name, only the one that is shown.
    pub fn all_of(graph: &Graph) -> Vec<Self> {
        let mut seen = HashSet::new();
        let names = graph.image_names().chain(graph.buffer_names()).filter(|&name| seen.insert(name));
        names.filter_map(|name| Some(Self { name: name.into(), shape: ResourceShape::find(graph, name)? })).collect()
    }
}

impl ResourceShape {
    fn find(graph: &Graph, name: &str) -> Option<Self> {
        if let Some(image) = graph.find_image(name) {
            return Some(Self::Image(image.desc()));
        }
        let buffer = graph.find_buffer(name)?;
        Some(Self::Buffer { rows: row_count(&buffer), element: type_name(row_layout(&buffer)) })
    }

    /// How many slices or layers there are to choose from at a mip level.
    pub fn slices(&self, level: u32) -> u32 {
        match self {
            Self::Image(desc) => slice_count(*desc, level),
            Self::Buffer { .. } => 1,
        }
    }
}

/// Such as `64x64x16 R16Float` or `12 x Instance`.
impl std::fmt::Display for ResourceShape {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Image(ImageDesc { size, format, .. }) => match self.slices(0) {
                1 => write!(formatter, "{}x{} {format:?}", size.x, size.y),
                slices => write!(formatter, "{}x{}x{slices} {format:?}", size.x, size.y),
            },
            Self::Buffer { rows, element } => write!(formatter, "{rows} x {element}"),
        }
    }
}
