//! Pipelines: what one is made from, how it is built, and the library that keeps and reloads them.

pub(crate) mod background;
mod create;
mod driver_cache;
mod initializers;
pub(crate) mod library;
mod raster;
mod ray_tracing;
pub(crate) mod reload;
pub(crate) mod workshop;

use std::hash::{DefaultHasher, Hash, Hasher};

use ash::vk;
use glam::UVec3;
use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use crate::declare::bindings::Variant;
use crate::declare::pass::{ShaderWork, Stages};
use crate::declare::raster_state::RasterState;
use crate::declare::shader_table::RayShaders;
use crate::shader::printf::PrintSites;
use crate::shader::reflect::Interface;
use crate::{Device, Member, Result, ShaderStatistics};

/// Everything that a pipeline is made from, apart from the text of its files.
pub(crate) struct Recipe {
    pub file: SmolStr,
    pub entry: SmolStr,
    pub variant: Variant,
    pub kind: RecipeKind,
    pub has_reflected_constants: bool,
}

pub(crate) enum RecipeKind {
    Compute,
    Raster(RasterState),
    RayTracing(RayShaders),
}

impl Recipe {
    pub fn of(work: &ShaderWork) -> Self {
        let mut variant = Variant::default();
        work.bags.iter().for_each(|bag| variant.extend(&bag.0.variant));
        variant.extend(&work.variant);
        let kind = match &work.stages {
            Stages::Compute => RecipeKind::Compute,
            Stages::Raster(raster) => RecipeKind::Raster(raster.state.clone()),
            Stages::RayTracing(table) => RecipeKind::RayTracing(table.shaders.clone()),
        };
        Self {
            file: work.file.clone(),
            entry: work.entry.clone(),
            variant,
            kind,
            has_reflected_constants: work.has_reflected_constants,
        }
    }

    /// A hash of the recipe for `work`, found without making it.
    pub fn key(work: &ShaderWork) -> u64 {
        let mut hasher = DefaultHasher::new();
        (&work.file, &work.entry, work.variant.fingerprint, work.has_reflected_constants).hash(&mut hasher);
        let fingerprints = work.bags.iter().map(|bag| bag.0.variant.fingerprint);
        fingerprints.filter(|&fingerprint| fingerprint != 0).for_each(|fingerprint| fingerprint.hash(&mut hasher));
        match &work.stages {
            Stages::Compute => {}
            Stages::Raster(raster) => (1, &raster.state).hash(&mut hasher),
            Stages::RayTracing(table) => (2, &table.shaders).hash(&mut hasher),
        }
        hasher.finish()
    }
}

/// A pipeline, and what its shaders expect. Set 0 holds a pass's own bindings, and set 1 the shared ones.
pub(crate) struct ShaderPipeline {
    device: Device,
    pub raw: vk::Pipeline,
    pub bind_point: vk::PipelineBindPoint,
    pub layout: vk::PipelineLayout,
    pub set_layout: vk::DescriptorSetLayout,
    pub interface: Interface,
    /// Also those that this variant does not use.
    pub declared: FxHashSet<String>,
    /// For a pass with reflected constants, each constant buffer's name and members.
    pub members: Vec<(SmolStr, Result<Vec<Member>>)>,
    /// See [`Unit::own_text_hash`](crate::shader::includes::Unit::own_text_hash).
    pub own_text_hash: Option<String>,
    /// The handles of ray generation, then of the miss shaders, then of the hit groups.
    pub group_handles: Vec<u8>,
    pub print_sites: PrintSites,
    pub statistics: Vec<ShaderStatistics>,
}

impl ShaderPipeline {
    /// The number of groups along each axis that holds at least `threads`.
    pub fn groups_for(&self, threads: UVec3) -> [u32; 3] {
        std::array::from_fn(|axis| threads[axis].div_ceil(self.interface.group_size[axis].max(1)))
    }
}

impl Drop for ShaderPipeline {
    fn drop(&mut self) {
        let (raw, layout, set_layout) = (self.raw, self.layout, self.set_layout);
        // SAFETY: the GPU has finished with them, this runs once, and any that was never made is null.
        self.device.defer(move |device| unsafe {
            device.raw.destroy_pipeline(raw, None);
            device.raw.destroy_pipeline_layout(layout, None);
            device.raw.destroy_descriptor_set_layout(set_layout, None);
        });
    }
}
