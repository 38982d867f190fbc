//! What a pass is given.

use std::ops::RangeInclusive;

use glam::{UVec2, Vec2};
use lucerna_engine::lights::Lights;
use lucerna_engine::materials::LiveTexture;
use lucerna_engine::tracing::{TraceBindings, Tracing};
use lucerna_engine::view::View;
use lucerna_engine::{GpuScene, Snapshot, World};
use lucerna_framegraph::{Bindings, ComputePass, Format, Graph, Image, ImageDesc, RasterPass};

use crate::lighting::stillness::Stillness;
use crate::{Controls, Extensions, Options, Point, Progress};

/// What lasts from frame to frame, and is brought up to date only in frames that ask for it.
#[derive(Default)]
pub(crate) struct OnDemand {
    pub tracing: Tracing,
    pub lights: Lights,
    pub stillness: Stillness,
}

/// One frame being declared: its graph, and the scene as it stands.
pub struct Frame<'a> {
    /// The graph that passes are added to.
    pub graph: &'a mut Graph,
    /// The entities. A pass reads its own components here.
    pub world: &'a World,
    /// What the render is asked for.
    pub options: &'a Options,
    /// The camera. Shaders get it from `lib/view.hlsl`.
    pub view: View,
    pub(crate) scene: &'a GpuScene,
    pub(crate) on_demand: &'a mut OnDemand,
    pub(crate) controls: &'a mut Controls,
    pub(crate) extensions: &'a Extensions,
    pub(crate) progress: &'a mut Progress,
    /// What this frame has asked of `on_demand` so far.
    pub(crate) traced: Option<TraceBindings>,
    pub(crate) lit: Option<Bindings>,
}

impl<'a> Frame<'a> {
    /// The size of the image being rendered.
    pub fn size(&self) -> UVec2 {
        self.view.size
    }

    /// A new transient image of that size.
    pub fn image(&mut self, name: &str, format: Format) -> Image {
        self.graph.image(name, ImageDesc::new(format, self.view.size))
    }

    /// The scene's packed data on the CPU.
    pub fn snapshot(&self) -> Snapshot<'a> {
        self.scene.snapshot()
    }

    /// The scene's mirror on the GPU.
    pub fn scene(&self) -> &'a GpuScene {
        self.scene
    }

    /// Makes the passes that follow sample each pixel this many pixels from its centre.
    pub fn jitter(&mut self, jitter: Vec2) {
        self.view = self.view.jittered(jitter);
    }

    /// Starts a compute pass that may include the scene, material and view libraries.
    pub fn compute(&mut self, file: &str) -> ComputePass<'_> {
        self.graph.compute(file).bind(self.scene.bindings()).uniform("view", self.view)
    }

    /// Starts a raster pass that may include the same.
    pub fn raster(&mut self, file: &str) -> RasterPass<'_> {
        self.graph.raster(file).bind(self.scene.bindings()).uniform("view", self.view)
    }

    /// Starts a pass that may also include `lib/trace.hlsl` and `lib/light.hlsl`, on whichever tracer is in use.
    pub fn trace(&mut self, file: &str) -> ComputePass<'_> {
        let lights = self.lights();
        let Self { graph, scene, on_demand, options, .. } = self;
        let traced =
            self.traced.get_or_insert_with(|| on_demand.tracing.update(graph, &scene.snapshot(), options.tracer));
        traced.pass(graph, file).bind(scene.bindings()).bind(&lights).uniform("view", self.view)
    }

    /// What `lib/light.hlsl` needs, for a pass that does not trace.
    pub fn lights(&mut self) -> Bindings {
        let Self { graph, scene, on_demand, .. } = self;
        self.lit.get_or_insert_with(|| on_demand.lights.update(graph, &scene.snapshot())).clone()
    }

    /// What `lib/light/punctual.hlsl` and `lib/light/environment.hlsl` need. It builds no light tree.
    pub fn light_lists(&mut self) -> Bindings {
        self.on_demand.lights.lists(self.graph, &self.scene.snapshot())
    }

    /// Shows `image`, scaled to fit, wherever the scene uses `texture`: in the passes that follow, and in later frames.
    pub fn fill_texture(&mut self, texture: &LiveTexture, image: &Image) {
        self.scene.materials().fill_texture(self.graph, texture, image);
    }

    /// Offers a switch to `--disable` and the viewer, and says whether it is on.
    pub fn enabled(&mut self, name: &str) -> bool {
        self.controls.offer_switch(name)
    }

    /// Offers a number to `--set` and the viewer's sliders, and gives its value.
    pub fn setting(&mut self, name: &str, default: f32, range: RangeInclusive<f32>) -> f32 {
        self.controls.offer_setting(name, default, range)
    }

    /// Runs the passes that users have added at `point`.
    pub fn extend(&mut self, point: Point, image: Image) -> Image {
        self.extensions.run(self, point, image)
    }

    /// Declares passes whose resources, history included, are named apart from all others. That lets several
    /// pipelines share a frame.
    pub fn scope<R>(&mut self, name: &str, declare: impl FnOnce(&mut Frame) -> R) -> R {
        let Self { world, options, view, scene, on_demand, controls, extensions, progress, traced, lit, .. } = self;
        self.graph.scope(name, |graph| {
            let mut inner = Frame {
                graph,
                world,
                options,
                view: *view,
                scene,
                on_demand,
                controls,
                extensions,
                progress,
                traced: traced.take(),
                lit: lit.take(),
            };
            let result = declare(&mut inner);
            (*traced, *lit) = (inner.traced, inner.lit);
            result
        })
    }
}
