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
mod settling;
mod stats;

use std::time::Instant;

use anyhow::{Result, anyhow};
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
use crate::console::tell;
use crate::files::{OutputFile, Picture};
use crate::{App, Session};

pub(crate) fn run(app: &App, arguments: &Arguments) -> Result<()> {
    let start = Instant::now();
    arguments.check(&app.mode(&arguments.scene, PATH)?)?;
    // Each thing that can be refused is, before any time is spent.
    let output = OutputFile::new(sequence::numbered(&arguments.output, arguments.fps.map(|_| 0)))?;
    let stats_file = arguments.stats.as_ref().map(OutputFile::new).transpose()?;
    let (checkpoint, resumed) = Checkpoint::open(arguments)?;
    let mut developer = Developer::new(arguments)?;

    let mut options = arguments.scene.clone();
    options.spp = options.spp.or(resumed.as_ref().map(|part| part.header.total_samples));
    let mut session = Session::open(app, &options, PATH)?;
    session.check_supported(options.allow_unsupported)?;
    output.check_spares(&session.files)?;
    if let Some(file) = &stats_file {
        file.check_spares(&[&session.files[..], &[output.path().into()]].concat())?;
    }
    let sequence = Sequence::new(arguments, &session)?;
    developer.attach(&mut session);
    if session.mode == PATH {
        let ready = developer.rehearse(&mut session).and_then(|()| sampling::warm_up(&mut session));
        ready.map_err(|error| checkpoint.with_advice(error))?;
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
        Some(Stop::TimeLimit) => tell(job.checkpoint.with_advice(anyhow!("The time is up"))),
        Some(Stop::Signal) => return Err(job.checkpoint.with_advice(anyhow!("interrupted"))),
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
            let (bytes, stop) = if self.session.mode == PATH { self.trace(resumed.take())? } else { self.settle()? };
            // In an animation, an unfinished frame would pass for a finished one.
            if stop.is_none() || self.arguments.fps.is_none() {
                let output =
                    OutputFile::new(sequence::numbered(&self.arguments.output, self.arguments.fps.map(|_| frame)))?;
                output.write_or_rescue(&bytes)?;
                tell(format_args!("Wrote {} ({})", output.path().display(), self.stats.summary()));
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

    /// The same for a real-time pipeline.
    fn settle(&mut self) -> Result<(Vec<u8>, Option<Stop>)> {
        let (print, stop) = settling::run_frames(self)?;
        Ok((self.developer.encode(&mut self.session, print)?, stop))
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
            tell(format_args!("warning: {error:#}"));
        }
        self.clock.note_checkpoint();
    }
}

/// Drawn only on a terminal, and cleared when it is dropped.
fn progress_bar(length: u32, unit: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} {msg}, {elapsed} gone, {eta} left");
    ProgressBar::new(length.into()).with_style(style.expect("the template is valid")).with_message(unit)
}
