//! What acceleration structures are built from: triangles, boxes and instances.

use std::ops::Range;

use ash::vk;
use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Mat4};

use crate::declare::handle::Handle;
use crate::{Buffer, GpuType, Layout, Shape};

/// The size of a box: its least corner, then its greatest, as six floats.
const BOX_BYTES: u64 = 24;

/// The size of a position.
const POSITION_BYTES: u32 = 12;

/// All that decides how much room a geometry takes, and that a refit must leave as it is.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct GeometrySize {
    /// Boxes have none.
    vertex_count: Option<usize>,
    primitive_count: u32,
    opaque: bool,
}

/// One part of a bottom-level acceleration structure.
#[derive(Clone, Debug)]
pub enum BlasGeometry {
    /// Indexed triangles.
    Triangles {
        /// Holds the vertices, each starting with three floats.
        positions: Buffer,
        /// The distance between vertices, in bytes: a multiple of 4, and at least 12.
        stride: u32,
        /// The vertices that belong to this mesh. Index 0 means the first of them.
        vertices: Range<u32>,
        /// Holds 32-bit indices.
        index_buffer: Buffer,
        /// The indices that belong to this mesh, three to a triangle.
        indices: Range<u32>,
        /// Whether any-hit shaders are skipped. An instance's flags can override this.
        opaque: bool,
    },
    /// Boxes, whose contents an intersection shader finds.
    Boxes {
        /// Holds the boxes, each as six floats: its least corner, then its greatest.
        buffer: Buffer,
        /// The boxes that belong to this geometry.
        boxes: Range<u32>,
        /// Whether any-hit shaders are skipped. An instance's flags can override this.
        opaque: bool,
    },
}

impl BlasGeometry {
    pub(crate) fn buffers(&self) -> impl Iterator<Item = &Handle> {
        match self {
            Self::Triangles { positions, index_buffer, .. } => [Some(&positions.handle), Some(&index_buffer.handle)],
            Self::Boxes { buffer, .. } => [Some(&buffer.handle), None],
        }
        .into_iter()
        .flatten()
    }

    pub(crate) fn primitive_count(&self) -> u32 {
        match self {
            Self::Triangles { indices, .. } => indices.len() as u32 / 3,
            Self::Boxes { boxes, .. } => boxes.len() as u32,
        }
    }

    pub(super) fn size(&self) -> GeometrySize {
        let (vertex_count, opaque) = match self {
            Self::Triangles { vertices, opaque, .. } => (Some(vertices.len()), *opaque),
            Self::Boxes { opaque, .. } => (None, *opaque),
        };
        GeometrySize { vertex_count, primitive_count: self.primitive_count(), opaque }
    }

