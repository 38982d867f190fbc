//! Renders small images under the validation layers, for tests of passes.

use glam::{UVec2, Vec3, Vec4, uvec2};
use lucerna_content::{Film, Filter, FilterKind};
use lucerna_engine::World;
use lucerna_engine::tracing::Tracer;
use lucerna_framegraph::{Gpu, Image};

use crate::{Frame, Options, Renderer, path, shader_sources};

/// A world and a renderer on a device that reports every validation message. Each method panics on any error.
pub struct Harness {
    /// What is rendered.
    pub world: World,
    /// Its options, controls and extensions.
    pub renderer: Renderer,
    /// The device.
    pub gpu: Gpu,
}

impl Harness {
    /// Renders `world` at this size, with a box filter. Its film has no light paths, which the hybrid pipeline lacks
    /// and whose shaders are slow to compile.
    pub fn new(world: World, width: u32, height: u32) -> Self {
        let gpu = Gpu::for_tests(shader_sources());
        let (size, filter) = (uvec2(width, height), Filter::new(FilterKind::Box));
        let film = Film { size, filter, light_paths: false, ..Film::default() };
        Self { world, renderer: Renderer::new(Options { film, ..Options::default() }), gpu }
    }

    /// Starts again with another world, and keeps the device, its compiled shaders and the options.
    pub fn reset(&mut self, world: World) {
        self.world = world;
        self.renderer = Renderer::new(self.renderer.options.clone());
    }

    /// The tracers that the device has, which for a software driver must be all. Any other is named on standard error.
    pub fn tracers(&self) -> Vec<Tracer> {
        let device = self.gpu.device();
        let (present, absent): (Vec<_>, _) = Tracer::ALL.into_iter().partition(|tracer| tracer.runs_on(device));
        for tracer in absent {
            assert!(!device.info().is_software, "the software driver is too old to have `{tracer}`");
            eprintln!("this device has no `{tracer}` tracer, so it is not tested");
        }
        present
    }

    /// Runs one frame, and returns what `passes` does: what it reads back, say.
    pub fn submit<T>(&mut self, passes: impl FnOnce(&mut Frame) -> T) -> T {
        let mut graph = self.gpu.graph();
        let declared = self.renderer.declare(&mut graph, &mut self.world, passes);
        self.gpu.submit(graph).unwrap_or_else(|error| panic!("{error}"));
        declared
    }

    /// Runs one frame, and returns the image that `passes` gives.
    pub fn frame(&mut self, passes: impl FnOnce(&mut Frame) -> Image) -> TestImage {
        let (size, pixels) = self.submit(|frame| {
            let image = passes(frame);
            (image.extent(), frame.graph.read_back(&image))
        });
        TestImage { size, pixels: pixels.wait_texels(&mut self.gpu).unwrap_or_else(|error| panic!("{error}")) }
    }

    /// Runs `count` frames, and returns the last one's image.
    pub fn frames(&mut self, count: u32, passes: impl Fn(&mut Frame) -> Image) -> TestImage {
        (0..count).map(|_| self.frame(&passes)).last().expect("at least one frame")
    }

    /// The path tracer's radiance, from this many new samples.
    pub fn path_trace(&mut self, samples: u32) -> TestImage {
        self.renderer.progress_mut().restart(0..samples);
        self.renderer.progress_mut().batch = samples;
        self.frame(|frame| path(frame).radiance)
    }
}

/// An image on the CPU.
#[derive(Clone, Debug, PartialEq)]
pub struct TestImage {
    /// Width and height.
    pub size: UVec2,
    /// Row by row from the top.
    pub pixels: Vec<Vec4>,
}

impl TestImage {
    /// One pixel's colour.
    pub fn at(&self, x: u32, y: u32) -> Vec3 {
        self.pixels[(y * self.size.x + x) as usize].truncate()
    }

    /// The mean colour.
    pub fn mean(&self) -> Vec3 {
        self.pixels.iter().map(|pixel| pixel.truncate()).sum::<Vec3>() / self.pixels.len() as f32
    }

    /// The mean absolute difference from `reference`, over the reference's mean.
    pub fn error_from(&self, reference: &Self) -> f32 {
        let differences =
            self.pixels.iter().zip(&reference.pixels).map(|(a, b)| (*a - *b).truncate().abs().element_sum());
        differences.sum::<f32>() / self.pixels.len() as f32 / reference.mean().element_sum()
    }
}
