//! Acceleration structures for the three tracers behind `hlsl/lib/trace.hlsl`.

mod compute;
mod counts;
mod hardware;
mod shader_table;

use std::fmt;
use std::str::FromStr;

use lucerna_framegraph::{Bindings, ComputePass, Device, Error, Graph, ShaderTable};

pub use self::counts::RayCounts;
use crate::Snapshot;

/// How rays are traced. A pass gives the same image on each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tracer {
    /// The fastest that the device has.
    #[default]
    Auto,
    /// A ray-tracing pipeline and shader binding table.
    Pipeline,
    /// Inline ray queries.
    Query,
    /// Lucerna's own traversal in compute shaders, which every device runs.
    Compute,
}

impl Tracer {
    /// Every tracer but `Auto`.
    pub const ALL: [Self; 3] = [Self::Pipeline, Self::Query, Self::Compute];

    /// Whether the device can run it.
    pub fn runs_on(self, device: &Device) -> bool {
        match self {
            Self::Pipeline => device.info().ray_pipeline,
            Self::Query => device.info().ray_query,
            Self::Auto | Self::Compute => true,
        }
    }

    /// Fails if the device cannot run it.
    pub fn check(self, device: &Device) -> Result<(), Error> {
        if self.runs_on(device) {
            return Ok(());
        }
        let problem = format!("{} cannot run it; the `compute` tracer runs on any device", device.info().name);
        Err(Error::Resource { resource: format!("{self} tracer"), problem })
    }

    /// What `Auto` stands for on this device. GPUs offer ray queries only if they have ray-tracing cores, and without
    /// such cores a driver's traversal is slower than `Compute`.
    pub fn resolve(self, device: &Device) -> Self {
        match self {
            Self::Auto if device.info().ray_query && !device.info().is_software => Self::Query,
            Self::Auto => Self::Compute,
            chosen => chosen,
        }
    }
}

impl fmt::Display for Tracer {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(match self {
            Self::Auto => "auto",
            Self::Pipeline => "pipeline",
            Self::Query => "query",
            Self::Compute => "compute",
        })
    }
}

impl FromStr for Tracer {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let known = Self::ALL.into_iter().chain([Self::Auto]).find(|tracer| tracer.to_string() == name);
        known.ok_or_else(|| "the tracers are auto, pipeline, query and compute".to_owned())
    }
}

/// What a pass needs to trace rays in one frame.
#[derive(Clone, Debug)]
pub struct TraceBindings {
    bindings: Bindings,
    /// Present for [`Tracer::Pipeline`].
    table: Option<ShaderTable>,
}

impl TraceBindings {
    /// Starts a pass whose shader includes `lib/trace.hlsl`. It needs the scene's bindings too.
    pub fn pass<'g>(&self, graph: &'g mut Graph, file: &str) -> ComputePass<'g> {
        match &self.table {
            Some(table) => graph.ray_tracing(file, table),
            None => graph.compute(file),
        }
        .bind(&self.bindings)
    }
}

/// The structures of whichever tracer was last used.
#[derive(Default)]
pub struct Tracing {
    trees: Option<compute::Trees>,
    structures: Option<hardware::Structures>,
    /// The snapshot that they follow.
    frame: u64,
    version: u64,
}

impl Tracing {
    /// Follows the scene's changes. Call it once in each frame that traces. After a gap in which the scene changed, it
    /// builds everything again.
    pub fn update(&mut self, graph: &mut Graph, scene: &Snapshot, tracer: Tracer) -> TraceBindings {
        let mut tracer = tracer.resolve(graph.device());
        if let Err(error) = tracer.check(graph.device()) {
            graph.fail(error);
            tracer = Tracer::Compute;
        }
        let follows = self.frame + 1 == scene.frame || self.version == scene.version;
        (self.frame, self.version) = (scene.frame, scene.version);
        let trees = self.trees.take().filter(|_| follows && tracer == Tracer::Compute);
        let structures = self.structures.take().filter(|_| follows && tracer != Tracer::Compute);
        let (bindings, table) = if tracer == Tracer::Compute {
            let changes = ChangedSlots::of(scene, trees.is_none());
            (self.trees.insert(trees.unwrap_or_else(compute::Trees::new)).update(graph, scene, changes), None)
        } else {
            let changes = ChangedSlots::of(scene, structures.is_none());
            let structures = self.structures.insert(structures.unwrap_or_default());
            (structures.update(graph, scene, changes), (tracer == Tracer::Pipeline).then(|| structures.table(scene)))
        };
        let bindings = bindings
            .define("TRACER_PIPELINE", tracer == Tracer::Pipeline)
            .define("TRACER_QUERY", tracer == Tracer::Query);
        TraceBindings { bindings, table }
    }
}

/// The slots that an update must look at.
struct ChangedSlots {
    instances: Vec<u32>,
    meshes: Vec<u32>,
}

impl ChangedSlots {
    fn of(scene: &Snapshot, everything: bool) -> Self {
        if everything {
            return Self {
                instances: (0..scene.instances.len() as u32).collect(),
                meshes: (0..scene.meshes.len() as u32).collect(),
            };
        }
        Self {
            instances: scene.changed_instances.iter().cloned().flatten().collect(),
            meshes: scene.changed_meshes.to_vec(),
        }
    }
}
