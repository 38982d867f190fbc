//! Runs a world through the stock hybrid pipeline, and times its frames.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use clap::Args;
use glam::UVec2;
use lucerna_content::Film;
use lucerna_engine::{Entity, World};
use lucerna_framegraph::{Device, DeviceOptions, FrameTimings, Gpu};
use lucerna_passes::display::{Exposure, Tonemap};
use lucerna_passes::{Options, Renderer, hybrid, shader_sources};
use serde::Serialize;

use super::stage;
use crate::DeviceChoice;
use crate::controls::check_controls;
use crate::files::{ImageFormat, Picture, Roster};
use crate::options::parse_size;
use crate::statistics::{by_name, median, percentile};
use crate::transfer::Download;

/// What Bevy's run of the same scene goes without.
const EXTRA_EFFECTS: [&str; 7] =
    ["global-illumination", "reflections", "refraction", "ambient-occlusion", "taa", "bloom", "auto-exposure"];
const EV100: f32 = 9.7;

/// The options that every scene takes.
#[derive(Clone, Debug, Args)]
pub struct Run {
    /// How many point lights there are, besides the sun. `dense` has none
    #[arg(long, value_name = "L", default_value_t = 256)]
    lights: u32,
    /// The image's width and height, in pixels
    #[arg(long, value_name = "WxH", value_parser = parse_size, default_value = "1920x1080")]
    size: UVec2,
    /// How many frames run before the timing starts
    #[arg(long, value_name = "K", default_value_t = 20)]
    warmup: u32,
    /// How many frames are timed
    #[arg(long, value_name = "F", default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..))]
    frames: u32,
    /// Trace shadows from every light
    #[arg(long)]
    shadows: bool,
    /// Save the last frame as a PNG file
    #[arg(long, value_name = "FILE")]
    screenshot: Option<PathBuf>,
    /// Switch a pass off; may be repeated
    #[arg(long, value_name = "PASS", value_delimiter = ',')]
    disable: Vec<String>,
    #[command(flatten)]
    device: DeviceChoice,
}

/// One run's result. Times are for each frame.
#[derive(Serialize)]
pub struct FrameTimeReport {
    device: String,
    entities: u32,
    /// Wall-clock time, waits for the GPU included.
    mean_ms: f64,
    median_ms: f64,
    p99_ms: f64,
    /// The mean of the same time, less those waits.
    cpu_ms: f64,
    gpu_ms: f64,
    /// The parts of `cpu_ms` that go to the scene's own system, and to mirroring the world and declaring passes.
    system_ms: f64,
    declare_ms: f64,
    /// `None` where the system does not tell.
    peak_rss_mb: Option<f64>,
    /// How often the timed frames allocated device memory.
    gpu_allocations: u64,
    passes: Vec<PassTime>,
}

#[derive(Serialize)]
struct PassTime {
    name: String,
    gpu_ms: f64,
}

/// The parts of one frame, in milliseconds.
struct FrameTime {
    whole: f64,
    waiting: f64,
    system: f64,
    declare: f64,
}

struct TimedWorld<S> {
    world: World,
    /// The camera, if it circles the scene.
    orbiting: Option<Entity>,
    system: S,
    renderer: Renderer,
    gpu: Gpu,
}

impl Run {
    /// Adds the lights and the camera to `world`, and times frames. `system` gets each frame's number first.
    pub(super) fn measure(&self, mut world: World, system: impl FnMut(&mut World, u32)) -> Result<FrameTimeReport> {
        let camera = stage::light_and_film(&mut world, self.lights);
        self.time(world, Some(camera), system, false)
    }

    /// Times frames of a still world that has its own lights and camera.
    pub(super) fn measure_as_it_is(&self, world: World, all_effects: bool) -> Result<FrameTimeReport> {
        self.time(world, None, |_, _| {}, all_effects)
    }

