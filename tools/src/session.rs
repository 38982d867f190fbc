//! From a command's options to a device, a world and a renderer, and from those to frames.

use std::path::PathBuf;
use std::rc::Rc;
use std::time::Instant;

use anyhow::{Context, Result, bail};
use lucerna_content::{Film, Reads, Scene, Unsupported, Warning, record_reads};
use lucerna_engine::World;
use lucerna_engine::tracing::Tracer;
use lucerna_framegraph::{Gpu, Graph};
use lucerna_passes::post::post;
use lucerna_passes::progressive::accumulate;
use lucerna_passes::{Frame, Output, Pipeline, Point, Progressive, Renderer};

use crate::console::{one_line, tell};
use crate::controls::{check_controls, set_controls};
use crate::options::ChosenNumbers;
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
    /// Whether `--time` holds the scene at one moment.
    pub(crate) is_time_pinned: bool,
    /// Takes the samples in place of the mode's own progressive pipeline, which it wraps.
    pub(crate) wrapped_progressive: Option<Rc<dyn Progressive>>,
    /// The `--post` shaders, even those that are switched off.
    post_files: Vec<PathBuf>,
    pub(crate) app: App,
}

impl Session {
    /// Opens the device while the scene loads. `default_mode` applies if neither the options nor the app choose one.
    pub fn open(app: &App, options: &SceneOptions, default_mode: &str) -> Result<Self> {
        let mode = app.mode(options, default_mode)?;
        let fallback = &*app.scene;
        let load = || {
            let start = Instant::now();
            let (loaded, reads) = record_reads(|| options.load_numbered(fallback, &|_| {}))?;
            anyhow::Ok((loaded?, reads, start.elapsed()))
        };
        let (loaded, gpu) = std::thread::scope(|scope| {
            let loader = scope.spawn(load);
            let gpu = app.open_gpu(options, &options.device.options());
            (loader.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), gpu)
        });
        let ((scene, chosen), reads, load_time) = loaded?;
        scene.warnings.iter().for_each(|warning| tell(format_args!("warning: {}", one_line(warning))));
        let mut session =
            Self { load_seconds: load_time.as_secs_f64(), reads, chosen, ..Self::new(app, options, mode, gpu?)? };
        session.open_scene(options, scene);
        session.renderer.options.check_size(session.gpu.device())?;
        Ok(session)
    }

    /// A session with an empty world.
    pub(crate) fn new(app: &App, options: &SceneOptions, mode: String, mut gpu: Gpu) -> Result<Self> {
        let mut renderer = Renderer::new(options.render_options(&Film::default()));
        renderer.extensions = app.extensions.clone();
        app.mirrors.iter().for_each(|add_buffer| add_buffer(renderer.scene_mut()));
        for path in &options.post {
            let path = path.canonicalize().with_context(|| format!("cannot read {}", path.display()))?;
            renderer.extensions.add(Point::Hdr, move |frame, source| post(frame, source, &path));
        }
        set_controls(&mut renderer.controls, options);
        options.debug.apply(&mut gpu, &mut renderer)?;
        let (world, shown, app) = (World::new(), options.show.clone(), app.clone());
        let (unsupported, unsupported_in_hybrid, warnings, files, reads) = Default::default();
        Ok(Self {
            world,
            renderer,
            gpu,
            mode,
            shown,
            unsupported,
            unsupported_in_hybrid,
            warnings,
            files,
            load_seconds: 0.0,
            reads,
            chosen: ChosenNumbers::default(),
            is_time_pinned: options.time.is_some(),
            wrapped_progressive: None,
            post_files: options.post.clone(),
            app,
        })
    }

    /// Replaces the world and the film. The renderer's other options and its controls stay.
    pub fn open_scene(&mut self, options: &SceneOptions, scene: Scene) {
        self.renderer.options.film = options.film(&scene.film);
        self.world = World::from_scene(&scene);
        (self.unsupported, self.warnings, self.files) = (scene.unsupported, scene.warnings, scene.files);
        self.unsupported_in_hybrid = scene.unsupported_in_hybrid;
        self.app.startups.iter().for_each(|startup| startup.borrow_mut()(&mut self.world));
        self.set_time(options.time.unwrap_or(0.0));
    }

    /// Poses the scene's animation, and runs the app's systems.
    pub fn set_time(&mut self, seconds: f32) {
        self.world.set_time(seconds);
        self.app.systems.iter().for_each(|system| system.borrow_mut()(&mut self.world, seconds));
    }

    /// Brings the world to the next frame, which is `seconds` later. With 0, as while it is paused, the pose stays.
    pub fn step(&mut self, seconds: f32) {
        if seconds != 0.0 {
            self.set_time(self.world.time() + seconds);
        }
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
        let named = self.files.iter().chain(self.reads.hashes.keys()).chain(&self.post_files);
        named.cloned().chain(self.gpu.shader_files())
    }

    /// The tracer in use.
    pub fn tracer(&self) -> Tracer {
        self.renderer.options.tracer.resolve(self.gpu.device())
    }

    /// The features that are not supported in the present [`mode`](Self::mode).
    pub fn unsupported_in_mode(&self) -> Vec<Unsupported> {
        self.unsupported_in([&*self.mode])
    }

    /// The features that any of these modes does not support.
    pub(crate) fn unsupported_in<'a>(&self, modes: impl IntoIterator<Item = &'a str>) -> Vec<Unsupported> {
        let mut features = self.unsupported.clone();
        if modes.into_iter().any(|mode| self.app.is_hybrid(mode)) {
            features.extend(self.unsupported_in_hybrid.iter().map(|gap| Unsupported {
                feature: format!("{}, which needs --mode path", gap.feature),
                ..gap.clone()
            }));
        }
        features
    }

    /// Lists the features that are not supported: as an error, or if `allowed` as a warning.
    pub fn check_supported(&self, allowed: bool) -> Result<()> {
        self.check_supported_in(&[&self.mode], allowed)
    }

    /// The same for a command that runs several modes.
    pub(crate) fn check_supported_in(&self, modes: &[&str], allowed: bool) -> Result<()> {
        let line = |Unsupported { location, feature }: &_| format!("\n  {}: {}", one_line(location), one_line(feature));
        let list: String = self.unsupported_in(modes.iter().copied()).iter().map(line).collect();
        if !allowed && !list.is_empty() {
            bail!(
                "the scene uses features that are not supported:{list}\n--allow-unsupported renders it with stand-ins"
            );
        } else if !list.is_empty() {
            tell(format_args!("warning: stand-ins replace these features:{list}"));
        }
        Ok(())
    }

    /// Fails if the last frame did not come to a `--post` shader.
    pub(crate) fn check_posts(&self) -> Result<()> {
        let is_offered = |stem: &str| {
            self.renderer.controls.switches().iter().any(|(name, _)| name.rsplit('/').next() == Some(stem))
        };
        for path in &self.post_files {
            if !is_offered(&path.canonicalize()?.file_stem().unwrap_or_default().to_string_lossy()) {
                let (path, mode) = (path.display(), &self.mode);
                bail!("{path} would not run: the pipeline `{mode}` does not come to `Point::Hdr` in its main view");
            }
        }
        Ok(())
    }

    /// Fails if `--disable` or `--set` names something that no pass of the last frame has.
    pub fn check_controls(&self) -> Result<()> {
        check_controls(&self.renderer.controls)
    }
}
