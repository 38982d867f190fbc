//! The structs that `hlsl/lib/medium/field.hlsl` reads.

use glam::{UVec3, Vec3, Vec4};
use lucerna_content::VoxelGrid;
use lucerna_framegraph::{gpu_constants, gpu_struct};

gpu_constants! { FieldFeatures {
    /// The density is a grid of one channel.
    pub const FIELD_GRID: u32 = 1;
    /// It is a grid of six.
    pub const FIELD_COLOR_GRID: u32 = 2;
    /// It is a cloud.
    pub const FIELD_CLOUD: u32 = 4;
    /// The medium emits light.
    pub const FIELD_EMITS: u32 = 8;
    /// A grid multiplies that light.
    pub const FIELD_GLOW: u32 = 16;
    /// The colour of a temperature does.
    pub const FIELD_HEAT: u32 = 32;

    pub const BRICK_CELLS: u32 = VoxelGrid::BRICK_CELLS;
} }

gpu_struct! {
    /// Where a grid lies in the world and in the buffers. A cloud has only the former.
    pub struct GpuGrid {
        /// The rows of the transform from world space.
        pub rows: [Vec4; 3],
        /// The corners of its bounds, in its own space.
        pub low: Vec3,
        pub channels: u32,
        pub high: Vec3,
        /// Its start in `voxel_bricks`.
        pub first_brick: u32,
        pub bricks: UVec3,
        pub _pad: u32,
    }

    pub struct GpuField {
        pub density: GpuGrid,
        pub glow: GpuGrid,
        pub heat: GpuGrid,
        pub radiance: Vec3,
        /// `FIELD_` bits.
        pub features: u32,
        /// The heat at the first colour, and the colours for each unit of heat.
        pub least_heat: f32,
        pub colors_per_heat: f32,
        /// Where the colours start in `voxel_values`, three values each.
        pub first_color: u32,
        pub color_count: u32,
        pub cloud_density: f32,
        pub wispiness: f32,
        pub frequency: f32,
        pub _pad: u32,
    }
}
