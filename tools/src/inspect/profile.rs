//! `lucerna profile`: what each pass costs.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use indexmap::IndexMap;
use lucerna_framegraph::{CompiledFrame, FrameTimings, format_bytes};

use super::trace::{self, Sample};
use super::{WARM_UP_FRAMES, open, warm_up};
use crate::console::print;
use crate::files::Roster;
use crate::statistics::{by_name, percentile};
use crate::{App, SceneOptions, Session};

const DEFAULT_FRAMES: u32 = 200;

/// Without `--frames`, a slow device stops after this long.
const DEFAULT_TIME: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
pub(crate) struct ProfileArguments {
    /// Where to write the trace, which https://ui.perfetto.dev opens
    #[arg(short, long, value_name = "FILE.json", default_value = "profile.json")]
    #[allow(rustdoc::bare_urls, reason = "this is help text")]
    output: PathBuf,
    /// How many frames to measure, after the warm-up [default: 200, or as many as take 10 s]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    frames: Option<u32>,
    #[command(flatten)]
    scene: SceneOptions,
}

pub(crate) fn run(app: &App, arguments: ProfileArguments) -> Result<()> {
    let mut roster = Roster::default();
    let output = roster.add_output(arguments.output)?;
    let mut session = open(app, &arguments.scene, Some(&mut roster))?;
    warm_up(&mut session, WARM_UP_FRAMES)?;
    roster.add_inputs(session.inputs())?;
    let time_limit = if arguments.frames.is_some() { Duration::MAX } else { DEFAULT_TIME };
    let samples = measure(&mut session, arguments.frames.unwrap_or(DEFAULT_FRAMES), time_limit)?;
    let frame = session.gpu.last_frame().context("no frame was compiled")?;
    output.write(trace::to_json(&samples, &frame))?;

    let (device, size) = (session.gpu.device(), session.renderer.options.film.size);
    let (name, mode, tracer) = (&device.info().name, &session.mode, session.tracer());
    print(format_args!("{name}: {mode}, {}x{}, {tracer} tracer, {} frames\n", size.x, size.y, samples.len()))?;
    print_table(&samples, &frame)?;
    let bytes = frame.plan.transient_bytes;
    let [all, allocated, peak, unaliased] =
        [device.memory_usage().allocated_bytes, bytes.allocated, bytes.peak_live, bytes.unaliased].map(format_bytes);
    print(format_args!(
        "\nGPU memory: {all}, of which {allocated} is transient ({peak} live at the peak, {unaliased} without sharing)"
    ))?;
    print(format_args!("In the trace, the GPU's track may be up to {:.3} ms early", trace::most_lead_ms(&samples)))?;
    print(format_args!("Wrote {}; open it at https://ui.perfetto.dev", output.path().display()))
}

/// Runs frames back to back, and returns the times of each.
pub(crate) fn measure(session: &mut Session, frames: u32, time_limit: Duration) -> Result<Vec<Sample>> {
    let start = Instant::now();
    let (mut submitted, mut timings) = (Vec::new(), Vec::new());
    while submitted.len() < frames as usize && start.elapsed() < time_limit {
        session.run_frame()?;
        submitted.push(start.elapsed().as_secs_f64() * 1e3);
        timings.extend(session.gpu.take_timings());
    }
    session.gpu.wait_idle()?;
    let finished_by_ms = start.elapsed().as_secs_f64() * 1e3;
    timings.extend(session.gpu.take_timings());
    Ok(submitted
        .into_iter()
        .zip(timings)
        .map(|(submitted_ms, timings)| Sample { submitted_ms, finished_by_ms, timings })
        .collect())
}

fn print_table(samples: &[Sample], compiled: &CompiledFrame) -> Result<()> {
    // A pass has one entry for each frame in which it ran.
    let mut passes = IndexMap::<_, Vec<_>>::new();
    for (name, total) in samples.iter().flat_map(|sample| by_name(&sample.timings.passes)) {
        passes.entry(name).or_default().push(total);
    }
    let width = passes.keys().map(|name| name.chars().count()).max().unwrap_or(0).max(24);
    let row = |name: &str, gpu: &str, cpu: &str, memory: &str| {
        print(format!("{name:width$} {gpu:>19} {cpu:>19} {memory:>21}").trim_end())
    };
    row("", "GPU ms", "CPU ms", "transient memory")?;
    row("pass", "median       p99", "median       p99", "written       live")?;
    for (name, totals) in &passes {
        let (written, live) = memory(compiled, name);
        let memory = format!("{:>10} {:>10}", format_bytes(written), format_bytes(live));
        row(name, &spread(totals, |total| total.gpu_ms), &spread(totals, |total| total.cpu_ms), &memory)?;
    }
    let over_frames = |time: fn(&FrameTimings) -> f64| spread(samples, |sample| time(&sample.timings));
    let cpu = over_frames(|frame| frame.declare_ms + frame.plan_ms + frame.record_ms);
    print("")?;
    row("frame", &over_frames(|frame| frame.gpu_ms), &cpu, "")?;
    row("  update and declare", "", &over_frames(|frame| frame.declare_ms), "")?;
    row("  check and plan", "", &over_frames(|frame| frame.plan_ms), "")?;
    row("  record and submit", "", &over_frames(|frame| frame.record_ms), "")
}

/// The median and the 99th percentile, as two columns.
fn spread<T>(items: &[T], time: impl Fn(&T) -> f64) -> String {
    let [median, worst] = [0.5, 0.99].map(|share| percentile(items.iter().map(&time), share));
    format!("{median:9.3} {worst:9.3}")
}

/// The size of the transient resources that the passes called `name` write, and the most that is live while one runs.
fn memory(compiled: &CompiledFrame, name: &str) -> (u64, u64) {
    let CompiledFrame { frame, plan } = compiled;
    let steps =
        plan.steps.iter().map(|step| &frame.passes[step.pass]).enumerate().filter(|(_, pass)| pass.name == name);
    let accesses = steps.clone().flat_map(|(_, pass)| &pass.accesses);
    let written = std::collections::BTreeSet::from_iter(
        accesses.filter(|access| access.effect.writes()).map(|access| access.resource),
    );
    let sizes = written.into_iter().filter_map(|resource| frame.resources[resource as usize].transient);
    (sizes.map(|footprint| footprint.size).sum(), steps.map(|(step, _)| compiled.live_bytes(step)).max().unwrap_or(0))
}
