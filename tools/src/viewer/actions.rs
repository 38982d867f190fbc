//! What the keys and buttons do.

use std::path::PathBuf;

use anyhow::Result;
use egui::{Event, Key, KeyboardShortcut, Modifiers};
use lucerna_passes::display::Exposure;

use super::Viewer;
use super::camera::CameraRig;
use super::live_denoiser::LiveDenoiser;
use super::loader::Loader;
use super::viewport::MIDDLE;
use crate::app::{HYBRID, PATH};
use crate::console::describe;
use crate::files::{ImageFormat, OutputFile, Roster};
use crate::nan::name_pass;
use crate::transfer::Print;
use crate::{SceneOptions, Session};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Action {
    NextPipeline,
    UsePipeline(String),
    ToggleSplit,
    /// Puts a mode on the right of the split view.
    CompareWith(String),
    ToggleDenoiser,
    TogglePlay,
    TogglePanels,
    ToggleTimes,
    ToggleHelp,
    NextCamera,
    ResetCamera,
    FrameSelection,
    AskForFile,
    Open(PathBuf),
    Reload,
    /// Puts the scene that has been loaded on screen.
    Arrive,
    Screenshot,
    SaveRadiance,
    Capture,
    Dismiss,
    Quit,
}

const fn plain(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::NONE, key)
}

/// The keys, for both the help and the input.
pub(super) const SHORTCUTS: [(KeyboardShortcut, Action, &str); 17] = [
    (plain(Key::M), Action::NextPipeline, "Switch between hybrid and path"),
    (plain(Key::V), Action::ToggleSplit, "Split view: two pipelines side by side"),
    (plain(Key::N), Action::ToggleDenoiser, "Denoise the path tracer"),
    (plain(Key::Space), Action::TogglePlay, "Play or pause"),
    (plain(Key::F), Action::FrameSelection, "Frame the selection, or the scene"),
    (plain(Key::R), Action::ResetCamera, "Put the camera back"),
    (plain(Key::K), Action::NextCamera, "The scene's next camera"),
    (KeyboardShortcut::new(Modifiers::SHIFT, Key::P), Action::SaveRadiance, "Save the radiance as an EXR"),
    (plain(Key::P), Action::Screenshot, "Save the image as a PNG"),
    (plain(Key::C), Action::Capture, "Capture a frame for RenderDoc"),
    (
        KeyboardShortcut::new(Modifiers::COMMAND, Key::O),
        Action::AskForFile,
        "Open a file. Dropping one works too, but not on Wayland",
    ),
    (plain(Key::F5), Action::Reload, "Load the scene again"),
    (plain(Key::T), Action::ToggleTimes, "Hide or show the passes' times"),
    (plain(Key::U), Action::TogglePanels, "Hide or show the panels"),
    (plain(Key::H), Action::ToggleHelp, "Hide or show this help"),
    (plain(Key::Escape), Action::Dismiss, "Close messages, and select nothing"),
    (KeyboardShortcut::new(Modifiers::COMMAND, Key::Q), Action::Quit, "Quit"),
];

impl Action {
    /// Whether the window may stand still for a while, as shaders compile.
    pub fn is_slow(&self) -> bool {
        matches!(
            self,
            Self::NextPipeline
                | Self::UsePipeline(_)
                | Self::ToggleSplit
                | Self::CompareWith(_)
                | Self::Arrive
                | Self::Capture
        )
    }
}

impl Viewer {
    pub(super) fn read_keys(&mut self, context: &egui::Context) {
        if context.text_edit_focused() || self.path_to_open.is_some() {
            return;
        }
        let action = |event: &Event| {
            let Event::Key { key, modifiers, pressed: true, repeat: false, .. } = event else { return None };
            let is_match =
                |keys: &KeyboardShortcut| keys.logical_key == *key && modifiers.matches_exact(keys.modifiers);
            SHORTCUTS.into_iter().find(|(keys, ..)| is_match(keys)).map(|(_, action, _)| action)
        };
        context.input(|input| self.actions.extend(input.events.iter().filter_map(action)));
    }

    /// Does what the last frame asked for. No failure here ends the viewer.
    pub(super) fn perform_actions(&mut self) {
        for action in std::mem::take(&mut self.actions) {
            if let Err(error) = self.perform(action) {
                self.notices.error(describe(&error));
            }
        }
        if self.loader.as_ref().is_some_and(Loader::is_finished) {
            self.actions.push(Action::Arrive);
        }
    }