    fn time(
        &self,
        world: World,
        orbiting: Option<Entity>,
        system: impl FnMut(&mut World, u32),
        all_effects: bool,
    ) -> Result<FrameTimeReport> {
        let mut roster = Roster::default();
        let screenshot = self.screenshot.as_ref().map(|path| roster.add_output(path)).transpose()?;
        // Drivers load a large library for ray tracing, used or not.
        let without_ray_tracing = !self.shadows && !all_effects;
        let device = Device::new(&DeviceOptions { without_ray_tracing, ..self.device.options() })?;
        let gpu = Gpu::new(&device, shader_sources())?;
        let mut bench = TimedWorld { world, orbiting, system, renderer: self.renderer(all_effects), gpu };

        let timed = self.warmup..self.warmup.saturating_add(self.frames);
        (0..timed.start).try_for_each(|frame| bench.frame(frame, false).map(drop))?;
        bench.gpu.wait_idle()?;
        bench.gpu.take_timings();
        roster.add_inputs(bench.gpu.shader_files())?;
        let allocations = device.memory_usage().allocations;
        let times: Vec<_> =
            timed.clone().map(|frame| bench.frame(frame, frame + 1 == timed.end)).collect::<Result<_>>()?;
        check_controls(&bench.renderer.controls)?;
        let timings = bench.gpu.take_timings();

        let wholes = || times.iter().map(|time| time.whole);
        let report = FrameTimeReport {
            device: device.info().name.clone(),
            entities: bench.world.len(),
            mean_ms: mean(&times, |time| time.whole),
            median_ms: median(wholes()),
            p99_ms: percentile(wholes(), 0.99),
            cpu_ms: mean(&times, |time| time.whole - time.waiting),
            gpu_ms: mean(&timings, |timing| timing.gpu_ms),
            system_ms: mean(&times, |time| time.system),
            declare_ms: mean(&times, |time| time.declare),
            peak_rss_mb: peak_rss_mb(),
            gpu_allocations: device.memory_usage().allocations - allocations,
            passes: pass_times(&timings),
        };
        if let Some(file) = screenshot {
            file.write(bench.photograph()?.encode(ImageFormat::Png)?)?;
        }
        Ok(report)
    }

    fn renderer(&self, all_effects: bool) -> Renderer {
        let options = Options {
            film: Film { size: self.size, ..Film::default() },
            tracer: self.device.tracer,
            exposure: Exposure::Ev100(EV100),
            tonemap: Tonemap::Reinhard,
            ..Options::default()
        };
        let mut renderer = Renderer::new(options);
        renderer.controls.switch("shadows", self.shadows || all_effects);
        let left_out = EXTRA_EFFECTS.into_iter().filter(|_| !all_effects);
        for name in self.disable.iter().map(String::as_str).chain(left_out) {
            renderer.controls.switch(name, false);
        }
        renderer
    }
}

impl<S: FnMut(&mut World, u32)> TimedWorld<S> {
    /// Runs one frame. The last one waits for the GPU, so that no work goes uncounted.
    fn frame(&mut self, frame: u32, is_last: bool) -> Result<FrameTime> {
        let (start, waited) = (Instant::now(), self.gpu.wait_seconds());
        let now = || 1e3 * start.elapsed().as_secs_f64();
        if let Some(camera) = self.orbiting {
            *self.world.get_mut(camera)? = stage::orbit(frame);
        }
        (self.system)(&mut self.world, frame);
        let system = now();
        let mut graph = self.gpu.graph();
        let declare_start = now();
        let output = self.renderer.declare(&mut graph, &mut self.world, hybrid);
        graph.keep(&output.display);
        let declare = now() - declare_start;
        self.gpu.submit(graph)?;
        if is_last {
            self.gpu.wait_idle()?;
        }
        Ok(FrameTime { whole: now(), waiting: 1e3 * (self.gpu.wait_seconds() - waited), system, declare })
    }

    /// Draws the world once more, as it stands.
    fn photograph(&mut self) -> Result<Picture> {
        let mut graph = self.gpu.graph();
        let output = self.renderer.declare(&mut graph, &mut self.world, hybrid);
        let download = Download::new(&mut graph, &output.display);
        self.gpu.submit(graph)?;
        download.wait(&mut self.gpu)
    }
}

fn mean<T>(items: &[T], value: impl Fn(&T) -> f64) -> f64 {
    items.iter().map(value).sum::<f64>() / items.len().max(1) as f64
}

/// The mean time of each pass, with passes of one name added up.
fn pass_times(frames: &[FrameTimings]) -> Vec<PassTime> {
    let totals = by_name(frames.iter().flat_map(|frame| &frame.passes)).into_iter();
    totals.map(|(name, total)| PassTime { name: name.into(), gpu_ms: total.gpu_ms / frames.len() as f64 }).collect()
}

/// The most memory that the process has had resident, in MiB.
pub(super) fn peak_rss_mb() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes: f64 = status.split("VmHWM:").nth(1)?.split_whitespace().next()?.parse().ok()?;
    Some(kibibytes / 1024.0)
}
