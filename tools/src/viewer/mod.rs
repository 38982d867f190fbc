//! `lucerna view`: the window.
//!
//! Each frame, [`layout`] runs the interface, which changes the [`Viewer`]; then [`draw`] declares the scene's passes
//! and the interface's own in one graph.

mod actions;
mod camera;
mod draw;
mod headless;
mod inspector;
mod layout;
mod live_denoiser;
mod live_sampling;
mod loader;
mod material_editor;
mod navigation;
mod notices;
mod overlays;
mod painter;
mod pass_list;
mod side_panel;
mod viewport;
mod widgets;
mod window;

use std::time::Instant;

use anyhow::Result;
use lucerna_content::Film;
use lucerna_framegraph::DeviceOptions;
use winit::event_loop::EventLoop;

use self::actions::Action;
use self::camera::CameraRig;
use self::live_denoiser::LiveDenoiser;
use self::live_sampling::LiveSampling;
use self::loader::Loader;
use self::notices::Notices;
use self::pass_list::PassTimes;
use self::viewport::{MIDDLE, Viewport};
use crate::app::{HYBRID, PATH};
use crate::{App, SceneOptions, Session};

/// The share of the window's resolution that a software driver starts at.
const SOFTWARE_SCALE: f32 = 0.4;
/// The samples that a software driver is expected to reach. The path guide's training is sized by it.
const SOFTWARE_SAMPLES: u32 = 8;

#[derive(clap::Args)]
#[group(id = "view")]
pub(crate) struct ViewArguments {
    #[command(flatten)]
    scene: SceneOptions,
    /// Start in a split view, with this mode on the right
    #[arg(long, value_name = "NAME")]
    against: Option<String>,
    /// Remove the path tracer's noise with Intel Open Image Denoise
    #[arg(long)]
    denoise: bool,
    /// With no display: how many frames the hybrid pipeline runs to make its image
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    frames: Option<u32>,
}

pub(crate) fn run(app: &App, arguments: ViewArguments) -> Result<()> {
    let Ok(events) = EventLoop::new() else { return headless::run(app, arguments) };
    // A mistyped name should not open a window.
    if let Some(path) = &arguments.scene.scene {
        std::fs::metadata(path).map_err(|error| anyhow::anyhow!("{}: {error}", path.display()))?;
    }
    let size = arguments.scene.size;
    window::run(events, Viewer::new(app, arguments)?, size)
}

/// Everything that the viewer remembers between frames.
struct Viewer {
    session: Session,
    /// The command line's options, with the scene that is open now.
    options: SceneOptions,
    /// The scene's own film, once there is a scene.
    film: Option<Film>,
    loader: Option<Loader>,
    rig: CameraRig,
    viewport: Viewport,
    is_playing: bool,
    clip: Option<usize>,
    shows_panels: bool,
    shows_times: bool,
    shows_help: bool,
    /// The text of the box for a file's name, while that is open.
    path_to_open: Option<String>,
    /// What the user has asked for in this frame. It is done before the next, so that one frame can say that a slow
    /// thing is coming.
    actions: Vec<Action>,
    notices: Notices,
    times: PassTimes,
    /// The names of the last frame's images.
    images: Vec<String>,
    /// Why the scene cannot be drawn, and when that was last tried.
    fault: Option<(String, Instant)>,
    /// Whether `--disable` and `--set` have been checked against a frame.
    has_checked_controls: bool,
    reloads: u64,
    sampling: LiveSampling,
}

impl Viewer {
    fn new(app: &App, ViewArguments { scene: mut options, against, denoise, .. }: ViewArguments) -> Result<Self> {
        let mode = app.mode(&options, HYBRID)?;
        let (split, against) =
            (against.is_some().then_some(MIDDLE), app.known_mode(against.as_deref().unwrap_or(PATH))?);
        let mut gpu = app.open_gpu(&options, &DeviceOptions { present: true, ..options.device.options() })?;
        gpu.set_hot_reload(true);
        let session = Session::new(app, &options, mode, gpu)?;
        let sampling = LiveSampling::new(&session.gpu, options.spp, denoise.then(LiveDenoiser::new).transpose()?);
        let is_software = session.gpu.device().info().is_software;
        options.spp = options.spp.or(is_software.then_some(SOFTWARE_SAMPLES));
        // `--size` is the window's, and the scene's own film still says what has to be in view.
        options.size = None;
        Ok(Self {
            viewport: Viewport::new(if is_software { SOFTWARE_SCALE } else { 1.0 }, split, against),
            sampling,
            loader: Some(Loader::start(app, options.clone())),
            session,
            options,
            film: None,
            rig: CameraRig::default(),
            is_playing: false,
            clip: None,
            shows_panels: true,
            shows_times: true,
            shows_help: false,
            path_to_open: None,
            actions: Vec::new(),
            notices: Notices::default(),
            times: PassTimes::default(),
            images: Vec::new(),
            fault: None,
            has_checked_controls: false,
            reloads: 0,
        })
    }

    /// The modes on screen, from left to right.
    fn modes(&self) -> impl Iterator<Item = &str> {
        [&*self.session.mode].into_iter().chain(self.viewport.split.map(|_| &*self.viewport.against))
    }

    /// Whether a progressive pipeline is on screen, alone or in a split view.
    fn is_tracing(&self) -> bool {
        self.modes().any(|mode| self.session.app.find_progressive(mode).is_some())
    }

    /// Whether time changes anything.
    fn is_animated(&self) -> bool {
        self.session.world.animations().len() > 0 || !self.session.app.systems.is_empty()
    }

    /// Whether the next frame would look like the last, unless the user or a file changes something.
    fn is_idle(&self) -> bool {
        let is_converged = self.sampling.has_converged() && !self.is_playing;
        self.actions.is_empty() && (self.film.is_none() || self.fault.is_some() || is_converged)
    }

    fn title(&self) -> String {
        if self.path_to_open.is_some() {
            return "Open a file - Lucerna".into();
        }
        format!("{} - {} - Lucerna", self.options.scene_name(), Vec::from_iter(self.modes()).join(" | "))
    }
}
