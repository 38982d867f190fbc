//! From a command's options to a device, a world and a renderer, and from those to frames.

mod checks;
mod time;

use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Instant;

use anyhow::{Context, Result};
use lucerna_content::{Film, Reads, Scene, Unsupported, Warning, record_reads};
use lucerna_engine::World;
use lucerna_engine::tracing::Tracer;
use lucerna_framegraph::{Gpu, Graph};
use lucerna_passes::post::post;
use lucerna_passes::progressive::accumulate;
use lucerna_passes::{Controls, Frame, Options, Output, Pipeline, Point, Progressive, Renderer};

pub(crate) use self::time::FRAME_SECONDS;
use crate::console::{one_line, tell};
use crate::controls::set_controls;
use crate::editing::edits::WorldEdits;
use crate::options::ChosenNumbers;
use crate::play::sketch::SketchPass;
use crate::show::show_instead;
use crate::{App, SceneOptions};

/// A scene on a device, ready to render as the options ask.
pub struct Session {
    /// The entities.
    pub world: World,
    /// The world's mirror on the GPU, and the passes' options and controls.
    pub renderer: Renderer,
    /// Runs the frames.
    pub gpu: Gpu,
    /// The name of the pipeline.
    pub mode: String,
    /// The image that replaces the pipeline's output, as `--show` names it.
    pub shown: Option<String>,
    /// What the scene asks for and does not get.
    pub unsupported: Vec<Unsupported>,
    /// What it gets from the path tracer, and not from the hybrid pipeline.
    pub unsupported_in_hybrid: Vec<Unsupported>,
    /// The faults of the scene's file that were read past.
    pub warnings: Vec<Warning>,
    /// The files that the scene was read from.
    pub files: Vec<PathBuf>,
    /// How long it took to read them.
    pub load_seconds: f64,
    /// The bytes that [`open`](Self::open) read, and the camera and the clip that it chose.
    pub(crate) reads: Reads,
    pub(crate) chosen: ChosenNumbers,
    /// Takes the samples in place of the mode's own progressive pipeline, which it wraps.
    pub(crate) wrapped_progressive: Option<Rc<dyn Progressive>>,
    /// How the world differs from its scene.
    pub(crate) edits: WorldEdits,
    /// How many fixed steps the systems that run in every frame have taken, and what they last drew.
    ticks: u64,
    sketch: Rc<RefCell<SketchPass>>,
    /// What it was opened with, over those of a saved view.
    pub(crate) options: SceneOptions,
    pub(crate) app: App,
}

