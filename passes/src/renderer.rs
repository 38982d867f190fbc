//! Runs a pipeline on a world, frame after frame.

use std::f32::consts::FRAC_PI_4;

use glam::{Affine3A, UVec2};
use lucerna_content::Camera;
use lucerna_engine::view::View;
use lucerna_engine::{GpuScene, World};
use lucerna_framegraph::Graph;

use crate::frame::OnDemand;
use crate::{Controls, Extensions, Frame, Options, Progress};

/// A world's mirror on the GPU, and all else that lasts from one frame to the next.
pub struct Renderer {
    /// What the render is asked for.
    pub options: Options,
    /// The passes' switches and settings.
    pub controls: Controls,
    /// Users' passes.
    pub extensions: Extensions,
    /// Which samples the path tracer has taken, and is to take.
    pub progress: Progress,
    scene: GpuScene,
    on_demand: OnDemand,
    view: Option<View>,
    discarded_graphs: u64,
}

impl Renderer {
    /// A renderer that has seen no world yet.
    pub fn new(options: Options) -> Self {
        Self {
            options,
            controls: Controls::default(),
            extensions: Extensions::default(),
            progress: Progress::default(),
            scene: GpuScene::default(),
            on_demand: OnDemand::default(),
            view: None,
            discarded_graphs: 0,
        }
    }

    /// Uploads what has changed in `world`, and adds the passes of `pipeline` to `graph`.
    pub fn declare<R>(&mut self, graph: &mut Graph, world: &mut World, pipeline: impl FnOnce(&mut Frame) -> R) -> R {
        if std::mem::replace(&mut self.discarded_graphs, graph.discarded()) != graph.discarded() {
            // A frame never ran, so its uploads and its samples are lost.
            self.on_demand = OnDemand::default();
            self.progress.restart(self.progress.samples());
        }
        self.scene.update(graph, world);
        self.controls.begin_frame();
        let mut view = self.look(world);
        if let Err(error) = self.options.check_size(graph.device()) {
            graph.fail(error);
            // Declaring the passes for all those pixels could take minutes.
            view.size = UVec2::ONE;
        }
        let view = *self.view.insert(self.view.map_or(view, |previous| view.after(&previous)));
        pipeline(&mut Frame {
            graph,
            world,
            options: &self.options,
            view,
            scene: &self.scene,
            on_demand: &mut self.on_demand,
            controls: &mut self.controls,
            extensions: &self.extensions,
            progress: &mut self.progress,
            traced: None,
            lit: None,
        })
    }

    /// Makes the next frame a first one, with no earlier camera. [`Gpu::forget_history`](lucerna_framegraph::Gpu::forget_history) drops the rest.
    pub fn forget_view(&mut self) {
        self.view = None;
    }

    /// The last frame's camera.
    pub fn view(&self) -> Option<&View> {
        self.view.as_ref()
    }

    /// The world's mirror on the GPU.
    pub fn scene(&self) -> &GpuScene {
        &self.scene
    }

    /// The same, to add buffers for components of your own.
    pub fn scene_mut(&mut self) -> &mut GpuScene {
        &mut self.scene
    }

    /// The view of the world's camera, or from the origin if it has none.
    fn look(&self, world: &World) -> View {
        let placed = world
            .camera()
            .and_then(|entity| Some(((*world.get::<Camera>(entity).ok()?).clone(), world.world_transform(entity))));
        let (camera, transform) = placed.unwrap_or((Camera::perspective(FRAC_PI_4), Affine3A::IDENTITY));
        View {
            seed: self.options.seed,
            ..View::new(&camera, transform, &self.options.film, self.scene.snapshot().bounds)
        }
    }
}
