//! A frame graph on Vulkan, with HLSL passes bound by name.
//!
//! A pass is a plain function from handles to handles. The graph works out barriers, image layouts, usage flags and
//! memory, drops the passes that nothing needs, and checks each binding and struct against the compiled shader.
//!
//! ```
//! use lucerna_framegraph::{Gpu, ShaderSources};
//!
//! let shader = "
//!     StructuredBuffer<float> source;
//!     RWStructuredBuffer<float> target;
//!     [numthreads(4, 1, 1)] void main(uint i : SV_DispatchThreadID) { target[i] = 2 * source[i]; }";
//! let mut gpu = Gpu::for_tests(ShaderSources::new().file("double.hlsl", shader));
//!
//! let mut graph = gpu.graph();
//! let source = graph.upload("numbers", &[1.0f32, 2.0, 3.0, 4.0]);
//! let mut target = graph.buffer::<f32>("doubled", 4);
//! graph.compute("double.hlsl").read("source", &source).write("target", &mut target).dispatch(4);
//! let result = graph.read_back(&target);
//! gpu.submit(graph)?;
//!
//! assert_eq!(result.wait::<f32>(&mut gpu)?, [2.0, 4.0, 6.0, 8.0]);
//! # Ok::<(), lucerna_framegraph::Error>(())
//! ```
//!
//! A frame goes through three stages: it is declared on a [`Graph`], [compiled](compile) into a plan with no GPU
//! involved, and executed by the [`Gpu`].

// This crate holds all of the project's calls into Vulkan and DXC.
#![allow(unsafe_code)]

mod capture;
pub mod compile;
mod declare;
mod device;
mod error;
mod execute;
mod facts;
mod feedback;
mod format;
mod gpu;
mod layout;
mod libraries;
mod nan;
mod pace;
mod pipeline;
mod planner;
mod readback;
mod report;
mod resolve;
mod shader;
mod timing;
pub mod toolchain;
mod trust;

pub use declare::Graph;
pub use declare::bindings::Bindings;
pub use declare::builder::{ComputePass, Dispatched, PassBuilder, Threads};
pub use declare::handle::{Buffer, Image, Resource};
pub use declare::raster::{Drawn, RasterPass};
pub use declare::raster_state::{Blend, Cull, DepthTest, Draw, Load, Topology};
pub use declare::reflection::{BindingShape, ShaderResource};
pub use declare::shader_table::{HitGroup, HitRecords, ShaderTable};
pub use device::acceleration::{Blas, BlasTable, Tlas};
pub use device::adapter::{DeviceInfo, Limits};
pub use device::bindless::{BindlessTexture, SamplerDesc, SamplerFilter, SamplerWrap};
pub use device::budget::MemoryUsage;
pub use device::buffer::DeviceBuffer;
pub use device::features::DeviceNeeds;
pub use device::geometry::{BlasGeometry, TlasInstance};
pub use device::image::DeviceImage;
pub use device::raw_device::{RawDevice, RawSignal};
pub use device::raw_resources::{RawBuffer, RawImage};
pub use device::statistics::ShaderStatistics;
pub use device::swapchain::Swapchain;
pub use device::{Device, DeviceOptions, FRAMES_IN_FLIGHT};
pub use error::{Error, Result, format_bytes, suggestion};
pub use facts::{LaunchSize, PassFacts};
pub use feedback::{COUNTER_WORDS, PassCounters, PrintedLine};
pub use format::{Format, ImageDesc};
pub use gpu::Gpu;
pub use layout::members::Member;
pub use layout::{Field, GpuType, Layout, Scalar, Shape};
pub use pipeline::background::Compilation;
pub use readback::Readback;
pub use report::CompiledFrame;
pub use shader::files::ShaderFile;
pub use shader::path_names::shader_name;
pub use shader::sources::ShaderSources;
pub use timing::{FrameTimings, PassTiming};
pub use {ash, bytemuck, glam};

/// What the macros expand to.
#[doc(hidden)]
pub mod macro_support {
    pub use inventory::submit;

    pub use crate::layout::hlsl::{Generated, declare_constant, declare_struct};
}

#[cfg(doctest)]
#[doc = include_str!("../../docs/frame-graph.md")]
#[doc = include_str!("../../docs/gpu-structs.md")]
struct Manual;
