//! How fast the path tracer takes samples, and how much noise they leave.

use std::time::Instant;

use anyhow::{Context, Result};
use glam::Vec4;
use lucerna_passes::progressive::accumulate;
use rayon::prelude::*;
use serde::Serialize;

use crate::app::PATH;
use crate::statistics::median;
use crate::{App, SceneOptions, Session};

/// Added to a pixel's squared mean, so that black pixels do not decide the noise.
const DARK: f32 = 0.01;
/// The share of pixels that count. The rest are fireflies, which would make the figure itself noisy.
const KEPT_PIXELS: f64 = 0.999;
/// The samples in one dispatch.
const BATCH: u32 = 16;

#[derive(Clone, Debug, clap::Args)]
pub struct Paths {
    #[command(flatten)]
    scene: SceneOptions,
    /// How many images to render, each with its own seed
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u32).range(2..))]
    runs: u32,
    /// Measure again with these settings changed, and print another line. Repeatable
    #[arg(long = "try", value_name = "NAME=VALUE,...")]
    trials: Vec<String>,
}

#[derive(Serialize)]
pub(super) struct Score {
    device: String,
    tracer: String,
    msamples_per_s: f64,
    /// Each pixel's variance across the images, over its squared mean.
    noise: f64,
    /// Noise times seconds, which is proportional to the time that reaches any given noise.
    cost: f64,
    mean: f64,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub case: String,
}

impl Paths {
    pub fn run(&self, app: &App) -> Result<()> {
        let mut session = Session::open(app, &self.scene, PATH)?;
        session.check_supported(self.scene.allow_unsupported)?;
        let controls = session.renderer.controls.clone();
        for trial in std::iter::once(&String::new()).chain(&self.trials) {
            session.renderer.controls = controls.clone();
            for change in trial.split_terminator(',') {
                let parsed = change.split_once('=').and_then(|(name, value)| Some((name, value.parse().ok()?)));
                let (name, value) = parsed.with_context(|| format!("`{change}` is not NAME=VALUE"))?;
                session.renderer.controls.set(name, value);
            }
            super::print(Score { case: trial.clone(), ..score(&mut session, self.runs)? })?;
        }
        Ok(())
    }
}

/// Renders the session's film with `runs` seeds. Loading and compiling are not timed, and training the guide is.
pub(super) fn score(session: &mut Session, runs: u32) -> Result<Score> {
    let (mut seconds, mut images) = (Vec::new(), Vec::new());
    for seed in 0..runs {
        session.renderer.options.seed = seed;
        let samples = session.renderer.options.film.samples;
        session.renderer.progress_mut().restart(0..samples);
        read_mean(session)?;
        session.check_controls()?;
        let start = Instant::now();
        while !session.renderer.progress().is_finished() {
            let graph = session.gpu.graph();
            session.submit_samples(graph, BATCH)?;
        }
        session.gpu.wait_idle()?;
        seconds.push(start.elapsed().as_secs_f64());
        images.push(read_mean(session)?);
    }
    let (seconds, noise, pixels) = (median(seconds), noise(&images), images[0].len() as f64);
    let total: f64 = images.iter().flatten().map(|pixel| f64::from(pixel.truncate().element_sum())).sum();
    Ok(Score {
        device: session.gpu.device().info().name.clone(),
        tracer: session.tracer().to_string(),
        msamples_per_s: pixels * f64::from(session.renderer.options.film.samples) / seconds / 1e6,
        noise,
        cost: noise * seconds,
        mean: total / (3.0 * pixels * f64::from(runs)),
        case: String::new(),
    })
}

/// Runs a frame that takes no samples.
fn read_mean(session: &mut Session) -> Result<Vec<Vec4>> {
    session.renderer.progress_mut().batch = 0;
    let pipeline = session.progressive().context("only a progressive pipeline takes samples")?;
    let pixels = session.submit(|frame| {
        let mean = accumulate(frame, &*pipeline).mean;
        frame.graph.read_back(&mean)
    })?;
    Ok(pixels.wait_texels(&mut session.gpu)?)
}

fn noise(images: &[Vec<Vec4>]) -> f64 {
    let count = images.len() as f32;
    let relative_variance = |pixel: usize| {
        let values = images.iter().map(|image| image[pixel].truncate());
        let mean = values.clone().sum::<glam::Vec3>() / count;
        let variance = values.map(|value| (value - mean).powf(2.0)).sum::<glam::Vec3>() / (count - 1.0);
        f64::from((variance / (mean * mean + DARK)).element_sum()) / 3.0
    };
    let mut pixels: Vec<f64> = (0..images[0].len()).into_par_iter().map(relative_variance).collect();
    pixels.par_sort_unstable_by(f64::total_cmp);
    let kept = &pixels[..(pixels.len() as f64 * KEPT_PIXELS).ceil() as usize];
    kept.iter().sum::<f64>() / kept.len() as f64
}
