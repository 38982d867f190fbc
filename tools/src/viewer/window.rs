//! The window and its event loop.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use glam::{UVec2, uvec2};
use lucerna_framegraph::Swapchain;
use winit::application::ApplicationHandler;
use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Window, WindowId};

use super::Viewer;
use super::actions::Action;
use crate::console::{describe, tell};
use crate::ui::widgets::apply_theme;

const DEFAULT_SIZE: LogicalSize<u32> = LogicalSize::new(1440, 840);
/// The time between frames while nothing changes: short enough to notice an edited shader.
const IDLE_INTERVAL: Duration = Duration::from_millis(100);
/// While a frame of the scene is under way: how often that is looked at, and how often its progress is drawn.
const POLL_INTERVAL: Duration = Duration::from_millis(4);
const PROGRESS_INTERVAL: Duration = Duration::from_millis(250);

/// The connection to the display, if there is one.
pub(super) fn connect(avoids_wayland: bool) -> Option<EventLoop<()>> {
    let mut builder = EventLoop::builder();
    if avoids_wayland {
        #[cfg(target_os = "linux")]
        winit::platform::x11::EventLoopBuilderExtX11::with_x11(&mut builder);
    }
    builder.build().ok()
}

/// Runs until the window is closed. `size` is in pixels.
pub(super) fn run(events: EventLoop<()>, viewer: Viewer, size: Option<UVec2>) -> Result<()> {
    let size = size.map(|size| PhysicalSize::new(size.x, size.y).into());
    let mut shell = Shell { surface: None, viewer, size, outcome: Ok(()) };
    let outcome = events.run_app(&mut shell).map_err(Into::into).and(shell.outcome);
    // The window can also end with no question: when the device is lost, say.
    if !shell.viewer.has_quit && shell.viewer.has_unsaved_edits() {
        tell(shell.viewer.save().unwrap_or_else(|error| format!("error: {}", describe(&error))));
    }
    outcome
}

struct Shell {
    surface: Option<OpenWindow>,
    viewer: Viewer,
    size: Option<Size>,
    outcome: Result<()>,
}

/// A window, and what draws in it.
struct OpenWindow {
    swapchain: Swapchain,
    input: egui_winit::State,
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

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let Some(surface) = self.surface.as_ref().filter(|_| !events.exiting()) else { return };
        let advanced = self.viewer.advance_frame().map(|has_finished| has_finished | self.viewer.advance_capture());
        let is_waiting = self.viewer.is_waiting();
        let interval = if is_waiting { PROGRESS_INTERVAL } else { IDLE_INTERVAL };
        if matches!(advanced, Ok(true)) || surface.last_frame.elapsed() >= interval {
            surface.window.request_redraw();
        }
        events.set_control_flow(ControlFlow::wait_duration(if is_waiting { POLL_INTERVAL } else { IDLE_INTERVAL }));
        self.end_on_error(events, advanced.map(drop));
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(surface) = self.surface.as_mut().filter(|_| !events.exiting()) else { return };
        match event {
            WindowEvent::Destroyed => events.exit(),
            WindowEvent::CloseRequested => {
                // A window that is hidden may get no frame in which to do this.
                self.viewer.actions.push(Action::Quit);
                self.viewer.perform_actions();
                if self.viewer.has_quit {
                    return events.exit();
                }
                surface.window.set_minimized(false);
                surface.window.request_redraw();
            }
            WindowEvent::DroppedFile(path) => {
                surface.input.egui_input_mut().hovered_files.clear();
                self.viewer.actions.push(Action::Open(path));
            }
            WindowEvent::RedrawRequested => {
                let drawn = surface.redraw(&mut self.viewer);
                if self.viewer.has_quit {
                    events.exit();
                }
                self.end_on_error(events, drawn);
            }
            mut event => {
                // Wayland gives a window its density only once it is there, and would then multiply its size by that.
                if let WindowEvent::ScaleFactorChanged { inner_size_writer, .. } = &mut event
                    && let Some(Size::Physical(size)) = self.size.take()
                {
                    inner_size_writer.request_inner_size(size).ok();
                }
                if surface.input.on_window_event(&surface.window, &event).repaint {
                    surface.window.request_redraw();
                }
            }
        }
    }

    /// The swapchain has to go while the connection to the display is still open.
    fn exiting(&mut self, events: &ActiveEventLoop) {
        let finished = self.viewer.screen.gpu.wait_idle();
        self.surface = None;
        self.end_on_error(events, finished.map_err(Into::into));
    }
}

impl OpenWindow {
    fn open(events: &ActiveEventLoop, viewer: &Viewer, size: Option<Size>) -> Result<Self> {
        let size = size.unwrap_or_else(|| default_size(events).into());
        let title = viewer.title();
        let window =
            Arc::new(events.create_window(Window::default_attributes().with_title(&title).with_inner_size(size))?);
        let device = viewer.screen.gpu.device();
        let context = egui::Context::default();
        apply_theme(&context);
        let (scale, largest) = (window.scale_factor() as f32, device.info().limits.image_size.min(4096) as usize);
        let input = egui_winit::State::new(context, egui::ViewportId::ROOT, &window, Some(scale), None, Some(largest));
        window.request_redraw();
        let swapchain = Swapchain::new(device, window.clone(), true)?;
        Ok(Self { swapchain, input, window, title, last_frame: Instant::now() })
    }

    fn redraw(&mut self, viewer: &mut Viewer) -> Result<()> {
        self.last_frame = Instant::now();
        viewer.perform_actions();
        let size = uvec2(self.window.inner_size().width, self.window.inner_size().height);
        if size.min_element() == 0 || self.window.is_minimized() == Some(true) || viewer.has_quit {
            return Ok(());
        }

        let (context, input) = (self.input.egui_ctx().clone(), self.input.take_egui_input(&self.window));
        let has_input = !input.events.is_empty();
        let mut output = context.run_ui(input, |ui| viewer.show(ui));
        viewer.screen.painter.take(&context, &mut output);
        self.input.handle_platform_output(&self.window, output.platform_output);
        if has_input || !viewer.is_idle() || viewer.frame_started.elapsed() >= IDLE_INTERVAL {
            viewer.start_frame()?;
        }
        self.window.pre_present_notify();
        viewer.screen.present(&self.swapchain, size)?;

        if std::mem::replace(&mut self.title, viewer.title()) != self.title {
            self.window.set_title(&self.title);
        }
        let wants_frame = !viewer.is_waiting() && !viewer.is_idle();
        if wants_frame || !viewer.actions.is_empty() || context.requested_repaint_last_pass() {
            self.window.request_redraw();
        }
        Ok(())
    }
}

/// The usual size, or what fits a smaller screen.
fn default_size(events: &ActiveEventLoop) -> LogicalSize<u32> {
    let monitor = events.primary_monitor().or_else(|| events.available_monitors().next());
    let screen = monitor.map(|monitor| monitor.size().to_logical::<u32>(monitor.scale_factor()));
    let screen = screen.filter(|screen| screen.width > 0 && screen.height > 0).unwrap_or(DEFAULT_SIZE);
    LogicalSize::new(DEFAULT_SIZE.width.min(screen.width), DEFAULT_SIZE.height.min(screen.height))
}