    fn perform(&mut self, action: Action) -> Result<()> {
        let world = &mut self.session.world;
        match action {
            Action::NextPipeline => {
                let names = || self.session.app.pipelines.iter().map(|(name, _)| name);
                let next = names().cycle().skip_while(|&name| *name != self.session.mode).nth(1);
                self.use_pipeline(next.cloned().unwrap_or(HYBRID.into()), None);
            }
            Action::UsePipeline(name) => self.use_pipeline(name, None),
            Action::ToggleSplit => {
                let (mode, against) = (&self.session.mode, &self.viewport.against);
                let another = if mode == HYBRID { PATH } else { HYBRID };
                let first = if mode == against { another } else { mode };
                self.use_pipeline(first.into(), self.viewport.split.xor(Some(MIDDLE)));
                if self.viewport.split.is_some()
                    && matches!(self.session.renderer.options.exposure, Exposure::Auto { .. })
                {
                    self.notices.note("Each side is metered alone. To compare brightness, fix the exposure.".into());
                }
            }
            Action::CompareWith(name) => (self.viewport.against, self.fault) = (name, None),
            Action::ToggleDenoiser if self.sampling.denoiser.is_some() => self.sampling.denoiser = None,
            Action::ToggleDenoiser => self.sampling.denoiser = Some(LiveDenoiser::new()?),
            Action::TogglePlay => self.is_playing = !self.is_playing && self.is_animated(),
            Action::TogglePanels => self.shows_panels ^= true,
            Action::ToggleTimes => self.shows_times ^= true,
            Action::ToggleHelp => self.shows_help ^= true,
            Action::NextCamera => self.rig.next_camera(world),
            Action::ResetCamera => self.rig.reset(world),
            Action::FrameSelection => {
                let bounds =
                    self.viewport.selection.as_ref().map_or_else(|| world.bounds(), |chosen| chosen.bounds(world));
                self.rig.frame(world, bounds);
            }
            Action::AskForFile => self.path_to_open = Some(String::new()),
            Action::Open(path) => self.open(path),
            Action::Reload => self.loader = Some(Loader::start(&self.session.app, self.options.clone())),
            Action::Arrive => self.arrive()?,
            Action::Screenshot => self.save_image("png")?,
            Action::SaveRadiance => self.save_image("exr")?,
            Action::Capture => self.capture()?,
            Action::Dismiss => {
                (self.viewport.selection, self.shows_help) = (None, false);
                self.notices.clear();
            }
            Action::Quit => {}
        }
        Ok(())
    }

    fn use_pipeline(&mut self, name: String, split: Option<f32>) {
        (self.session.mode, self.viewport.split, self.fault) = (name, split, None);
    }

    /// An HDR image becomes the environment of the scene that is open. Anything else is a scene.
    fn open(&mut self, path: PathBuf) {
        let is_environment = ["hdr", "exr", "pfm"]
            .iter()
            .any(|&kind| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(kind)));
        let mut options: SceneOptions = self.options.clone();
        if is_environment {
            options.env = Some(path);
        } else {
            (options.scene, options.camera) = (Some(path), None);
        }
        self.loader = Some(Loader::start(&self.session.app, options));
    }

    fn arrive(&mut self) -> Result<()> {
        let Some(loader) = self.loader.take_if(|loader| loader.is_finished()) else { return Ok(()) };
        let (options, scene) = loader.finish()?;
        let same_view = self.film.is_some() && options.scene == self.options.scene;
        let place = same_view.then(|| self.rig.place(&self.session.world)).flatten();
        self.film = Some(options.film(&scene.film));
        self.session.open_scene(&options, scene);
        self.rig = CameraRig::new(&self.session.world);
        place.inspect(|&place| self.rig.go_to(&mut self.session.world, place));
        (self.viewport.selection, self.clip, self.fault) = (None, None, None);
        self.is_playing = self.is_animated() && options.time.is_none() && !self.is_tracing();
        self.options = options;
        self.notices.clear();
        self.notices.note(format!("Opened {}. Press H for help.", self.options.scene_name()));
        Ok(())
    }

    /// A name in the working folder that nothing has yet.
    fn new_file(&self, extension: &str) -> Result<OutputFile> {
        OutputFile::unused(&self.options.file_name(&self.session.mode, extension))
    }

    fn save_image(&mut self, extension: &str) -> Result<()> {
        anyhow::ensure!(self.film.is_some(), "there is no image to save");
        let file = self.new_file(extension)?;
        let format = ImageFormat::of(file.path())?;
        let mut graph = self.session.gpu.graph();
        let output = self.declare_scene(&mut graph).swap_remove(0);
        let print = Print::new(&mut graph, &output, format);
        self.session.gpu.submit(graph)?;
        let (picture, bad) = print.wait(&mut self.session.gpu)?;
        file.write_or_rescue(&picture.encode(format)?)?;
        self.notices.note(format!("Saved {}", file.path().display()));
        if let Some(bad) = bad {
            let pipeline = self.session.pipeline();
            let Session { gpu, renderer, world, .. } = &mut self.session;
            let found = gpu.find_source_of_nan(|graph| renderer.declare(graph, world, &*pipeline).radiance);
            self.notices.note(bad.describe(file.path(), &name_pass(found)));
        }
        Ok(())
    }

    fn capture(&mut self) -> Result<()> {
        anyhow::ensure!(self.film.is_some(), "there is no frame to capture");
        let file = self.new_file("rdc")?;
        self.notices.note(crate::inspect::capture::capture(
            &mut self.session,
            &self.options,
            &file,
            &mut Roster::default(),
        )?);
        Ok(())
    }
}
