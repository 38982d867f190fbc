//! The renderer inside a program's own `winit` loop. It needs no feature of `lucerna`.
//!
//! `embedded [SCENE [PICTURE.png]]` shows a scene, or the demo. Given a picture, it saves a frame there and ends.

use std::error::Error;
use std::sync::Arc;
use std::time::Instant;

use lucerna::content::{self, Scene};
use lucerna::engine::World;
use lucerna::files::{ImageFormat, OutputFile, Picture};
use lucerna::framegraph::{Device, DeviceOptions, Gpu, Swapchain};
use lucerna::glam::uvec2;
use lucerna::passes::{Options, Renderer, hybrid, shader_sources};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The frame that is saved. The noise of the first few has settled by then.
const SAVED_FRAME: u32 = 8;

struct Program {
    gpu: Gpu,
    world: World,
    renderer: Renderer,
    window: Option<(Arc<Window>, Swapchain)>,
    picture: Option<OutputFile>,
    start: Instant,
    frame_count: u32,
    outcome: Result<()>,
}

impl Program {
    fn new(scene: &Scene, picture: Option<OutputFile>) -> Result<Self> {
        let device = Device::new(&DeviceOptions { present: true, ..Default::default() })?;
        Ok(Self {
            gpu: Gpu::new(&device, shader_sources())?,
            world: World::from_scene(scene),
            renderer: Renderer::new(Options { film: scene.film.clone(), ..Default::default() }),
            window: None,
            picture,
            start: Instant::now(),
            frame_count: 0,
            outcome: Ok(()),
        })
    }

    fn open_window(&mut self, events: &ActiveEventLoop) -> Result<()> {
        let size = self.renderer.options.film.size;
        let size = winit::dpi::PhysicalSize::new(size.x, size.y);
        let window = Arc::new(events.create_window(Window::default_attributes().with_inner_size(size))?);
        let swapchain = Swapchain::new(self.gpu.device(), window.clone(), true)?;
        self.window = Some((window, swapchain));
        Ok(())
    }

    fn draw(&mut self, events: &ActiveEventLoop) -> Result<()> {
        let Some((window, swapchain)) = &self.window else { return Ok(()) };
        let size = window.inner_size();
        self.renderer.options.film.size = uvec2(size.width.max(1), size.height.max(1));
        self.world.set_time(self.start.elapsed().as_secs_f32());
        self.frame_count += 1;

        let mut graph = self.gpu.graph();
        let output = self.renderer.declare(&mut graph, &mut self.world, hybrid);
        graph.present(swapchain, &output.display);
        let file = self.picture.as_ref().filter(|_| self.frame_count == SAVED_FRAME);
        let saved = file.map(|file| (file, graph.read_back(&output.display)));
        self.gpu.submit(graph)?;
        window.request_redraw();

        if let Some((file, texels)) = saved {
            let picture = Picture::new(output.display.extent(), &texels.wait_texels(&mut self.gpu)?);
            file.write(picture.encode(ImageFormat::Png)?)?;
            events.exit();
        }
        Ok(())
    }

    fn stop_on_error(&mut self, events: &ActiveEventLoop, result: Result<()>) {
        if result.is_err() {
            self.outcome = result;
            events.exit();
        }
    }
}

impl ApplicationHandler for Program {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let result = self.open_window(events);
        self.stop_on_error(events, result);
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::RedrawRequested => {
                let result = self.draw(events);
                self.stop_on_error(events, result);
            }
            _ => {}
        }
    }

    /// The swapchain must go before the connection to the display does.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.window = None;
    }
}

fn main() -> Result<()> {
    let mut arguments = std::env::args_os().skip(1);
    let scene = arguments.next().map_or_else(|| Ok(content::demo()), content::load)?;
    for unsupported in &scene.unsupported {
        eprintln!("{}: {} is not supported", unsupported.location, unsupported.feature);
    }
    let mut program = Program::new(&scene, arguments.next().map(OutputFile::new).transpose()?)?;
    EventLoop::new()?.run_app(&mut program)?;
    program.outcome
}
