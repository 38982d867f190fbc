//! `lucerna render`: from a scene to one image, or to the frames of an animation.

mod arguments;
mod checkpoint;
mod clock;
pub(crate) mod develop;
mod identity;
pub(crate) mod layers;
pub(crate) mod merge;
pub(crate) mod pacing;
pub(crate) mod part;
mod sampling;
mod sequence;
mod stats;

use std::time::Instant;

use anyhow::{Result, bail};
use indicatif::{ProgressBar, ProgressStyle};

pub(crate) use arguments::Arguments;
use checkpoint::Checkpoint;
use clock::{Clock, Stop};
use develop::Developer;
use identity::PendingIdentity;
use part::{Header, Part, Shard};
use sequence::Sequence;
use stats::Stats;

use crate::app::PATH;
use crate::files::{OutputFile, Picture};
use crate::{App, Session};

/// Enough for the hybrid pipeline's history to settle.
const DEFAULT_FRAMES: u32 = 64;

pub(crate) fn run(app: &App, arguments: &Arguments) -> Result<()> {
    let start = Instant::now();
    arguments.check(&app.mode(&arguments.scene, PATH)?)?;
    // Each thing that can be refused is, before any time is spent.
    OutputFile::new(sequence::numbered(&arguments.output, arguments.fps.map(|_| 0)))?;
    let stats_file = arguments.stats.as_ref().map(OutputFile::new).transpose()?;
    let (checkpoint, resumed) = Checkpoint::open(arguments)?;
    let mut developer = Developer::new(arguments)?;

    let mut options = arguments.scene.clone();
    options.spp = options.spp.or(resumed.as_ref().map(|part| part.header.total_samples));
    let mut session = Session::open(app, &options, PATH, &options.device_options())?;
    session.check_supported(options.allow_unsupported)?;
    let sequence = Sequence::new(arguments, &session)?;
    developer.attach(&mut session);
    if session.mode == PATH {
        developer.rehearse(&mut session)?;
        sampling::warm_up(&mut session)?;
    }

    let mut job = Job {
        identity: PendingIdentity::new(arguments, &session),
        clock: Clock::new(start, arguments)?,
        stats: Stats::new(start),
        frame: 0,
        arguments,
        session,
        developer,
        checkpoint,
    };
    if let Some(part) = &resumed {
        job.checkpoint.check(&part.header, job.identity.get(), arguments.shard())?;
    }
    let stop = job.render(&sequence, resumed).map_err(|error| job.checkpoint.with_advice(error))?;
    if let Some(file) = stats_file {
        file.write(job.stats.to_json(&job.session))?;
    }
    match stop {
        None => job.checkpoint.remove(),
        Some(Stop::TimeLimit) => eprintln!("The time is up. {}", job.checkpoint.advice()),
        Some(Stop::Signal) => bail!("interrupted. {}", job.checkpoint.advice()),
    }
    Ok(())
}

/// A render in progress.
struct Job<'a> {
    arguments: &'a Arguments,
    session: Session,
    developer: Developer,
    identity: PendingIdentity,
    checkpoint: Checkpoint,
    clock: Clock,
    stats: Stats,
    /// The frame of the animation that is being rendered, or 0.
    frame: u32,
}

impl Job<'_> {
    /// Returns why it stopped early, if it did.
    fn render(&mut self, sequence: &Sequence, mut resumed: Option<Part>) -> Result<Option<Stop>> {
        let first = resumed.as_ref().map_or(sequence.frames.start, |part| part.header.frame);
        for frame in first..sequence.frames.end {
            self.frame = frame;
            if self.arguments.fps.is_some() {
                self.session.set_time(sequence.time(frame));
            }
            let (bytes, stop) =
                if self.session.mode == PATH { self.trace(resumed.take())? } else { self.rasterize(frame == first)? };
            // In an animation, an unfinished frame would pass for a finished one.
            if stop.is_none() || self.arguments.fps.is_none() {
                let output =
                    OutputFile::new(sequence::numbered(&self.arguments.output, self.arguments.fps.map(|_| frame)))?;
                output.write_or_rescue(&bytes)?;
                eprintln!("Wrote {} ({})", output.path().display(), self.stats.summary());
            }
            if stop.is_some() {
                return Ok(stop);
            }
        }
        Ok(None)
    }

    /// Path-traces this job's share of the samples, and returns the output file's bytes.
    fn trace(&mut self, resumed: Option<Part>) -> Result<(Vec<u8>, Option<Stop>)> {
        let shard = if self.arguments.fps.is_some() { Shard::WHOLE } else { self.arguments.shard() };
        let share = shard.of(self.session.renderer.options.film.samples);
        let (part, stop) = sampling::take_samples(self, share, resumed)?;
        let bytes = if self.arguments.writes_a_part() {
            part.identified(self.identity.get()).encode()?
        } else {
            self.developer.develop(&mut self.session, part.picture, &mut self.stats)?
        };
        Ok((bytes, stop))
    }

    /// Runs a real-time pipeline until its history has settled, and returns the output file's bytes.
    fn rasterize(&mut self, is_first: bool) -> Result<(Vec<u8>, Option<Stop>)> {
        let frames = self.arguments.frames.unwrap_or(DEFAULT_FRAMES);
        let bar = progress_bar(frames, "frames");
        let mut start = Instant::now();
        for done in 1.. {
            let (mut graph, output) = self.session.declare();
            if done == 1 && is_first {
                self.session.check_controls()?;
                self.session.gpu.prepare(&graph)?;
                start = self.stats.start_image();
            }
            let stop = self.clock.stop().filter(|_| done < frames);
            if done < frames && stop.is_none() {
                graph.keep(&output.display);
                self.session.gpu.submit(graph)?;
                self.stats.collect(&mut self.session.gpu);
                bar.inc(1);
                continue;
            }
            let print = self.developer.read_back(&mut graph, &output);
            self.session.gpu.submit(graph)?;
            self.session.gpu.wait_idle()?;
            self.stats.finish_image(&mut self.session.gpu, start, done, "frames");
            if self.arguments.fps.is_some() && (stop.is_some() || self.clock.is_checkpoint_due()) {
                let empty = Picture::new(glam::UVec2::ONE, &[glam::Vec4::ZERO]);
                self.save(&self.part(0..0, empty));
            }
            return Ok((self.developer.encode(&mut self.session, print)?, stop));
        }
        unreachable!("the last frame returns")
    }

    /// A part with no identity yet, since that takes reading all the scene's files and most renders never need it.
    fn part(&self, samples: std::ops::Range<u32>, picture: Picture) -> Part {
        let total_samples = self.session.renderer.options.film.samples;
        let (identity, shard) = (Default::default(), self.arguments.shard());
        Part { header: Header { identity, shard, frame: self.frame, samples, total_samples }, picture }
    }

    /// A checkpoint that cannot be written is no reason to stop a render.
    fn save(&mut self, part: &Part) {
        if let Err(error) = self.checkpoint.write(&part.clone().identified(self.identity.get())) {
            eprintln!("warning: {error:#}");
        }
        self.clock.note_checkpoint();
    }
}

/// Drawn only on a terminal, and cleared when it is dropped.
fn progress_bar(length: u32, unit: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} {msg}, {elapsed} gone, {eta} left");
    ProgressBar::new(length.into()).with_style(style.expect("the template is valid")).with_message(unit)
}
