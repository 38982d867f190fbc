//! The times that `--stats` reports.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use indexmap::IndexMap;
use lucerna_framegraph::Gpu;
use serde_json::json;

use crate::Session;
use crate::statistics::{by_name, median};

/// How many of a pass's latest frames its median is taken over.
const RECENT_FRAMES: usize = 256;

#[derive(Default)]
struct PassTally {
    total_ms: f64,
    recent_ms: VecDeque<f64>,
    last_frame: u64,
}

pub(super) struct Stats {
    command_start: Instant,
    /// From the command's start to the first sample.
    startup: Option<Duration>,
    render_time: Duration,
    /// Samples for each pixel, or frames, in all images.
    steps: u64,
    summary: String,
    passes: IndexMap<String, PassTally>,
}

impl Stats {
    pub fn new(command_start: Instant) -> Self {
        let (render_time, summary, passes) = Default::default();
        Self { command_start, startup: None, render_time, steps: 0, summary, passes }
    }

    /// Call this just before an image's first sample is submitted.
    pub fn start_image(&mut self) -> Instant {
        self.startup.get_or_insert_with(|| self.command_start.elapsed());
        Instant::now()
    }

    /// Call this once its last sample has finished.
    pub fn finish_image(&mut self, gpu: &mut Gpu, start: Instant, steps: u32, unit: &str) {
        let time = start.elapsed();
        self.render_time += time;
        self.steps += u64::from(steps);
        self.summary = format!("{steps} {unit} in {time:.2?}");
        self.collect(gpu);
    }

    /// How the last image went.
    pub fn summary(&self) -> &str {
        &self.summary
    }

    /// Adds the frames that have finished. Passes that share a name count as one.
    pub fn collect(&mut self, gpu: &mut Gpu) {
        for frame in gpu.take_timings() {
            for (name, total) in by_name(&frame.passes) {
                self.passes.entry(name.into()).or_default().add(frame.frame, total.gpu_ms);
            }
        }
    }

    /// Each pass's milliseconds on the GPU: in all for a progressive pipeline, and else in a typical frame.
    pub fn pass_times(&self, is_progressive: bool) -> impl Iterator<Item = (&str, f64)> {
        // What only a real-time pipeline's first frames run, such as uploads, is no part of a frame's cost.
        let last_frame = self.passes.values().map(|pass| pass.last_frame).max();
        let passes = self.passes.iter().filter(move |(_, pass)| is_progressive || Some(pass.last_frame) == last_frame);
        passes.map(move |(name, pass)| {
            (&**name, if is_progressive { pass.total_ms } else { median(pass.recent_ms.iter().copied()) })
        })
    }

    pub fn to_json(&self, session: &Session) -> String {
        let is_progressive = session.is_progressive();
        let passes = self.pass_times(is_progressive);
        let stats = json!({
            "device": session.gpu.device().info().name,
            "tracer": session.tracer().to_string(),
            "mode": session.mode,
            "size": session.renderer.view().map(|view| view.size.to_array()),
            (if is_progressive { "samples" } else { "frames" }): self.steps,
            "load_seconds": session.load_seconds,
            "compile_seconds": session.gpu.compile_seconds(),
            "startup_seconds": self.startup.unwrap_or_default().as_secs_f64(),
            "render_seconds": self.render_time.as_secs_f64(),
            "passes": Vec::from_iter(passes.map(|(name, gpu_ms)| json!({ "name": name, "gpu_ms": gpu_ms }))),
        });
        format!("{stats:#}\n")
    }
}

impl PassTally {
    fn add(&mut self, frame: u64, gpu_ms: f64) {
        self.total_ms += gpu_ms;
        self.recent_ms.push_back(gpu_ms);
        if self.recent_ms.len() > RECENT_FRAMES {
            self.recent_ms.pop_front();
        }
        self.last_frame = frame;
    }
}
