//! Runs a pipeline on a world, frame after frame.

use lucerna_engine::view::View;
use lucerna_engine::{GpuScene, World};
use lucerna_framegraph::{Graph, Image};

use crate::frame::{OnDemand, SCENE_STAGE};
use crate::view_state::{MAIN_VIEW, ViewState, ViewStates, look};
use crate::{Controls, Extensions, Frame, Options, Point, SampleProgress};

/// A world's mirror on the GPU, and the state of each view of it.
pub struct Renderer {
    /// What the main view is asked for.
    pub options: Options,
    /// The passes' switches and settings.
    pub controls: Controls,
    /// Users' passes, which run in the main view.
    pub extensions: Extensions,
    /// Whether tracing passes count their rays, for [`RayCounts`](lucerna_engine::tracing::RayCounts). That takes
    /// other shaders, which are slower.
    pub counts_rays: bool,
    scene: GpuScene,
    on_demand: OnDemand,
    views: ViewStates,
    discarded_graphs: u64,
}

impl Renderer {
    /// A renderer that has seen no world yet.
    pub fn new(options: Options) -> Self {
        Self {
            options,
            controls: Controls::default(),
            extensions: Extensions::default(),
            counts_rays: false,
            scene: GpuScene::default(),
            on_demand: OnDemand::default(),
            views: ViewStates::default(),
            discarded_graphs: 0,
        }
    }

    /// Uploads what has changed in `world`, and adds the passes of `pipeline` to `graph`. They start in the main view,
    /// which looks through the world's camera.
    pub fn declare<R>(&mut self, graph: &mut Graph, world: &mut World, pipeline: impl FnOnce(&mut Frame) -> R) -> R {
        if std::mem::replace(&mut self.discarded_graphs, graph.discarded()) != graph.discarded() {
            // A frame never ran, so its uploads are lost.
            self.on_demand = OnDemand::default();
        }
        let outer_stage = graph.set_stage(SCENE_STAGE);
        self.scene.update(graph, world);
        graph.set_stage(&outer_stage);
        self.controls.begin_frame();
        self.views.begin_frame();
        let camera = world.camera();
        let view = look(graph, world, camera, &self.options, &self.scene);
        let view = self.views.advance(MAIN_VIEW, view);
        let extend = |frame: &mut Frame, point: Point, image: Image| self.extensions.run(frame, point, image);
        let declared = pipeline(&mut Frame {
            graph,
            world,
            options: &self.options,
            view,
            scene: &self.scene,
            on_demand: &mut self.on_demand,
            controls: &mut self.controls,
            extensions: Some(&extend),
            camera,
            views: &mut self.views,
            prefix: MAIN_VIEW,
            counts_rays: self.counts_rays,
        });
        self.on_demand.end_frame();
        declared
    }

    /// Makes the next frame a first one in every view, with no earlier camera or other state.
    /// [`Gpu::forget_history`](lucerna_framegraph::Gpu::forget_history) drops the rest.
    pub fn forget_view(&mut self) {
        self.views = ViewStates::default();
    }

    /// The main view's camera in the last frame.
    pub fn view(&self) -> Option<&View> {
        self.views.main()?.view()
    }

    /// Which samples a progressive pipeline has taken in the main view, and is to take.
    pub fn progress(&self) -> SampleProgress {
        self.views.main().and_then(ViewState::find).cloned().unwrap_or_default()
    }

    /// The same, to choose them.
    pub fn progress_mut(&mut self) -> &mut SampleProgress {
        self.views.state(MAIN_VIEW).kept()
    }

    /// Drops the samples of every view, after a change that the renderer cannot see, such as a reloaded shader.
    pub fn restart_samples(&mut self) {
        self.views.each_kept::<SampleProgress>().for_each(|progress| progress.restart(progress.samples()));
    }

    /// The world's mirror on the GPU.
    pub fn scene(&self) -> &GpuScene {
        &self.scene
    }

    /// The same, to add buffers for components of your own.
    pub fn scene_mut(&mut self) -> &mut GpuScene {
        &mut self.scene
    }
}
