//! The settings of a pass that draws.

use std::ops::Range;

use glam::{UVec2, Vec4};
use smol_str::SmolStr;

use crate::Format;

/// What an attachment holds when drawing starts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Load {
    /// This value, converted for integer formats. Depth takes `x`.
    Clear(Vec4),
    /// What earlier passes wrote.
    Keep,
    /// Anything: the pass covers every pixel.
    Discard,
}

impl Load {
    /// Clears to zero, which is also the far plane of reversed depth.
    pub const ZERO: Load = Load::Clear(Vec4::ZERO);
}

/// How a pixel shader's output combines with a colour attachment.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Blend {
    /// Replaces it.
    #[default]
    Replace,
    /// `source * alpha + target * (1 - alpha)`
    Alpha,
    /// `source + target * (1 - alpha)`
    Premultiplied,
    /// `source + target`
    Add,
    /// `source * target`
    Multiply,
}

/// Which triangles are dropped. The front is the side that appears counter-clockwise on screen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Cull {
    /// None.
    #[default]
    None,
    /// Those seen from behind.
    Back,
    /// Those seen from the front.
    Front,
}

/// How a fragment's depth must compare with the stored depth.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum DepthTest {
    /// Nearer or as near, with reversed depth.
    #[default]
    GreaterOrEqual,
    /// Nearer, with reversed depth.
    Greater,
    /// Nearer or as near, with conventional depth.
    LessOrEqual,
    /// The same.
    Equal,
    /// Anything passes.
    Always,
}

/// What the vertices form.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Topology {
    /// A triangle from each three.
    #[default]
    Triangles,
    /// A line from each two.
    Lines,
}

/// The fixed-function state that a raster pipeline is built for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct RasterState {
    pub pixel_entry: Option<SmolStr>,
    pub colors: Vec<(Format, Blend)>,
    pub depth: Option<Format>,
    pub depth_write: bool,
    pub depth_test: DepthTest,
    pub cull: Cull,
    pub clockwise: bool,
    pub topology: Topology,
}

/// One draw of [`RasterPass::draw_each`](crate::PassBuilder::draw_each).
#[derive(Clone, Debug)]
pub struct Draw {
    /// The vertices, or the indices if the pass has an index buffer.
    pub elements: Range<u32>,
    /// The instances.
    pub instances: Range<u32>,
    /// Added to each index.
    pub vertex_offset: i32,
    /// The pixels that may be touched, from the top left corner to just past the bottom right one.
    pub scissor: Option<Range<UVec2>>,
}

impl Draw {
    /// One instance of these vertices or indices.
    pub fn new(elements: Range<u32>) -> Self {
        Self { elements, instances: 0..1, vertex_offset: 0, scissor: None }
    }
}

/// The words of `VkDrawIndirectCommand` and of `VkDrawIndexedIndirectCommand`.
pub(crate) fn command_bytes(indexed: bool) -> u32 {
    4 * if indexed { 5 } else { 4 }
}
