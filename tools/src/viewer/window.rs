//! The window and its event loop.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use glam::{UVec2, uvec2};
use lucerna_framegraph::Swapchain;
use winit::application::ApplicationHandler;
use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::event::{StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Window, WindowId};

use super::Viewer;
use super::actions::Action;
use super::painter::{Painter, UiShapes};
use super::widgets::apply_theme;

const DEFAULT_SIZE: LogicalSize<u32> = LogicalSize::new(1440, 840);
/// The time between frames while nothing changes: short enough to notice an edited shader.
const IDLE_INTERVAL: Duration = Duration::from_millis(100);
/// The most that an animation advances in one frame, so that it does not leap after a pause for compiling.
const LONGEST_STEP: Duration = Duration::from_millis(250);

/// Runs until the window is closed. `size` is in pixels.
pub(super) fn run(events: EventLoop<()>, viewer: Viewer, size: Option<UVec2>) -> Result<()> {
    let size = size.map_or(DEFAULT_SIZE.into(), |size| PhysicalSize::new(size.x, size.y).into());
    let mut shell = Shell { surface: None, viewer, size, outcome: Ok(()) };
    events.run_app(&mut shell)?;
    shell.outcome
}

struct Shell {
    surface: Option<OpenWindow>,
    viewer: Viewer,
    size: Size,
    outcome: Result<()>,
}

/// A window, and what draws in it.
struct OpenWindow {
    swapchain: Swapchain,
    input: egui_winit::State,
    painter: Painter,
    window: Arc<Window>,
    title: String,
    last_frame: Instant,
}

impl Shell {
    fn end_on_error(&mut self, events: &ActiveEventLoop, result: Result<()>) {
        if result.is_err() && self.outcome.is_ok() {
            self.outcome = result;
            events.exit();
        }
    }
}

impl ApplicationHandler for Shell {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.surface.is_none() {
            let opened = OpenWindow::open(events, &self.viewer, self.size).map(|surface| self.surface = Some(surface));
            self.end_on_error(events, opened);
        }
    }

    fn new_events(&mut self, _: &ActiveEventLoop, cause: StartCause) {
        if let (StartCause::ResumeTimeReached { .. }, Some(surface)) = (cause, &self.surface) {
            surface.window.request_redraw();
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(surface) = self.surface.as_mut().filter(|_| !events.exiting()) else { return };
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => events.exit(),
            WindowEvent::DroppedFile(path) => {
                surface.input.egui_input_mut().hovered_files.clear();
                self.viewer.actions.push(Action::Open(path));
            }
            WindowEvent::RedrawRequested => {
                let drawn = surface.redraw(&mut self.viewer);
                events.set_control_flow(ControlFlow::wait_duration(IDLE_INTERVAL));
                if self.viewer.actions.contains(&Action::Quit) {
                    events.exit();
                }
                self.end_on_error(events, drawn);
            }
            event => {
                if surface.input.on_window_event(&surface.window, &event).repaint {
                    surface.window.request_redraw();
                }
            }
        }
    }

    /// The swapchain has to go while the connection to the display is still open.
    fn exiting(&mut self, events: &ActiveEventLoop) {
        let finished = self.viewer.session.gpu.wait_idle();
        self.surface = None;
        self.end_on_error(events, finished.map_err(Into::into));
    }
}

impl OpenWindow {
    fn open(events: &ActiveEventLoop, viewer: &Viewer, size: Size) -> Result<Self> {
        let title = viewer.title();
        let window =
            Arc::new(events.create_window(Window::default_attributes().with_title(&title).with_inner_size(size))?);
        let device = viewer.session.gpu.device();
        let context = egui::Context::default();
        apply_theme(&context);
        let (scale, largest) = (window.scale_factor() as f32, device.info().limits.image_size.min(4096) as usize);
        let input = egui_winit::State::new(context, egui::ViewportId::ROOT, &window, Some(scale), None, Some(largest));
        window.request_redraw();
        let swapchain = Swapchain::new(device, window.clone(), true)?;
        Ok(Self { swapchain, input, painter: Painter::default(), window, title, last_frame: Instant::now() })
    }

    fn redraw(&mut self, viewer: &mut Viewer) -> Result<()> {
        let size = uvec2(self.window.inner_size().width, self.window.inner_size().height);
        if size.min_element() == 0 || self.window.is_minimized() == Some(true) {
            return Ok(());
        }
        viewer.perform_actions();
        let step = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed().min(LONGEST_STEP);
        if viewer.is_playing {
            viewer.session.set_time(viewer.session.world.time() + step.as_secs_f32());
        }

        let context = self.input.egui_ctx().clone();
        let output = context.run_ui(self.input.take_egui_input(&self.window), |ui| viewer.show(ui));
        self.input.handle_platform_output(&self.window, output.platform_output);
        self.painter.update_atlas(output.textures_delta);
        let shapes =
            UiShapes::new(&context.tessellate(output.shapes, output.pixels_per_point), size, output.pixels_per_point);
        self.window.pre_present_notify();
        viewer.draw(&mut self.painter, &shapes, &self.swapchain)?;

        if std::mem::replace(&mut self.title, viewer.title()) != self.title {
            self.window.set_title(&self.title);
        }
        if !viewer.is_idle() || context.requested_repaint_last_pass() {
            self.window.request_redraw();
        }
        Ok(())
    }
}
