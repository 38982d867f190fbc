//! A pass as declared: plain data, which the later stages read.

use std::sync::Arc;

use ash::vk;
use glam::{UVec3, Vec4};
use smol_str::SmolStr;

use super::bindings::{Bindings, Bound, Constants, Variant};
use super::handle::Handle;
use super::raster_state::{Draw, Load, RasterState};
use super::shader_table::ShaderTable;
use crate::compile::{Effect, PassKind, Usage};
use crate::device::readback_target::ReadbackTarget;
use crate::device::staging::Staged;
use crate::pace::Workload;
use crate::{Blas, BlasGeometry, BlasTable, Error, Swapchain, Tlas};

pub(crate) struct Pass {
    pub name: SmolStr,
    pub stage: SmolStr,
    /// What the pass touches apart from shader bindings: attachments, arguments, copies.
    pub uses: Vec<Use>,
    pub work: Work,
    /// The names of passes that must run first.
    pub after: Vec<SmolStr>,
}

#[derive(Clone, Copy)]
pub(crate) struct Use {
    pub handle: Handle,
    pub usage: Usage,
    pub effect: Effect,
}

impl Use {
    pub fn read(handle: &Handle, usage: Usage) -> Self {
        Self { handle: *handle, usage, effect: Effect::Read }
    }
}

/// What a pass does. Transfers find their resources in [`Pass::uses`], source first.
pub(crate) enum Work {
    Shader(Box<ShaderWork>),
    Clear(ClearValue),
    /// Copies from staging memory, with no overlap at the destination.
    WriteBuffer(Vec<(vk::Buffer, vk::BufferCopy)>),
    WriteImage(Staged),
    CopyBuffer(vk::BufferCopy),
    CopyTexels,
    CopyImage,
    ReadBack(Arc<ReadbackTarget>),
    BuildBlas(Vec<BlasBuild>),
    CompactBlas(Vec<BlasCopy>),
    BuildTlas(TlasBuild),
    Present(Swapchain),
    /// Does nothing but keep what it reads from being culled.
    Keep,
}

#[derive(Clone, Copy)]
pub(crate) enum ClearValue {
    Word(u32),
    Color(Vec4),
}

pub(crate) struct BlasBuild {
    pub blas: Blas,
    pub geometries: Vec<BlasGeometry>,
    pub refit: bool,
    pub scratch_offset: u64,
}

pub(crate) struct BlasCopy {
    pub from: Blas,
    pub to: Blas,
}

pub(crate) struct TlasBuild {
    pub tlas: Tlas,
    pub structures: BlasTable,
    /// The buffer of instances as Vulkan reads them.
    pub instances: u32,
    pub count: u32,
    pub refit: bool,
}

pub(crate) struct ShaderWork {
    pub file: SmolStr,
    pub entry: SmolStr,
    pub stages: Stages,
    pub named: Vec<(SmolStr, Bound)>,
    pub bags: Vec<Bindings>,
    pub variant: Variant,
    /// For the one constant buffer that has no other binding.
    pub constants: Option<Constants>,
    /// Whether those are found by reflection, so that their initialisers count.
    pub has_reflected_constants: bool,
    /// Whether the shader's author writes no Rust.
    pub is_lone: bool,
    /// Present if the launch does not tell how much the pass does.
    pub workload: Option<Workload>,
    /// Absent until the builder is finished.
    pub launch: Option<Launch>,
}

pub(crate) enum Stages {
    Compute,
    RayTracing(ShaderTable),
    Raster(Raster),
}

#[derive(Default)]
pub(crate) struct Raster {
    pub state: RasterState,
    pub colors: Vec<(Handle, Load)>,
    /// A load of `None` only tests.
    pub depth: Option<(Handle, Option<Load>)>,
    pub indices: Option<u32>,
}

/// A place in a buffer: the resource's index and a byte offset.
pub(crate) type Place = (u32, u64);

pub(crate) enum Launch {
    Threads(UVec3),
    Indirect(Place),
    Draws(Vec<Draw>),
    DrawIndirect { commands: Place, count: Option<Place>, max_draws: u32 },
}

impl ShaderWork {
    /// The contents of a constant buffer that was resolved as being given by value.
    pub fn constants_for(&self, name: &SmolStr) -> &Constants {
        match self.find(name) {
            Some((Bound::Constants(constants), _)) => constants,
            _ => self.constants.as_ref().expect("the pass was seen to have constants"),
        }
    }

    /// What `name` is bound to, and whether by the pass itself rather than by a bag.
    pub fn find(&self, name: &SmolStr) -> Option<(&Bound, bool)> {
        let own = self.named.iter().rev().find(|(known, _)| known == name).map(|(_, bound)| (bound, true));
        own.or_else(|| self.bags.iter().rev().find_map(|bag| Some((bag.0.named.get(name)?, false))))
    }
}

impl Raster {
    pub fn attachments(&self) -> impl Iterator<Item = &Handle> {
        self.colors.iter().map(|(handle, _)| handle).chain(self.depth.iter().map(|(handle, _)| handle))
    }
}

impl Pass {
    pub fn shader(&self) -> Option<&ShaderWork> {
        match &self.work {
            Work::Shader(work) => Some(work),
            _ => None,
        }
    }

    pub fn kind(&self) -> PassKind {
        match &self.work {
            Work::Shader(shader) => match shader.stages {
                Stages::Compute => PassKind::Compute,
                Stages::RayTracing(_) => PassKind::RayTracing,
                Stages::Raster(_) => PassKind::Raster,
            },
            Work::BuildBlas(_) | Work::CompactBlas(_) | Work::BuildTlas(_) => PassKind::Build,
            _ => PassKind::Transfer,
        }
    }

    /// What its time is forecast from. Transfers are too quick to count.
    pub fn workload(&self) -> Option<Workload> {
        let structures = |kind, amount| Some(Workload { kind: SmolStr::new_static(kind), amount: Some(amount) });
        match &self.work {
            Work::Shader(work) => work.workload.clone().or_else(|| {
                let amount = match work.launch {
                    Some(Launch::Threads(threads)) => Some(threads.as_dvec3().element_product() as u64),
                    _ => None,
                };
                Some(Workload { kind: work.file.clone(), amount })
            }),
            Work::BuildBlas(builds) => {
                let kind = if builds.iter().all(|build| build.refit) { "refit primitives" } else { "built primitives" };
                structures(kind, builds.iter().map(|build| build.blas.primitive_count()).sum())
            }
            Work::BuildTlas(build) => {
                structures(if build.refit { "refit instances" } else { "built instances" }, build.count.into())
            }
            _ => None,
        }
    }

    /// Says that a shader's error belongs to this pass.
    pub fn own(&self, error: Error) -> Error {
        match error {
            Error::Shader { .. } => Error::pass(&self.name, error.to_string()),
            other => other,
        }
    }

    /// Whether the pass has an effect outside the graph's resources.
    pub fn is_output(&self) -> bool {
        matches!(self.work, Work::ReadBack(_) | Work::Present(_) | Work::Keep)
    }
}
