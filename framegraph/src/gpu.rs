//! Runs frames.
#![allow(unused)]
use std::sync::{Arc, Mutex};

use crate::declare::retained::Retained;
use crate::{Device, DeviceOptions, Graph, Result, ShaderSources};

/// The most frames that the GPU works on at once.
pub const FRAMES_IN_FLIGHT: usize = 2;

/// The times of one pass.
#[derive(Clone, Debug)]
pub struct PassTiming {
    /// The pass's name.
    pub name: String,
    /// How long the GPU took.
    pub gpu_ms: f64,
    /// How long the CPU took to record it.
    pub cpu_ms: f64,
}

/// The times of one finished frame.
#[derive(Clone, Debug, Default)]
pub struct FrameTimings {
    /// The number that `submit` returned.
    pub frame: u64,
    /// From the start of the first pass to the end of the last.
    pub gpu_ms: f64,
    /// Each pass that ran, in order.
    pub passes: Vec<PassTiming>,
}

/// Compiles and runs graphs.
pub struct Gpu {
    device: Device,
    retained: Arc<Mutex<Retained>>,
    timings: FrameTimings,
}

impl Gpu {
    /// Sets up for running graphs on `device`.
    pub fn new(device: &Device, sources: ShaderSources) -> Result<Self> {
        Ok(Self { device: device.clone(), retained: Default::default(), timings: Default::default() })
    }
    /// A device under validation, for tests.
    pub fn for_tests(sources: ShaderSources) -> Self {
        Self::new(&Device::new(&DeviceOptions { validate: true, ..Default::default() }).unwrap(), sources).unwrap()
    }
    /// The device.
    pub fn device(&self) -> &Device {
        &self.device
    }
    /// Starts a frame, first waiting until fewer than two are in flight.
    pub fn graph(&mut self) -> Graph {
        Graph::new(&self.device, &self.retained)
    }
    /// Compiles the pipelines that `graph` needs, without running it.
    pub fn prepare(&mut self, graph: &Graph) -> Result<()> {
        unimplemented!()
    }
    /// Runs a frame, and returns its number.
    pub fn submit(&mut self, graph: Graph) -> Result<u64> {
        unimplemented!()
    }
    /// Waits for the frame of that number.
    pub fn wait_for_frame(&mut self, frame: u64) -> Result<()> {
        unimplemented!()
    }
    /// Waits for every frame.
    pub fn wait_idle(&mut self) -> Result<()> {
        unimplemented!()
    }
    /// The times of the newest finished frame.
    pub fn timings(&self) -> &FrameTimings {
        &self.timings
    }
    /// The times of each frame that has finished since the last call, up to the last 1024.
    pub fn take_timings(&mut self) -> Vec<FrameTimings> {
        unimplemented!()
    }
    /// The wall-clock time spent waiting for shaders and pipelines to compile.
    pub fn compile_seconds(&self) -> f64 {
        0.0
    }
    /// The wall-clock time spent waiting for the GPU.
    pub fn wait_seconds(&self) -> f64 {
        0.0
    }
    /// Watches shader files, and swaps in new pipelines when they are ready.
    pub fn set_hot_reload(&mut self, on: bool) {}
    /// The compiler's message for each edit that is broken now.
    pub fn reload_errors(&self) -> Vec<String> {
        Vec::new()
    }
    /// How many times a pipeline has been replaced after an edit.
    pub fn reload_count(&self) -> u64 {
        0
    }
    pub(crate) fn wait_for_submission(&mut self, submission: u64) -> Result<()> {
        self.device.wait(submission)
    }
}
impl Graph {
    /// How many earlier graphs of the same [`Gpu`] were dropped or failed, so that their uploads never happened.
    pub fn discarded(&self) -> u64 {
        0
    }
}
