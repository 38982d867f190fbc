//! What a program adds to the stock renderer.

use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use anyhow::{Result, ensure};
use lucerna_content::Scene;
use lucerna_engine::{GpuScene, World};
use lucerna_framegraph::{Device, DeviceOptions, Gpu, GpuType, Image, ShaderSources};
use lucerna_passes::progressive::converge;
use lucerna_passes::{
    Extensions, Frame, HybridStages, Output, PathTracer, Pipeline, Point, Progressive, hybrid_with, traversal_cost,
};

use crate::editing::inspector::Inspector;
use crate::editing::stock;
use crate::usage_error::UsageError;
use crate::{Fields, SceneOptions, Tick};

/// The name of the real-time pipeline.
pub(crate) const HYBRID: &str = "hybrid";
/// The name of the same with its stock stages, in a program that changes some.
const STOCK: &str = "stock";
/// The name of the path tracer.
pub(crate) const PATH: &str = "path";
/// The name of the heat map of what rays cost.
pub(crate) const TRAVERSAL: &str = "traversal";

type Startup = Rc<RefCell<dyn FnMut(&mut World)>>;
type Mirror = Rc<dyn Fn(&mut GpuScene)>;
type System = Rc<RefCell<dyn FnMut(&mut World, f32)>>;
type FrameSystem = Rc<RefCell<dyn FnMut(&mut World, &mut Tick)>>;
type OwnPanel = Rc<RefCell<dyn FnMut(&mut egui::Ui, &mut World)>>;

/// The viewer and the whole command line, around any passes, pipelines and systems that are added.
#[derive(Clone)]
#[must_use = "nothing happens until `run` is called"]
pub struct App {
    /// The stock pipelines, then the program's.
    pub(crate) pipelines: Vec<(String, Rc<Pipeline>)>,
    /// Those of them that are progressive.
    progressive: Vec<Rc<dyn Progressive>>,
    /// The names of those that are the hybrid pipeline, with whatever stages.
    hybrid_modes: Vec<String>,
    /// The stages of the one called `hybrid`.
    stages: HybridStages,
    /// The program's first pipeline.
    pub(crate) default_mode: Option<String>,
    pub(crate) extensions: Extensions,
    pub(crate) startups: Vec<Startup>,
    pub(crate) mirrors: Vec<Mirror>,
    pub(crate) systems: Vec<System>,
    pub(crate) frame_systems: Vec<FrameSystem>,
    pub(crate) panels: Vec<(String, OwnPanel)>,
    /// The stock components', then the program's.
    pub(crate) inspectors: Vec<Inspector>,
    pub(crate) shaders: ShaderSources,
    pub(crate) scene: Arc<dyn Fn() -> Scene + Send + Sync>,
}

impl Default for App {
    fn default() -> Self {
        Self::new()
    }
}

impl App {
    /// The stock `lucerna` program.
    pub fn new() -> Self {
        let empty = Self {
            pipelines: Vec::new(),
            progressive: Vec::new(),
            hybrid_modes: Vec::new(),
            stages: HybridStages::default(),
            default_mode: None,
            extensions: Extensions::default(),
            startups: Vec::new(),
            mirrors: Vec::new(),
            systems: Vec::new(),
            frame_systems: Vec::new(),
            panels: Vec::new(),
            inspectors: stock::inspectors(),
            shaders: ShaderSources::new(),
            scene: Arc::new(lucerna_content::demo),
        };
        let stock = empty.variant(HYBRID, |_| {}).progressive(PathTracer).pipeline(TRAVERSAL, traversal_cost);
        Self { default_mode: None, ..stock }
    }

    /// Looks for shaders in `folder` before the stock ones. Edits to them are reloaded in the viewer.
    pub fn shaders(mut self, folder: impl Into<PathBuf>) -> Self {
        self.shaders = self.shaders.folder(folder);
        self
    }

    /// As [`shaders`](Self::shaders), for any sources, such as text that is embedded in the program.
    pub fn shader_sources(mut self, sources: ShaderSources) -> Self {
        self.shaders = self.shaders.and(sources);
        self
    }

    /// Runs `pass` at a point of the stock pipelines, after those added earlier. Views other than the main one run it
    /// only if they ask to.
    pub fn extend(mut self, point: Point, pass: impl FnMut(&mut Frame, Image) -> Image + 'static) -> Self {
        let pass = RefCell::new(pass);
        self.extensions.add(point, move |frame, image| pass.borrow_mut()(frame, image));
        self
    }

    /// Replaces or wraps stages of the mode `hybrid`. The stock ones stay as the mode `stock`, to compare with.
    ///
    /// # Panics
    /// If a pipeline of the program is called `stock`.
    pub fn stages(mut self, change: impl FnOnce(&mut HybridStages)) -> Self {
        if !self.is_hybrid(STOCK) {
            self = self.variant(STOCK, |_| {});
        }
        change(&mut self.stages);
        let stages = self.stages.clone();
        let (_, pipeline) = self.pipelines.iter_mut().find(|(name, _)| name == HYBRID).expect("every app has it");
        *pipeline = Rc::new(move |frame| hybrid_with(frame, &stages));
        self
    }

    /// Adds a mode that is `hybrid` as it is so far, with these further changes. It does not become the default.
    ///
    /// # Panics
    /// If the name is taken.
    pub fn variant(mut self, name: &str, change: impl FnOnce(&mut HybridStages)) -> Self {
        let mut stages = self.stages.clone();
        change(&mut stages);
        self.hybrid_modes.push(name.into());
        let default_mode = self.default_mode.clone();
        Self { default_mode, ..self.pipeline(name, move |frame| hybrid_with(frame, &stages)) }
    }

