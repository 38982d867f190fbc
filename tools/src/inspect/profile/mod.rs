//! `lucerna profile`: what each pass costs, and why.

mod comparison;
mod report;
mod summary;
mod table;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use lucerna_framegraph::{CompiledFrame, format_bytes};

use self::comparison::Baseline;
use self::summary::{PassSummary, ProfileSummary, time_passes};
use super::trace::{self, Sample};
use super::{WARM_UP_FRAMES, open, run_next_frame, warm_up};
use crate::console::{one_line, print};
use crate::files::Roster;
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
    /// Also show what has changed since the profile that wrote this trace
    #[arg(long, value_name = "OLD.json")]
    against: Option<PathBuf>,
    #[command(flatten)]
    scene: SceneOptions,
}

pub(crate) fn run(app: &App, arguments: ProfileArguments) -> Result<()> {
    let mut roster = Roster::default();
    let output = roster.add_output(arguments.output)?;
    roster.add_inputs(arguments.against.clone()).context("choose another output with -o, to keep the old profile")?;
    let baseline = arguments.against.as_deref().map(Baseline::read).transpose()?;
    let mut session = open(app, &arguments.scene, Some(&mut roster))?;
    session.gpu.keep_shader_statistics();
    warm_up(&mut session, WARM_UP_FRAMES)?;
    roster.add_inputs(session.inputs())?;
    let time_limit = if arguments.frames.is_some() { Duration::MAX } else { DEFAULT_TIME };
    let samples = measure(&mut session, arguments.frames.unwrap_or(DEFAULT_FRAMES), time_limit)?;
    let frames = Vec::from_iter(samples.iter().map(|sample| sample.timings.clone()));
    let compiled = session.gpu.last_frame().context("no frame was compiled")?;
    let memory = describe_memory(&session, &compiled);

    let mut passes = time_passes(&frames);
    passes.iter_mut().for_each(|pass| pass.add_facts(session.gpu.pass_facts(), &compiled));
    count_rays(&mut session, &mut passes)?;
    let summary = ProfileSummary { setup: describe_setup(&session), passes };
    output.write(trace::to_json(&samples, &compiled, serde_json::to_value(&summary)?).to_string())?;

    print(format_args!("{}, {} frames\n", summary.setup, frames.len()))?;
    print(report::times(&summary.passes, &frames))?;
    print(report::work(&summary.passes))?;
    if let Some((baseline, path)) = baseline.zip(arguments.against) {
        print(format_args!("Against {}", path.display()))?;
        if !baseline.summary.setup.is_empty() && baseline.summary.setup != summary.setup {
            print(format_args!("which had another setup: {}", one_line(&baseline.summary.setup)))?;
        }
        print(format_args!("\n{}", baseline.changes(&summary.passes, &frames)))?;
    }
    if summary.passes.iter().all(|pass| pass.driver.is_empty()) {
        print("This driver does not report registers or spills")?;
    }
    print(memory)?;
    print(format_args!("In the trace, the GPU's track may be up to {:.3} ms early", trace::most_lead_ms(&samples)))?;
    print(format_args!("Wrote {}; open it at https://ui.perfetto.dev", output.path().display()))
}

/// Runs frames back to back, and returns the times of each.
pub(crate) fn measure(session: &mut Session, frames: u32, time_limit: Duration) -> Result<Vec<Sample>> {
    let start = Instant::now();
    let (mut submitted, mut timings) = (Vec::new(), Vec::new());
    while submitted.len() < frames as usize && start.elapsed() < time_limit {
        run_next_frame(session)?;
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

/// Counting takes slower shaders, so it has a frame of its own, after those that are timed.
fn count_rays(session: &mut Session, passes: &mut [PassSummary]) -> Result<()> {
    session.renderer.counts_rays = true;
    run_next_frame(session)?;
    session.gpu.wait_idle()?;
    passes.iter_mut().for_each(|pass| pass.add_rays(session.gpu.counters()));
    Ok(())
}

fn describe_setup(session: &Session) -> String {
    let (device, size) = (&session.gpu.device().info().name, session.renderer.options.film.size);
    format!("{device}: {}, {}x{}, {} tracer", session.mode, size.x, size.y, session.tracer())
}

fn describe_memory(session: &Session, compiled: &CompiledFrame) -> String {
    let (all, bytes) = (session.gpu.device().memory_usage().allocated_bytes, compiled.plan.transient_bytes);
    let [all, allocated, peak, unaliased] = [all, bytes.allocated, bytes.peak_live, bytes.unaliased].map(format_bytes);
    format!(
        "GPU memory: {all}, of which {allocated} is transient ({peak} live at the peak, {unaliased} without sharing)"
    )
}
