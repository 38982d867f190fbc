//! `lucerna view`: the window.
//!
//! For each frame of the window, [`layout`] runs the interface, which changes the [`Viewer`]. Then [`scene_frame`] starts
//! the scene's next frame if the last has finished, and [`screen`] draws the interface around the newest image.

mod actions;
mod camera;
mod commands;
mod dialogs;
mod document;
mod gizmo;
mod headless;
mod layout;
mod live_denoiser;
mod live_sampling;
mod loader;
mod navigation;
mod notices;
mod opening;
mod outliner;
mod overlays;
mod pass_list;
mod pass_times;
mod printed;
mod resources;
mod scale;
mod scene_frame;
mod screen;
mod screenshot;
mod selection;
mod side_panel;
mod twin_capture;
mod viewport;
mod window;

use std::time::Instant;

use anyhow::Result;
use lucerna_content::Film;
use lucerna_framegraph::DeviceOptions;

use self::actions::Action;
use self::camera::CameraRig;
use self::dialogs::Dialog;
use self::document::Document;
use self::gizmo::Gizmo;
use self::live_denoiser::LiveDenoiser;
use self::live_sampling::LiveSampling;
use self::loader::Loader;
use self::notices::Notices;
use self::outliner::Outliner;
use self::pass_times::PassTimes;
use self::printed::Printed;
use self::resources::Resources;
use self::scale::ScaleControl;
use self::scene_frame::SceneFrame;
use self::screen::Screen;
use self::side_panel::SideTab;
use self::twin_capture::TwinCapture;
use self::viewport::{MIDDLE, Viewport};
use crate::app::{HYBRID, PATH};
use crate::console::tell;
use crate::editing::history::UndoHistory;
use crate::files::ImageFormat;
use crate::{App, Input, RenderScale, SceneOptions, Session};

const NO_WAYLAND: &str = "This Vulkan driver cannot draw on Wayland and there is no XWayland, so the images go to files. \
                          For a window, install your distribution's Mesa 24.1 or newer.";

#[derive(Clone, clap::Args)]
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
    /// Run under RenderDoc, so that C captures the very frame on screen, with its history
    #[arg(long)]
    renderdoc: bool,
    /// With no display: how many frames the hybrid pipeline runs to make its image
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    frames: Option<u32>,
}

pub(crate) fn run(app: &App, arguments: ViewArguments) -> Result<()> {
    // A mistyped name should not open a window.
    if let Some(path) = &arguments.scene.scene {
        std::fs::metadata(path).map_err(|error| anyhow::anyhow!("{}: {error}", path.display()))?;
    }
    // On Wayland the device comes first, since its driver may know only X11, as the one from `lucerna setup` does.
    let is_on_wayland = std::env::var_os("WAYLAND_DISPLAY").is_some_and(|name| !name.is_empty());
    let viewer = is_on_wayland.then(|| Viewer::new(app, arguments.clone())).transpose()?;
    let avoids_wayland = viewer.as_ref().is_some_and(|viewer| !viewer.screen.gpu.device().knows_wayland());
    let Some(events) = window::connect(avoids_wayland) else {
        drop(viewer);
        tell(if avoids_wayland { NO_WAYLAND } else { "There is no display, so the images go to files." });
        return headless::run(app, arguments);
    };
    let size = arguments.scene.size;
    window::run(events, viewer.map_or_else(|| Viewer::new(app, arguments), Ok)?, size)
}

/// Everything that the viewer remembers between frames.
struct Viewer {
    /// The scene's frame that is under way, and when the last one was started.
    frame: Option<SceneFrame>,
    frame_started: Instant,
    screen: Screen,
    session: Session,
    sampling: LiveSampling,
    /// The options that each scene is opened with.
    command_line: SceneOptions,
    /// The scene's own film, once there is a scene.
    film: Option<Film>,
    loader: Option<Loader>,
    document: Document,
    history: UndoHistory,
    rig: CameraRig,
    input: Input,
    is_playing: bool,
    clip: Option<usize>,
    /// The names of the scene's material variants.
    variants: Vec<String>,

    viewport: Viewport,
    scale: ScaleControl,
    gizmo: Gizmo,
    outliner: Outliner,
    resources: Resources,
    times: PassTimes,
    printed: Printed,
    notices: Notices,
    tab: SideTab,
    dialog: Option<Dialog>,
    shows_panels: bool,
    shows_times: bool,
    shows_help: bool,

