//! `lucerna bench`: benchmarks that each stress one part of the renderer, and print one line of JSON.

mod agreement;
mod churn;
mod crowd;
mod dense;
mod figures;
mod graph;
mod growth;
mod hierarchy;
mod measure;
mod meshes;
mod paths;
mod soak;
mod stage;

use anyhow::Result;
use clap::Subcommand;
use clap::builder::RangedI64ValueParser;
use lucerna_content::limits;
use serde::Serialize;

use crate::{App, console};

/// What to measure.
#[derive(Clone, Debug, Subcommand)]
pub enum Bench {
    /// A grid of cubes under many point lights, of which some turn in each frame
    Crowd(crowd::Crowd),
    /// Long chains of parents and children, whose roots turn in each frame
    Hierarchy(hierarchy::Chains),
    /// Many objects, each with a mesh of its own
    Meshes(meshes::UniqueMeshes),
    /// Many skinned figures, each bent in each frame
    Figures(figures::Figures),
    /// A crowd in which many cubes are despawned and spawned in each frame
    Churn(churn::Churn),
    /// A field of detailed rocks, with up to trillions of triangles in view
    Dense(dense::Dense),
    /// How long the frame graph takes to compile and to run, and how well it shares memory
    Graph(graph::GraphBench),
    /// How close a pipeline comes to the path tracer, or to another, with the camera still and moving
    Agreement(Box<agreement::Agreement>),
    /// The path tracer's samples a second, and the noise that they leave
    Paths(Box<paths::Paths>),
    /// The same, in a generated scene with any number of emitters and triangles
    Growth(Box<growth::Growth>),
    /// Whether memory stays flat through resizes, shader reloads and scene changes
    Soak(Box<soak::Soak>),
}

impl Bench {
    /// Runs the benchmark, and prints its result.
    pub fn run(&self, app: &App) -> Result<()> {
        match self {
            Self::Crowd(crowd) => print(crowd.run()?),
            Self::Hierarchy(chains) => print(chains.run()?),
            Self::Meshes(meshes) => print(meshes.run()?),
            Self::Figures(figures) => print(figures.run()?),
            Self::Churn(churn) => print(churn.run()?),
            Self::Dense(dense) => print(dense.run()?),
            Self::Graph(graph) => print(graph.run()?),
            Self::Agreement(agreement) => print(agreement.run(app)?),
            Self::Paths(paths) => paths.run(app),
            Self::Growth(growth) => print(growth.run(app)?),
            Self::Soak(soak) => print(soak.run(app)?),
        }
    }
}

/// Parses a number of objects, which Vulkan limits.
fn objects() -> RangedI64ValueParser<u32> {
    clap::value_parser!(u32).range(1..=limits::OBJECTS as i64)
}

fn print(report: impl Serialize) -> Result<()> {
    console::print(serde_json::to_string(&report)?)
}
