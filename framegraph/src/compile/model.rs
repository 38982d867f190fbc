//! The structure of a frame: all that compiling needs to know, with no GPU objects in it.

use ash::vk::ImageLayout;
use smol_str::SmolStr;

/// A block of an image's mip levels and layers. A buffer is a single subresource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Subresources {
    /// The first mip level.
    pub first_mip: u32,
    /// The number of mip levels.
    pub mip_count: u32,
    /// The first layer.
    pub first_layer: u32,
    /// The number of layers.
    pub layer_count: u32,
}

impl Subresources {
    /// The first mip level of the first layer.
    pub const SINGLE: Self = Self::all(1, 1);

    /// The whole of an image with that many mip levels and layers.
    pub const fn all(mip_count: u32, layer_count: u32) -> Self {
        Self { first_mip: 0, mip_count, first_layer: 0, layer_count }
    }

    /// Each `(mip level, layer)` in the block.
    pub fn each(self) -> impl Iterator<Item = (u32, u32)> {
        let (mut mip, mut layer) = (self.first_mip, self.first_layer);
        // Each phase runs this for every access, and a single counted loop is faster than two nested ones.
        (0..self.mip_count * self.layer_count).map(move |_| {
            if mip == self.first_mip + self.mip_count {
                (mip, layer) = (self.first_mip, layer + 1);
            }
            mip += 1;
            (mip - 1, layer)
        })
    }

    /// Whether the two blocks share a subresource.
    pub fn overlaps(self, other: Self) -> bool {
        self.first_mip < other.first_mip + other.mip_count
            && other.first_mip < self.first_mip + self.mip_count
            && self.first_layer < other.first_layer + other.layer_count
            && other.first_layer < self.first_layer + self.layer_count
    }
}

/// The part of the GPU that runs a pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum PassKind {
    /// A compute shader.
    Compute,
    /// Vertex and pixel shaders.
    Raster,
    /// A ray-tracing pipeline.
    RayTracing,
    /// A copy or a clear.
    Transfer,
    /// An acceleration-structure build.
    Build,
}

/// The way in which a pass reaches a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Usage {
    /// A `Texture2D` or its like.
    Sampled,
    /// A read-only structured or byte-address buffer.
    StorageRead,
    /// A writable buffer or image.
    Storage,
    /// A constant buffer.
    Uniform,
    /// An acceleration structure that rays traverse.
    Traced,
    /// The arguments of an indirect dispatch or draw.
    Indirect,
    /// An index buffer.
    Index,
    /// A colour attachment.
    Color,
    /// A depth attachment.
    Depth,
    /// A depth attachment that is only tested.
    DepthRead,
    /// The source of a copy.
    TransferRead,
    /// The target of a copy or a clear.
    TransferWrite,
    /// What an acceleration structure is built from.
    BuildInput,
    /// An acceleration structure being built, or its scratch memory.
    Build,
}

/// What a pass does with the contents of a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Effect {
    /// Needs them, and leaves them alone.
    Read,
    /// Needs them, and changes them.
    ReadWrite,
    /// Changes some of them, and keeps the rest if there are any.
    Write,
    /// Replaces all of them.
    Overwrite,
}

impl Effect {
    /// Whether the contents change.
    pub fn writes(self) -> bool {
        self != Self::Read
    }

    /// Whether something must have written the contents before.
    pub fn reads(self) -> bool {
        matches!(self, Self::Read | Self::ReadWrite)
    }
}

/// One use of a resource by a pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    /// An index into [`FrameOutline::resources`].
    pub resource: u32,
    /// The part that is used.
    pub range: Subresources,
    /// How it is reached.
    pub usage: Usage,
    /// What happens to its contents.
    pub effect: Effect,
}

/// A pass, reduced to what it touches.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PassNode {
    /// The name, for errors and reports.
    pub name: SmolStr,
    /// What runs it.
    pub kind: PassKind,
    /// Everything that it touches.
    pub accesses: Vec<Access>,
    /// The indices of passes that must run first, beyond what the accesses require.
    pub after: Vec<u32>,
    /// Whether it has an effect outside the frame's resources, and so is never culled.
    pub is_output: bool,
}

/// The memory that a transient resource needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Footprint {
    /// The size in bytes.
    pub size: u64,
    /// What its offset must be a multiple of.
    pub alignment: u64,
    /// A bit for each of the device's memory types that can hold it.
    pub memory_types: u32,
}

/// A resource, reduced to its shape.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ResourceNode {
    /// The name, for errors and reports.
    pub name: SmolStr,
    /// Whether it has image layouts.
    pub is_image: bool,
    /// The layout that an image which outlives the frame has before it and after it.
    pub resting_layout: ImageLayout,
    /// All of its subresources.
    pub whole: Subresources,
    /// What it needs if it is transient. `None` means that it outlives the frame.
    pub transient: Option<Footprint>,
}

/// The passes in the order of their declaration, which decides what each read sees, and the resources that they use.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FrameOutline {
    /// The passes.
    pub passes: Vec<PassNode>,
    /// The resources.
    pub resources: Vec<ResourceNode>,
}

/// Numbers every subresource of a frame, so that each phase can keep its state in one flat array.
pub(super) struct Cells {
    /// For each resource, its first cell and its number of mip levels.
    starts: Vec<(u32, u32)>,
    pub count: usize,
}

impl Cells {
    pub fn new(frame: &FrameOutline) -> Self {
        let mut count = 0;
        let start = |resource: &ResourceNode| {
            let start = count;
            count += resource.whole.mip_count * resource.whole.layer_count;
            (start, resource.whole.mip_count)
        };
        let starts = frame.resources.iter().map(start).collect();
        Self { starts, count: count as usize }
    }

    pub fn cell(&self, resource: u32, (mip, layer): (u32, u32)) -> usize {
        let (start, mip_count) = self.starts[resource as usize];
        (start + layer * mip_count + mip) as usize
    }

    pub fn of(&self, access: &Access) -> impl Iterator<Item = usize> {
        access.range.each().map(|subresource| self.cell(access.resource, subresource))
    }
}
