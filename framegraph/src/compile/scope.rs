//! What each way of using a resource means to Vulkan: stages, accesses and an image layout.

use std::ops::BitOrAssign;

use ash::vk::{AccessFlags2 as Access, ImageLayout, PipelineStageFlags2 as Stage};

use super::model::{PassKind, Usage};

/// The layout of an image that outlives frames, between them, unless it is a bindless texture or not ours.
pub(crate) const RESTING_LAYOUT: ImageLayout = ImageLayout::GENERAL;

/// One side of a barrier.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Scope {
    /// The pipeline stages.
    pub stages: Stage,
    /// The kinds of memory access in those stages.
    pub access: Access,
}

impl Scope {
    pub(crate) const EVERYTHING: Self = Self {
        stages: Stage::ALL_COMMANDS,
        access: Access::from_raw(Access::MEMORY_READ.as_raw() | Access::MEMORY_WRITE.as_raw()),
    };

    pub(crate) fn of(kind: PassKind, usage: Usage) -> Self {
        let shader = match kind {
            PassKind::Raster => Stage::VERTEX_SHADER | Stage::FRAGMENT_SHADER,
            PassKind::RayTracing => Stage::RAY_TRACING_SHADER_KHR,
            _ => Stage::COMPUTE_SHADER,
        };
        let depth_tests = Stage::EARLY_FRAGMENT_TESTS | Stage::LATE_FRAGMENT_TESTS;
        let (build, read_structure) =
            (Stage::ACCELERATION_STRUCTURE_BUILD_KHR, Access::ACCELERATION_STRUCTURE_READ_KHR);
        let (stages, access) = match usage {
            Usage::Sampled => (shader, Access::SHADER_SAMPLED_READ),
            Usage::StorageRead => (shader, Access::SHADER_STORAGE_READ),
            Usage::Storage => (shader, Access::SHADER_STORAGE_READ | Access::SHADER_STORAGE_WRITE),
            Usage::Uniform => (shader, Access::UNIFORM_READ),
            Usage::Traced => (shader, read_structure),
            Usage::Indirect => (Stage::DRAW_INDIRECT, Access::INDIRECT_COMMAND_READ),
            Usage::Index => (Stage::INDEX_INPUT, Access::INDEX_READ),
            Usage::Color => {
                (Stage::COLOR_ATTACHMENT_OUTPUT, Access::COLOR_ATTACHMENT_READ | Access::COLOR_ATTACHMENT_WRITE)
            }
            Usage::Depth => {
                (depth_tests, Access::DEPTH_STENCIL_ATTACHMENT_READ | Access::DEPTH_STENCIL_ATTACHMENT_WRITE)
            }
            Usage::DepthRead => (depth_tests, Access::DEPTH_STENCIL_ATTACHMENT_READ),
            Usage::TransferRead => (Stage::ALL_TRANSFER, Access::TRANSFER_READ),
            Usage::TransferWrite => (Stage::ALL_TRANSFER, Access::TRANSFER_WRITE),
            Usage::BuildInput => (build, Access::SHADER_READ | read_structure),
            Usage::Build => (build, read_structure | Access::ACCELERATION_STRUCTURE_WRITE_KHR),
        };
        Self { stages, access }
    }
}

impl BitOrAssign for Scope {
    fn bitor_assign(&mut self, other: Self) {
        self.stages |= other.stages;
        self.access |= other.access;
    }
}

/// A different bit for each distinct result of [`Scope::of`].
pub(super) fn bit(kind: PassKind, usage: Usage) -> u64 {
    1 << (4 * usage as u32 + (kind as u32).min(3))
}

pub(crate) fn layout(usage: Usage) -> ImageLayout {
    match usage {
        Usage::Sampled | Usage::DepthRead => ImageLayout::READ_ONLY_OPTIMAL,
        Usage::Color | Usage::Depth => ImageLayout::ATTACHMENT_OPTIMAL,
        Usage::TransferRead => ImageLayout::TRANSFER_SRC_OPTIMAL,
        Usage::TransferWrite => ImageLayout::TRANSFER_DST_OPTIMAL,
        _ => ImageLayout::GENERAL,
    }
}
