//! What a pass is given.

use std::ops::RangeInclusive;

use glam::{UVec2, Vec2};
use lucerna_engine::lights::Lights;
use lucerna_engine::materials::LiveTexture;
use lucerna_engine::tracing::{TraceBindings, Tracing};
use lucerna_engine::view::View;
use lucerna_engine::{Entity, GpuScene, Snapshot, World};
use lucerna_framegraph::{Bindings, ComputePass, Format, Graph, Image, ImageDesc, RasterPass};

use crate::view_state::ViewStates;
use crate::visibility_costs::VisibilityCosts;
use crate::{Controls, Options, Point};

/// The scene's state that is brought up to date only in frames that ask for it. All views share it.
#[derive(Default)]
pub(crate) struct OnDemand {
    tracing: Tracing,
    lights: Lights,
    /// What this frame has asked of those so far.
    traced: Option<TraceBindings>,
    lit: Option<Bindings>,
    /// Whether the last frame traced rays for anything but visibility, and whether this one has.
    pub lit_by_rays: bool,
    has_traced_light: bool,
    pub visibility_costs: VisibilityCosts,
}

impl OnDemand {
    pub fn end_frame(&mut self) {
        (self.traced, self.lit) = (None, None);
        self.lit_by_rays = std::mem::take(&mut self.has_traced_light);
    }
}

/// The stage of the passes that bring the scene, its trees and its lights up to date.
pub(crate) const SCENE_STAGE: &str = "scene";

/// Runs the passes that users have added at a point.
pub(crate) type RunExtensions<'a> = &'a dyn Fn(&mut Frame, Point, Image) -> Image;

/// One view of a frame that is being declared: the graph, the scene as it stands, and a camera.
pub struct Frame<'a> {
    /// The graph that passes are added to.
    pub graph: &'a mut Graph,
    /// The entities. A pass reads its own components here.
    pub world: &'a World,
    /// What this view is asked for.
    pub options: &'a Options,
    /// The camera. Shaders get it from `lib/view.hlsl`.
    pub view: View,
    pub(crate) scene: &'a GpuScene,
    pub(crate) on_demand: &'a mut OnDemand,
    pub(crate) controls: &'a mut Controls,
    /// `None` in a view that they do not apply to.
    pub(crate) extensions: Option<RunExtensions<'a>>,
    pub(crate) camera: Option<Entity>,
    pub(crate) views: &'a mut ViewStates,
    /// What the names of this view's resources start with.
    pub(crate) prefix: &'a str,
    pub(crate) counts_rays: bool,
}

impl<'a> Frame<'a> {
    /// The size of the image being rendered.
    pub fn size(&self) -> UVec2 {
        self.view.size
    }

    /// The size at which the image is shown.
    pub fn display_size(&self) -> UVec2 {
        self.options.display_size.unwrap_or(self.view.size)
    }

    /// A value that this view keeps on the CPU from frame to frame. There is one of each type, which starts as the default.
    pub fn view_state<T: Default + 'static>(&mut self) -> &mut T {
        self.views.state(self.prefix).kept()
    }

    /// A new transient image of the size being rendered.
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
        self.on_demand.has_traced_light = true;
        let lights = self.lights();
        self.trace_visibility(file).bind(&lights)
    }

    /// The same with no lights.
    pub(crate) fn trace_visibility(&mut self, file: &str) -> ComputePass<'_> {
        let traced = self.in_stage(SCENE_STAGE, |Frame { graph, scene, on_demand, options, .. }| {
            let update = || on_demand.tracing.update(graph, &scene.snapshot(), options.tracer);
            on_demand.traced.get_or_insert_with(update).clone()
        });
        let pass = traced.pass(self.graph, file).bind(self.scene.bindings()).uniform("view", self.view);
        if self.counts_rays { pass.define("COUNT_RAYS", true) } else { pass }
    }

    /// What `lib/light.hlsl` needs, for a pass that does not trace.
    pub fn lights(&mut self) -> Bindings {
        self.in_stage(SCENE_STAGE, |Frame { graph, scene, on_demand, .. }| {
            on_demand.lit.get_or_insert_with(|| on_demand.lights.update(graph, &scene.snapshot())).clone()
        })
    }

    /// What `lib/light/punctual.hlsl` and `lib/light/environment.hlsl` need. It builds no light tree.
    pub fn light_lists(&mut self) -> Bindings {
        self.in_stage(SCENE_STAGE, |frame| frame.on_demand.lights.lists(frame.graph, &frame.scene.snapshot()))
    }

    /// Shows `image`, scaled to fit, wherever the scene uses `texture`: in the passes that follow, and in later frames.
    pub fn fill_texture(&mut self, texture: &LiveTexture, image: &Image) {
        self.scene.materials().fill_texture(self.graph, texture, image);
    }

    /// Offers a switch to `--disable` and the viewer, and says whether it is on.
    pub fn enabled(&mut self, name: &str) -> bool {
        self.controls.offer_switch(name)
    }

    /// Offers a number to `--set` and the viewer's sliders, and gives its value. Users can set it only within `range`.
    pub fn setting(&mut self, name: &str, default: f32, range: RangeInclusive<f32>) -> f32 {
        self.controls.offer_setting(name, default, range.clone(), range)
    }

    /// Runs the passes that users have added at `point`, if they apply to this view.
    pub fn extend(&mut self, point: Point, image: Image) -> Image {
        match self.extensions {
            Some(run) => self.in_stage("extensions", |frame| run(frame, point, image)),
            None => image,
        }
    }

    /// Declares passes that profiles list together, under `stage`. Where stages nest, the innermost counts.
    pub fn in_stage<R>(&mut self, stage: &str, declare: impl FnOnce(&mut Self) -> R) -> R {
        let outer = self.graph.set_stage(stage);
        let declared = declare(self);
        self.graph.set_stage(&outer);
        declared
    }

    /// Declares passes whose resources, history and [state](Self::view_state) are apart from all others, so that several
    /// pipelines can share a camera. Extensions do not run there. A [`Subview`](crate::Subview) has a camera of its own.
    pub fn scope<R>(&mut self, name: &str, declare: impl FnOnce(&mut Frame) -> R) -> R {
        let prefix = &format!("{}{name}/", self.prefix);
        let outer = self.reborrow();
        outer.graph.scope(name, |graph| declare(&mut Frame { graph, prefix, extensions: None, ..outer }))
    }

    /// The same frame, whose fields can be replaced without changing this one's.
    pub(crate) fn reborrow(&mut self) -> Frame<'_> {
        Frame { graph: self.graph, on_demand: self.on_demand, controls: self.controls, views: self.views, ..*self }
    }
}
