//! Lucerna's render passes, and its two pipelines: [`hybrid()`] and [`path()`].
//!
//! A pass is a function that declares work on a [`Frame`], and a [`Pipeline`] is a function that lists passes. A
//! [`Renderer`] runs a pipeline on a world:
//!
//! ```no_run
//! use lucerna_engine::World;
//! use lucerna_framegraph::{Device, DeviceOptions, Gpu};
//! use lucerna_passes::{Options, Renderer, path, shader_sources};
//!
//! # fn main() -> Result<(), lucerna_framegraph::Error> {
//! let device = Device::new(&DeviceOptions::default())?;
//! let mut gpu = Gpu::new(&device, shader_sources())?;
//! let mut world = World::from_scene(&lucerna_content::demo());
//! let mut renderer = Renderer::new(Options::default());
//!
//! let mut graph = gpu.graph();
//! let output = renderer.declare(&mut graph, &mut world, &path);
//! let radiance = graph.read_back(&output.radiance);
//! gpu.submit(graph)?;
//! let pixels = radiance.wait_texels(&mut gpu)?;
//! # Ok(()) }
//! ```

mod controls;
mod extensions;
mod first_hit;
mod frame;
mod hybrid;
mod media;
mod options;
pub mod path;
mod point;
pub mod post;
pub mod progressive;
mod renderer;
mod stages;
mod subview;
pub mod testing;
mod traversal_cost;
mod view_state;
mod visibility_costs;

pub mod display;
pub mod geometry;
pub mod lighting;

pub use controls::{Controls, Setting};
pub use extensions::Extensions;
pub use frame::Frame;
pub use hybrid::{hybrid, hybrid_with};
use lucerna_framegraph::{Image, ShaderSources};
pub use options::Options;
pub use path::{PathTracer, path};
pub use point::Point;
pub use progressive::{Progressive, SampleBatch, SampleProgress};
pub use renderer::Renderer;
pub use stages::{HybridStage, HybridStages};
pub use subview::Subview;
pub use traversal_cost::traversal_cost;

/// What a pipeline makes.
#[derive(Clone, Debug)]
pub struct Output {
    /// Linear radiance, before exposure, bloom and tonemapping.
    pub radiance: Image,
    /// The image to show: tonemapped, sRGB-encoded, and of the view's display size.
    pub display: Image,
}

/// A function that declares one frame's passes. What must outlast the frame lives in the graph's history resources.
pub type Pipeline = dyn Fn(&mut Frame) -> Output;

/// Where the stock shaders are found.
#[expect(unsafe_code, reason = "a bounds check on each access would slow every stock pass")]
pub fn shader_sources() -> ShaderSources {
    // SAFETY: the stock shaders index only within the buffers that the stock passes bind to them. The promise does not
    // cover the editable folder, so an edited file has its indices checked.
    let embedded = unsafe { ShaderSources::new().embedded(lucerna_hlsl::source).unchecked() };
    lucerna_hlsl::editable_folder().into_iter().fold(ShaderSources::new(), ShaderSources::folder).and(embedded)
}
