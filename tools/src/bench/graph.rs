//! `lucerna bench graph`: what the frame graph itself costs, in time and in memory.

use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use glam::UVec2;
use lucerna_framegraph::FrameTimings;
use lucerna_framegraph::compile::{FrameOutline, Plan, Schedule, TransientBytes, compile, random};
use serde_json::{Value, json};

use crate::app::{HYBRID, PATH};
use crate::inspect::{WARM_UP_FRAMES, open, profile, warm_up};
use crate::options::parse_size;
use crate::statistics::{median, percentile};
use crate::{App, DeviceChoice, SceneOptions};

/// The sizes of the random frames that are timed, in passes.
const PASS_COUNTS: [usize; 3] = [100, 1000, 10_000];

/// The size of those whose memory is measured, which is about that of a stock frame.
const TYPICAL_PASS_COUNT: usize = 60;

/// The settings of the benchmark.
#[derive(Clone, Debug, clap::Args)]
pub struct GraphBench {
    /// How many random frames of each size are compiled, and how many stock frames are run
    #[arg(long, value_name = "N", default_value_t = 31, value_parser = clap::value_parser!(u32).range(1..))]
    frames: u32,
    /// The size at which the stock frames run; their memory is planned at 1920x1080
    #[arg(long, value_name = "WxH", default_value = "64x36", value_parser = parse_size)]
    size: UVec2,
    #[command(flatten)]
    device: DeviceChoice,
}

impl GraphBench {
    /// Runs the benchmark.
    pub fn run(&self) -> Result<Value> {
        let seeds = || 0..u64::from(self.frames);
        let mut compile_ms = json!({});
        for count in PASS_COUNTS {
            let times: Result<Vec<_>> = seeds().map(|seed| time_compile(&random::frame(seed, count))).collect();
            compile_ms[count.to_string()] = median(times?).into();
        }
        let ratio = |seed| Ok(over_peak(plan(&random::frame(seed, TYPICAL_PASS_COUNT))?.transient_bytes));
        let ratios = (0..200).map(ratio).collect::<Result<Vec<_>>>()?;
        let [median, worst] = [0.5, 1.0].map(|share| percentile(ratios.iter().copied(), share));
        Ok(json!({
            "compile_ms": compile_ms,
            "random_allocated_over_peak": { "median": median, "worst": worst },
            HYBRID: self.stock_frame(HYBRID)?,
            PATH: self.stock_frame(PATH)?,
        }))
    }

    fn stock_frame(&self, mode: &str) -> Result<Value> {
        let mut options = SceneOptions::default();
        (options.mode, options.size, options.device) = (Some(mode.into()), Some(self.size), self.device.clone());
        let mut session = open(&App::new(), &options, None)?;
        warm_up(&mut session, WARM_UP_FRAMES)?;
        let mut samples = Vec::new();
        // One at a time, so that a software driver does not compete for the processor.
        for _ in 0..self.frames {
            samples.extend(profile::measure(&mut session, 1, Duration::MAX)?);
        }
        let median = |time: fn(&FrameTimings) -> f64| median(samples.iter().map(|sample| time(&sample.timings)));

        session.renderer.options.film.size = UVec2::new(1920, 1080);
        let (mut graph, output) = session.declare();
        graph.keep(&output.display);
        session.gpu.prepare(&graph)?;
        let bytes = session.gpu.last_frame().context("no frame was compiled")?.plan.transient_bytes;
        Ok(json!({
            "passes": session.gpu.timings().passes.len(),
            "declare_ms": median(|frame| frame.declare_ms),
            "plan_ms": median(|frame| frame.plan_ms),
            "record_ms": median(|frame| frame.record_ms),
            "transient_bytes": bytes,
            "allocated_over_peak": over_peak(bytes),
        }))
    }
}

fn plan(frame: &FrameOutline) -> Result<Plan> {
    Ok(compile(frame, Schedule::default(), u64::MAX)?)
}

/// The time of a second compile, with the frame in the processor's cache as it is when it has just been declared.
fn time_compile(frame: &FrameOutline) -> Result<f64> {
    plan(frame)?;
    let start = Instant::now();
    black_box(plan(frame)?);
    Ok(start.elapsed().as_secs_f64() * 1e3)
}

fn over_peak(bytes: TransientBytes) -> f64 {
    bytes.allocated as f64 / bytes.peak_live.max(1) as f64
}
