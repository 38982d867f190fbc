//! What each pass of a frame does, in numbers that explain its time.

use std::fmt;

use glam::{UVec2, UVec3};
use smol_str::SmolStr;

use crate::compile::{Access, PassKind};
use crate::declare::Declared;
use crate::declare::pass::{Launch, Pass, Stages, Work};
use crate::resolve::Call;
use crate::{CompiledFrame, Graph, ShaderStatistics};

/// One pass that runs.
#[derive(Clone, Debug, PartialEq)]
pub struct PassFacts {
    /// The pass's name, as in its [`PassTiming`](crate::PassTiming).
    pub name: SmolStr,
    /// What [`Graph::set_stage`] was given before the pass was declared, or nothing.
    pub stage: SmolStr,
    /// What runs it.
    pub kind: PassKind,
    /// How much it is launched over.
    pub size: LaunchSize,
    /// The size of the images and buffers that it may read, those kept between frames too. Bindless textures and
    /// bottom-level acceleration structures are left out.
    pub bytes_read: u64,
    /// The size of those that it may write.
    pub bytes_written: u64,
    /// What the driver says of its shaders, after [`Gpu::keep_shader_statistics`](crate::Gpu::keep_shader_statistics).
    pub shaders: Vec<ShaderStatistics>,
}

/// How much a pass is launched over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LaunchSize {
    /// This many compute or ray-generation threads.
    Threads(UVec3),
    /// As many threads as the GPU has worked out.
    Indirect,
    /// Draws to attachments of this size.
    Pixels(UVec2),
    /// It runs no shader.
    None,
}

impl fmt::Display for LaunchSize {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(&match *self {
            Self::Threads(UVec3 { x, y: 1, z: 1 }) => x.to_string(),
            Self::Threads(UVec3 { x, y, z: 1 }) => format!("{x}x{y}"),
            Self::Threads(UVec3 { x, y, z }) => format!("{x}x{y}x{z}"),
            Self::Indirect => "indirect".into(),
            Self::Pixels(UVec2 { x, y }) => format!("draw {x}x{y}"),
            Self::None => String::new(),
        })
    }
}

/// The facts of each pass that runs, in order.
pub(crate) fn gather(graph: &Graph, compiled: &CompiledFrame, calls: &[Option<Call>]) -> Vec<PassFacts> {
    let mut facts = Vec::with_capacity(compiled.plan.steps.len());
    for step in &compiled.plan.steps {
        let (pass, node) = (&graph.passes[step.pass], &compiled.frame.passes[step.pass]);
        let (bytes_read, bytes_written) = match &pass.work {
            Work::WriteBuffer(regions) => (0, regions.iter().map(|(_, region)| region.size).sum()),
            Work::CopyBuffer(region) => (region.size, region.size),
            Work::Keep => (0, 0),
            _ => (
                total_bytes(graph, node.accesses.iter().filter(|access| access.effect.reads())),
                total_bytes(graph, node.accesses.iter().filter(|access| access.effect.writes())),
            ),
        };
        facts.push(PassFacts {
            name: pass.name.clone(),
            stage: pass.stage.clone(),
            kind: node.kind,
            size: launch_size(graph, pass),
            bytes_read,
            bytes_written,
            shaders: calls[step.pass].as_ref().map_or(Vec::new(), |call| call.pipeline.statistics.clone()),
        });
    }
    facts
}

fn launch_size(graph: &Graph, pass: &Pass) -> LaunchSize {
    let Some(work) = pass.shader() else { return LaunchSize::None };
    match (&work.stages, &work.launch) {
        (Stages::Raster(raster), _) => raster.attachments().next().map_or(LaunchSize::None, |target| {
            LaunchSize::Pixels(graph.image_desc(target).mip_size(target.range.first_mip).truncate())
        }),
        (_, Some(Launch::Threads(threads))) => LaunchSize::Threads(*threads),
        _ => LaunchSize::Indirect,
    }
}

/// What is bound under several names counts once.
fn total_bytes<'a>(graph: &Graph, accesses: impl Iterator<Item = &'a Access> + Clone) -> u64 {
    let mut total = 0;
    for (index, access) in accesses.clone().enumerate() {
        let is_same = |earlier: &Access| (earlier.resource, earlier.range) == (access.resource, access.range);
        if !accesses.clone().take(index).any(is_same) {
            total += bytes(&graph.resources[access.resource as usize], access);
        }
    }
    total
}

fn bytes(resource: &Declared, access: &Access) -> u64 {
    match resource.image_desc() {
        Some(desc) => access.range.each().map(|(mip, _)| desc.mip_bytes(mip)).sum(),
        None => resource.buffer_size().unwrap_or(0),
    }
}