    /// Why a build would read outside its buffers, if it would.
    pub(super) fn problem(&self) -> Option<&'static str> {
        let fits = |range: &Range<u32>, stride: u64, buffer: &Buffer| {
            range.start <= range.end && u64::from(range.end) * stride <= buffer.size
        };
        let is_inside = match self {
            Self::Triangles { stride, .. } if *stride < POSITION_BYTES || !stride.is_multiple_of(4) => {
                return Some("a geometry's stride must be a multiple of 4 bytes, and at least 12");
            }
            Self::Triangles { vertices, .. } if vertices.is_empty() && self.primitive_count() > 0 => {
                return Some("a geometry has triangles and no vertices");
            }
            Self::Triangles { positions, stride, vertices, index_buffer, indices, .. } => {
                fits(vertices, u64::from(*stride), positions) && fits(indices, 4, index_buffer)
            }
            Self::Boxes { buffer, boxes, .. } => fits(boxes, BOX_BYTES, buffer),
        };
        (!is_inside).then_some("a geometry's range is outside its buffer")
    }

    /// Vulkan's description, given the address of each buffer.
    pub(crate) fn describe(&self, address: impl Fn(&Buffer) -> u64) -> vk::AccelerationStructureGeometryKHR<'static> {
        let at = |buffer, element: u32, stride: u64| vk::DeviceOrHostAddressConstKHR {
            device_address: address(buffer) + u64::from(element) * stride,
        };
        let (kind, data, opaque) = match self {
            Self::Triangles { positions, stride, vertices, index_buffer, indices, opaque } => {
                let triangles = vk::AccelerationStructureGeometryTrianglesDataKHR::default()
                    .vertex_format(vk::Format::R32G32B32_SFLOAT)
                    .vertex_data(at(positions, vertices.start, u64::from(*stride)))
                    .vertex_stride(u64::from(*stride))
                    .max_vertex((vertices.len() as u32).saturating_sub(1))
                    .index_type(vk::IndexType::UINT32)
                    .index_data(at(index_buffer, indices.start, 4));
                (vk::GeometryTypeKHR::TRIANGLES, vk::AccelerationStructureGeometryDataKHR { triangles }, opaque)
            }
            Self::Boxes { buffer, boxes, opaque } => {
                let aabbs = vk::AccelerationStructureGeometryAabbsDataKHR::default();
                let aabbs = aabbs.data(at(buffer, boxes.start, BOX_BYTES)).stride(BOX_BYTES);
                (vk::GeometryTypeKHR::AABBS, vk::AccelerationStructureGeometryDataKHR { aabbs }, opaque)
            }
        };
        let flags =
            if *opaque { vk::GeometryFlagsKHR::OPAQUE } else { vk::GeometryFlagsKHR::NO_DUPLICATE_ANY_HIT_INVOCATION };
        vk::AccelerationStructureGeometryKHR::default().geometry_type(kind).geometry(data).flags(flags)
    }
}

/// An instance in a top-level acceleration structure. It is laid out as `VkAccelerationStructureInstanceKHR`, with an
/// index in place of the address. No ray sees the default.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct TlasInstance {
    /// The top three rows of the matrix from object space to world space.
    pub rows: [[f32; 4]; 3],
    /// `InstanceID()` in the low 24 bits, and the visibility mask in the high 8.
    pub id_and_mask: u32,
    /// The index of its first hit record in the low 24 bits, and flags in the high 8.
    pub record_and_flags: u32,
    /// Its structure's place in the [`BlasTable`](crate::BlasTable) of the build. If none is there, no ray sees it.
    pub blas: u64,
}

impl GpuType for TlasInstance {
    const LAYOUT: &'static Layout = &Layout { size: size_of::<Self>(), shape: Shape::Opaque };
}

impl TlasInstance {
    /// The flag that stops rays from culling triangles by their facing.
    pub const NO_CULLING: u8 = 1;
    /// The flag that swaps the front and back of triangles.
    pub const FLIP_FACING: u8 = 2;
    /// The flag that skips any-hit shaders.
    pub const FORCE_OPAQUE: u8 = 4;
    /// The flag that runs any-hit shaders.
    pub const FORCE_NOT_OPAQUE: u8 = 8;

    /// An instance that every ray sees, with the first hit record and no flags.
    pub fn new(blas: u32, object_to_world: Affine3A, id: u32) -> Self {
        let [x, y, z, _] = Mat4::from(object_to_world).transpose().to_cols_array_2d();
        Self { rows: [x, y, z], id_and_mask: id | 0xff << 24, record_and_flags: 0, blas: blas.into() }
    }

    /// Sets the index of its first hit record, and its flags.
    pub fn record(self, record: u32, flags: u8) -> Self {
        Self { record_and_flags: record | u32::from(flags) << 24, ..self }
    }
}

pub(crate) fn describe_instances(device_address: u64) -> vk::AccelerationStructureGeometryKHR<'static> {
    let address = vk::DeviceOrHostAddressConstKHR { device_address };
    let instances = vk::AccelerationStructureGeometryInstancesDataKHR::default().data(address);
    vk::AccelerationStructureGeometryKHR::default()
        .geometry_type(vk::GeometryTypeKHR::INSTANCES)
        .geometry(vk::AccelerationStructureGeometryDataKHR { instances })
}
