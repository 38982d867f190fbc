//! A renderer that stays open between images, and takes and gives plain arrays. The Python module is a layer over it.
//!
//! ```no_run
//! use lucerna::App;
//! use lucerna::scripting::{LoadedScene, OpenRenderer};
//!
//! let scene = LoadedScene::read(&App::new(), Some("room.gltf".into()))?;
//! let mut renderer = OpenRenderer::new(&App::new(), &scene, &["--size=640x360".into(), "--spp=64".into()])?;
//! let image = renderer.render(&mut |_, _| true)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod arrays;
mod entities;
mod fields;
mod options;
mod resources;
mod text_passes;

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use lucerna_content::{Film, Scene};
use lucerna_engine::World;

pub use self::arrays::{ArrayColumn, ArrayValues, NumberArray};
pub use self::entities::MeshArrays;
pub use self::fields::FieldValue;
use self::resources::ResourceReadback;
use self::text_passes::TextPasses;
use crate::app::PATH;
pub use crate::console::{describe, print_warnings};
use crate::render::in_memory::MemoryRender;
use crate::statistics::by_name;
pub use crate::usage_error::UsageError;
use crate::{App, SceneOptions, Session};

/// A scene file's contents, from which any number of renderers can start.
#[derive(Clone)]
pub struct LoadedScene {
    path: Option<PathBuf>,
    scene: Scene,
}

impl LoadedScene {
    /// Reads a scene or a saved view. With no path, it is the app's own scene.
    pub fn read(app: &App, path: Option<PathBuf>) -> Result<Self> {
        let file = SceneOptions { scene: path.clone(), ..SceneOptions::default() }.over_saved()?.scene_file();
        Ok(Self { scene: file.map_or_else(|| Ok((app.scene)()), lucerna_content::load)?, path })
    }
}

/// A [`Session`] with the options of `lucerna render`, whose images stay in memory.
pub struct OpenRenderer {
    session: Session,
    /// The options as they were given.
    words: Vec<OsString>,
    /// The scene's own film, which the options are laid over.
    film: Film,
    still: MemoryRender,
    text_passes: TextPasses,
    pass_times: Vec<(String, f64)>,
}

impl OpenRenderer {
    /// Opens a device, and makes a world of the scene. Each of `words` is one option, as in `--spp=64`.
    pub fn new(app: &App, scene: &LoadedScene, words: &[OsString]) -> Result<Self> {
        let text_passes = TextPasses::default();
        let app = &app.clone().shader_sources(text_passes.sources());
        let arguments = options::parse(app, scene.path.clone(), words)?;
        let session = Session::open_loaded(app, &arguments.scene, PATH, scene.scene.clone())?;
        session.check_supported(arguments.scene.allow_unsupported)?;
        let film = Film { crop: session.renderer.options.film.crop, ..scene.scene.film.clone() };
        let still = MemoryRender::new(arguments)?;
        let mut renderer = Self { session, words: words.into(), film, still, text_passes, pass_times: Vec::new() };
        renderer.finish_passes();
        Ok(renderer)
    }

    /// Replaces all the options. Those that shaped the world or chose the device must be as they were.
    pub fn set_options(&mut self, words: &[OsString]) -> Result<()> {
        options::check_unchanged(&self.words, words)?;
        let Session { app, options: old, gpu, .. } = &self.session;
        let arguments = options::parse(app, old.scene.clone(), words)?;
        let (options, mode) = (&arguments.scene, app.mode(&arguments.scene, PATH)?);
        options.device.tracer.check(gpu.device())?;
        options.render_options(&self.film).check_size(gpu.device())?;
        if mode != self.session.mode {
            self.session.check_supported_in(&[&mode], options.allow_unsupported)?;
        }
        let still = MemoryRender::new(arguments)?;
        self.session.set_up_passes(&still.arguments.scene)?;
        (self.session.mode, self.words, self.still) = (mode, words.into(), still);
        self.finish_passes();
        Ok(())
    }

    /// Runs a compute shader on the HDR image, as `--post` does, in place of any of the same name. It reads each of
    /// `inputs` by its name.
    pub fn set_pass(&mut self, name: &str, hlsl: String, inputs: Vec<(String, NumberArray)>) -> Result<()> {
        self.text_passes.set(name, hlsl, inputs)?;
        self.still.check_again();
        Ok(())
    }

    /// Takes such a shader out.
    pub fn remove_pass(&mut self, name: &str) -> Result<()> {
        self.text_passes.remove(name)
    }

    /// Renders the image that `lucerna render` would write to an EXR file, as rows of pixels: red, green and blue, then
    /// alpha and the layers if the options ask for them.
    ///
    /// `goes_on` is told how many samples or frames are done, and how many are due. If it returns false, the render stops,
    /// and gives what it has.
    pub fn render(&mut self, goes_on: &mut dyn FnMut(u32, u32) -> bool) -> Result<NumberArray> {
        let (picture, pass_times) = self.still.render(&mut self.session, goes_on)?;
        self.pass_times = pass_times;
        Ok(NumberArray::of_picture(&picture, &self.still.channels()))
    }

    /// Runs one more frame, `seconds` later, and returns these of its resources.
    ///
    /// A name is one that `--show` takes, or `radiance`, `display`, `linear_depth` or `entity`.
    pub fn step(&mut self, seconds: f32, names: &[String]) -> Result<Vec<NumberArray>> {
        ensure!(seconds.is_finite(), UsageError(format!("the time step, {seconds}, is not a finite number")));
        self.session.step(seconds);
        self.session.renderer.progress_mut().batch = 1;
        let pipeline = self.session.pipeline();
        let readbacks = self.session.submit(|frame| {
            let output = pipeline(frame);
            frame.graph.keep(&output.display);
            names.iter().map(|name| ResourceReadback::new(frame, &output, name)).collect::<Result<Vec<_>>>()
        })??;
        self.session.check_controls()?;
        let gpu = &mut self.session.gpu;
        gpu.wait_idle()?;
        let timings = gpu.take_timings();
        let totals = by_name(timings.last().into_iter().flat_map(|frame| &frame.passes));
        self.pass_times = totals.into_iter().map(|(name, total)| (name.into(), total.gpu_ms)).collect();
        readbacks.into_iter().map(|readback| readback.wait(gpu)).collect()
    }

    /// Makes the next frame a first one, as after a cut.
    pub fn forget_history(&mut self) {
        self.session.gpu.forget_history();
        self.session.renderer.forget_view();
    }

    /// Poses the scene's animation as it is at this time.
    pub fn set_time(&mut self, seconds: f32) -> Result<()> {
        ensure!(seconds.is_finite(), UsageError(format!("the time, {seconds}, is not a finite number")));
        self.session.set_time(seconds);
        Ok(())
    }

    /// Each pass's milliseconds on the GPU: in the last step, or in the last render as `--stats` gives them.
    pub fn pass_times(&self) -> &[(String, f64)] {
        &self.pass_times
    }

    /// The entities.
    pub fn world(&mut self) -> &mut World {
        &mut self.session.world
    }

    /// Adds what the session's passes lose when they are set up afresh.
    fn finish_passes(&mut self) {
        self.session.renderer.options.film = self.still.arguments.scene.film(&self.film);
        self.still.set_up(&mut self.session);
        self.text_passes.add_to(&mut self.session.renderer.extensions);
    }
}