impl Session {
    /// Opens the device while the scene loads. `default_mode` applies if neither the options nor the app choose one.
    pub fn open(app: &App, options: &SceneOptions, default_mode: &str) -> Result<Self> {
        let options = &options.over_saved()?;
        let mode = app.mode(options, default_mode)?;
        let fallback = &*app.scene;
        let load = || {
            let start = Instant::now();
            let (loaded, reads) = record_reads(|| options.load(fallback, &|_| {}))?;
            anyhow::Ok((loaded?, reads, start.elapsed()))
        };
        let (loaded, gpu) = std::thread::scope(|scope| {
            let loader = scope.spawn(load);
            let gpu = app.open_gpu(options, &options.device.options());
            (loader.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), gpu)
        });
        let ((scene, chosen), reads, load_time) = loaded?;
        Self { load_seconds: load_time.as_secs_f64(), reads, chosen, ..Self::new(app, options, mode, gpu?)? }
            .with_first_scene(options, scene)
    }

    /// The same for a scene that has been read already.
    pub(crate) fn open_loaded(app: &App, options: &SceneOptions, default_mode: &str, scene: Scene) -> Result<Self> {
        let (mode, (scene, chosen)) = (app.mode(options, default_mode)?, options.complete(scene)?);
        let gpu = app.open_gpu(options, &options.device.options())?;
        Self { chosen, ..Self::new(app, options, mode, gpu)? }.with_first_scene(options, scene)
    }

    fn with_first_scene(mut self, options: &SceneOptions, scene: Scene) -> Result<Self> {
        self.open_saved_scene(options, scene)?;
        self.warnings.iter().for_each(|warning| tell(format_args!("warning: {}", one_line(warning))));
        self.renderer.options.check_size(self.gpu.device())?;
        Ok(self)
    }

    /// A session with an empty world.
    pub(crate) fn new(app: &App, options: &SceneOptions, mode: String, gpu: Gpu) -> Result<Self> {
        let mut renderer = Renderer::new(Options::default());
        app.mirrors.iter().for_each(|add_buffer| add_buffer(renderer.scene_mut()));
        let (unsupported, unsupported_in_hybrid, warnings, files, reads) = Default::default();
        let mut session = Self {
            world: World::new(),
            renderer,
            gpu,
            mode,
            shown: options.show.clone(),
            unsupported,
            unsupported_in_hybrid,
            warnings,
            files,
            load_seconds: 0.0,
            reads,
            chosen: ChosenNumbers::default(),
            wrapped_progressive: None,
            edits: WorldEdits::default(),
            ticks: 0,
            sketch: Rc::default(),
            options: options.clone(),
            app: app.clone(),
        };
        session.set_up_passes(options)?;
        options.debug.apply(&mut session.gpu);
        Ok(session)
    }

    /// Replaces the renderer's options, controls and extensions.
    pub(crate) fn set_up_passes(&mut self, options: &SceneOptions) -> Result<()> {
        let mut extensions = self.app.extensions.clone();
        for path in &options.post {
            let path = path.canonicalize().with_context(|| format!("cannot read {}", path.display()))?;
            extensions.add(Point::Hdr, move |frame, source| post(frame, source, &path));
        }
        if !self.app.frame_systems.is_empty() {
            let sketch = self.sketch.clone();
            extensions.add(Point::Display, move |frame, display| sketch.borrow_mut().draw(frame, display));
        }
        let renderer = &mut self.renderer;
        (renderer.extensions, renderer.controls) = (extensions, Controls::default());
        renderer.options = options.render_options(&Film::default());
        options.saved.as_ref().inspect(|view| view.set_controls(&mut renderer.controls));
        set_controls(&mut renderer.controls, options);
        self.options = options.clone();
        Ok(())
    }

    /// Replaces the world and the film. The renderer's other options and its controls stay.
    pub fn open_scene(&mut self, options: &SceneOptions, scene: Scene) {
        let world = self.app.start_world(&scene);
        self.take_scene(options, scene, WorldEdits::new(&world), world);
    }

    /// The same, with the edits and the camera of the options' saved view. If that has a fault, nothing changes.
    pub(crate) fn open_saved_scene(&mut self, options: &SceneOptions, mut scene: Scene) -> Result<()> {
        let Some(view) = &options.saved else {
            self.open_scene(options, scene);
            return Ok(());
        };
        let mut world = self.app.start_world(&scene);
        let mut edits = WorldEdits::new(&world);
        scene.warnings.extend(view.edit(&mut world, &mut edits, &self.app.inspectors)?);
        scene.files.push(view.path.clone());
        self.take_scene(options, scene, edits, world);
        self.edits.restore(&mut self.world, &self.app.inspectors);
        self.warnings.extend(view.aim(&mut self.world, options, &mut self.renderer.options.film));
        self.reads.hashes.insert(view.path.clone(), [view.scene_hash()].into());
        Ok(())
    }

    fn take_scene(&mut self, options: &SceneOptions, scene: Scene, edits: WorldEdits, world: World) {
        self.renderer.options.film = options.film(&scene.film);
        (self.world, self.edits, self.ticks) = (world, edits, 0);
        (self.unsupported, self.warnings, self.files) = (scene.unsupported, scene.warnings, scene.files);
        self.unsupported_in_hybrid = scene.unsupported_in_hybrid;
        self.set_time(options.time.unwrap_or(0.0));
    }

    /// The pipeline that [`mode`](Self::mode) names, with the [`shown`](Self::shown) image as its output.
    pub fn pipeline(&self) -> Rc<Pipeline> {
        let pipeline = self.app.find_pipeline(&self.mode).expect("the mode names a pipeline");
        let shown = self.shown.clone();
        Rc::new(move |frame| {
            let output = pipeline(frame);
            show_instead(frame.graph, shown.as_deref(), output)
        })
    }

    /// That pipeline, if it is progressive.
    pub fn progressive(&self) -> Option<Rc<dyn Progressive>> {
        self.wrapped_progressive.clone().or_else(|| self.app.find_progressive(&self.mode))
    }

    pub(crate) fn is_progressive(&self) -> bool {
        self.progressive().is_some()
    }

    /// Declares one frame. Read back or keep its output, then give the graph to [`Gpu::submit`].
    pub fn declare(&mut self) -> (Graph, Output) {
        let (mut graph, pipeline) = (self.gpu.graph(), self.pipeline());
        let output = self.renderer.declare(&mut graph, &mut self.world, &*pipeline);
        (graph, output)
    }

    /// Runs a frame of any passes, and returns what they do: what they read back, say.
    pub(crate) fn submit<T>(&mut self, passes: impl FnOnce(&mut Frame) -> T) -> Result<T> {
        let mut graph = self.gpu.graph();
        let declared = self.renderer.declare(&mut graph, &mut self.world, passes);
        self.gpu.submit(graph)?;
        Ok(declared)
    }

    /// Runs one frame and discards its image. Returns the frame's number.
    pub fn run_frame(&mut self) -> Result<u64> {
        let (mut graph, output) = self.declare();
        graph.keep(&output.display);
        Ok(self.gpu.submit(graph)?)
    }

    /// Runs a frame of up to `batch` samples and nothing else: no pass that only shows them. Returns the frame's number,
    /// and how many samples it takes.
    pub(crate) fn submit_samples(&mut self, mut graph: Graph, batch: u32) -> Result<(u64, u32)> {
        let pipeline = self.progressive().with_context(|| format!("`{}` is not a progressive pipeline", self.mode))?;
        self.renderer.progress_mut().batch = batch;
        let accumulated = self.renderer.declare(&mut graph, &mut self.world, |frame| accumulate(frame, &*pipeline));
        Ok((self.gpu.submit(graph)?, self.renderer.progress().done() - accumulated.earlier_samples))
    }

    /// Every file that the scene and the shaders so far were read from.
    pub(crate) fn inputs(&self) -> impl Iterator<Item = PathBuf> {
        let named = self.files.iter().chain(self.reads.hashes.keys()).chain(&self.options.post);
        named.cloned().chain(self.gpu.shader_files())
    }

    /// The tracer in use.
    pub fn tracer(&self) -> Tracer {
        self.renderer.options.tracer.resolve(self.gpu.device())
    }
}