    /// What the user has asked for in this frame. It is done before the next, so that one frame can say that a slow
    /// thing is coming.
    actions: Vec<Action>,
    /// What is to be saved of the scene's next frame.
    wanted_screenshots: Vec<ImageFormat>,
    wants_capture: bool,
    is_under_renderdoc: bool,
    /// A capture that is being taken without `--renderdoc`. The scene stands still meanwhile.
    twin_capture: Option<TwinCapture>,
    /// Why the scene cannot be drawn.
    fault: Option<String>,
    /// Whether `--disable` and `--set` have been checked against a frame.
    has_checked_controls: bool,
    reloads: u64,
    /// For how many frames in a row the device has had more in use than its budget.
    frames_over_budget: u32,
    has_quit: bool,
}

impl Viewer {
    fn new(app: &App, ViewArguments { scene, against, denoise, renderdoc, .. }: ViewArguments) -> Result<Self> {
        // `--size` is the window's, and the scene's own film still says what has to be in view.
        let command_line = SceneOptions { size: None, ..scene };
        let options = command_line.over_saved()?;
        let mode = app.mode(&options, HYBRID)?;
        let (split, against) =
            (against.is_some().then_some(MIDDLE), app.known_mode(against.as_deref().unwrap_or(PATH))?);
        let device_options = DeviceOptions { present: true, capture: renderdoc, ..options.device.options() };
        let mut gpu = app.open_gpu(&options, &device_options)?;
        gpu.set_hot_reload(true);
        let mut session = Session::new(app, &options, mode, gpu)?;
        // Lines go to a panel, since every frame would fill the terminal with them.
        session.gpu.set_print_listener(None);
        let is_software = session.gpu.device().info().is_software;
        Ok(Self {
            frame: None,
            frame_started: Instant::now(),
            resources: Resources::new(options.show.as_deref().map(str::parse).transpose().map_err(anyhow::Error::msg)?),
            scale: ScaleControl::new(options.render_scale.unwrap_or(RenderScale::Auto), is_software),
            loader: Some(Loader::start(app, options, false)),
            screen: Screen::new(session.gpu.device(), &device_options)?,
            sampling: LiveSampling::new(&session.gpu, denoise.then(LiveDenoiser::new).transpose()?),
            session,
            command_line,
            film: None,
            document: Document::default(),
            history: UndoHistory::default(),
            rig: CameraRig::default(),
            input: Input::default(),
            is_playing: false,
            clip: None,
            variants: Vec::new(),
            viewport: Viewport::new(split, against),
            gizmo: Gizmo::default(),
            outliner: Outliner::default(),
            times: PassTimes::default(),
            printed: Printed::default(),
            notices: Notices::default(),
            tab: SideTab::Render,
            dialog: None,
            shows_panels: true,
            shows_times: true,
            shows_help: false,
            actions: Vec::new(),
            wanted_screenshots: Vec::new(),
            wants_capture: false,
            is_under_renderdoc: renderdoc,
            twin_capture: None,
            fault: None,
            has_checked_controls: false,
            reloads: 0,
            frames_over_budget: 0,
            has_quit: false,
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

    /// Whether the image is brought back to the window's size by temporal upscaling, and not just stretched. Users' passes
    /// and `printf` take a pixel to be the same in all images, which then does not hold.
    fn upscales(&self) -> bool {
        let Session { app, options, gpu, .. } = &self.session;
        let is_plain = app.extensions.is_empty() && options.post.is_empty() && gpu.print_pixel().is_none();
        is_plain && self.modes().all(|mode| app.is_hybrid(mode))
    }

    /// Whether time may change anything. Shaders can read it too.
    fn is_animated(&self) -> bool {
        let Session { world, app, options, .. } = &self.session;
        world.animations().len() > 0 || app.has_systems() || app.has_passes() || !options.post.is_empty()
    }

    /// Whether the next frame would look like the last, unless the user or a file changes something.
    fn is_idle(&self) -> bool {
        let is_converged = self.sampling.has_converged() && !self.is_playing;
        let is_asked = !self.actions.is_empty() || !self.wanted_screenshots.is_empty() || self.wants_capture;
        !is_asked && (self.film.is_none() || self.fault.is_some() || is_converged)
    }

    /// Whether work is under way that the window does not wait for.
    fn is_waiting(&self) -> bool {
        self.frame.is_some() || self.twin_capture.is_some()
    }

    fn title(&self) -> String {
        if let Some(dialog) = &self.dialog {
            return format!("{} - Lucerna", dialog.title());
        }
        let (name, mark) = (self.session.options.scene_name(), if self.has_unsaved_edits() { "*" } else { "" });
        format!("{name}{mark} - {} - Lucerna", Vec::from_iter(self.modes()).join(" | "))
    }
}