    /// Adds a pipeline, which `--mode name` picks. The first one added is the default of every command.
    ///
    /// # Panics
    /// If the name is taken.
    pub fn pipeline(mut self, name: &str, pipeline: impl FnMut(&mut Frame) -> Output + 'static) -> Self {
        assert!(self.pipelines.iter().all(|(known, _)| known != name), "there is a pipeline called `{name}` already");
        let pipeline = RefCell::new(pipeline);
        self.pipelines.push((name.into(), Rc::new(move |frame| pipeline.borrow_mut()(frame))));
        self.default_mode.get_or_insert_with(|| name.into());
        self
    }

    /// As [`pipeline`](Self::pipeline), for an integrator. It converges in the viewer, and `render` gives it `--spp`,
    /// checkpoints, shards and the denoiser.
    pub fn progressive(mut self, pipeline: impl Progressive + 'static) -> Self {
        let (name, pipeline) = (pipeline.name().to_owned(), Rc::new(pipeline));
        self.progressive.push(pipeline.clone());
        self.pipeline(&name, move |frame| converge(frame, &*pipeline))
    }

    /// Replaces the demo as the scene that is shown when the command line names none.
    pub fn scene(mut self, scene: impl Fn() -> Scene + Send + Sync + 'static) -> Self {
        self.scene = Arc::new(scene);
        self
    }

    /// Mirrors a component of your own on the GPU. Shaders declare `StructuredBuffer<T> name;` and index it by instance.
    /// An entity without the component has zeros there, and only changes are packed and uploaded.
    pub fn component<C: hecs::Component, T: GpuType + Send + Sync>(mut self, name: &str, pack: fn(&C) -> T) -> Self {
        let name = name.to_owned();
        self.mirrors.push(Rc::new(move |scene| scene.add_component_buffer(&name, pack)));
        self
    }

    /// Runs once on each scene that is opened, to add entities and components to it.
    pub fn startup(mut self, startup: impl FnMut(&mut World) + 'static) -> Self {
        self.startups.push(Rc::new(RefCell::new(startup)));
        self
    }

    /// Runs whenever the time is set, with that time in seconds: for each frame of the viewer while it plays, and for
    /// each image of a render. The scene's own animation has been applied by then.
    pub fn system(mut self, system: impl FnMut(&mut World, f32) + 'static) -> Self {
        self.systems.push(Rc::new(RefCell::new(system)));
        self
    }

    /// Runs before each frame, after the other systems, with the time step, the keyboard and the mouse, and somewhere
    /// to draw debug lines. With no window, it runs 60 times for each second of the scene's time, with no input.
    pub fn every_frame(mut self, system: impl FnMut(&mut World, &mut Tick) + 'static) -> Self {
        self.frame_systems.push(Rc::new(RefCell::new(system)));
        self
    }

    /// Adds a panel of egui widgets to the viewer.
    pub fn panel(mut self, title: &str, show: impl FnMut(&mut egui::Ui, &mut World) + 'static) -> Self {
        self.panels.push((title.into(), Rc::new(RefCell::new(show))));
        self
    }

    /// Lets the viewer edit a component of your own. `list` names its fields, which is all that their widgets, undo
    /// and saving need.
    ///
    /// # Panics
    /// If the title is taken.
    pub fn inspector<C: hecs::Component + Clone>(
        mut self,
        title: &str,
        list: impl Fn(&mut Fields, &mut C) + 'static,
    ) -> Self {
        let is_taken = title == "entity" || self.inspectors.iter().any(|known| known.title == title);
        assert!(!is_taken, "an inspector cannot be called `{title}`: that title is taken");
        self.inspectors.push(Inspector::new(title, list));
        self
    }

    /// Whether time can change a world that has no animation.
    pub(crate) fn has_systems(&self) -> bool {
        !self.systems.is_empty() || !self.frame_systems.is_empty()
    }

    /// Whether any system runs in every frame, and so in fixed steps.
    pub(crate) fn has_frame_systems(&self) -> bool {
        !self.frame_systems.is_empty()
    }

    /// Whether the program has passes of its own.
    pub(crate) fn has_passes(&self) -> bool {
        !self.extensions.is_empty() || self.default_mode.is_some()
    }

    /// A scene's entities, with what the startup systems add.
    pub(crate) fn start_world(&self, scene: &Scene) -> World {
        let mut world = World::from_scene(scene);
        self.startups.iter().for_each(|startup| startup.borrow_mut()(&mut world));
        world
    }

    pub(crate) fn find_pipeline(&self, mode: &str) -> Option<Rc<Pipeline>> {
        self.pipelines.iter().find(|(name, _)| name == mode).map(|(_, pipeline)| pipeline.clone())
    }

    pub(crate) fn find_progressive(&self, mode: &str) -> Option<Rc<dyn Progressive>> {
        self.progressive.iter().find(|pipeline| pipeline.name() == mode).cloned()
    }

    pub(crate) fn is_hybrid(&self, mode: &str) -> bool {
        self.hybrid_modes.iter().any(|name| name == mode)
    }

    pub(crate) fn mode(&self, options: &SceneOptions, default: &str) -> Result<String> {
        self.known_mode(options.mode.as_deref().or(self.default_mode.as_deref()).unwrap_or(default))
    }

    pub(crate) fn known_mode(&self, mode: &str) -> Result<String> {
        let known = self.pipelines.iter().map(|(name, _)| &**name);
        ensure!(self.find_pipeline(mode).is_some(), UsageError::unknown("mode", mode, known));
        Ok(mode.into())
    }

    pub(crate) fn open_gpu(&self, options: &SceneOptions, device: &DeviceOptions) -> Result<Gpu> {
        let device = Device::new(device)?;
        options.device.tracer.check(&device)?;
        Ok(Gpu::new(&device, self.shaders.clone().and(lucerna_passes::shader_sources()))?)
    }
}
