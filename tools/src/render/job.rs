//! A render in progress: it makes each image in turn, and saves its samples before they can be lost.

use std::ops::Range;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use glam::{UVec2, Vec4};

use super::RenderArguments;
use super::clock::{Clock, Stop};
use super::develop::{Developed, Developer};
use super::part::{Header, Part};
use super::render_files::RenderFiles;
use super::resume::PendingLineage;
use super::sampling::{self, Sampler};
use super::sequence::Sequence;
use super::settling::{self, FirstFrame};
use super::stats::Stats;
use super::video::VideoEncoder;
use crate::Session;
use crate::console::tell;
use crate::files::{Completion, Picture};
use crate::nan::BadPixels;

/// Less work than this waits in memory while the stock passes finish the image, and is saved only if they fail. Writing
/// it first would slow a short render down.
const LITTLE_WORK: Duration = Duration::from_secs(5);

pub(super) struct RenderJob<'a> {
    pub arguments: &'a RenderArguments,
    pub session: Session,
    pub developer: Developer,
    pub lineage: PendingLineage,
    pub files: RenderFiles,
    pub clock: Clock,
    pub stats: Stats,
    /// What the first image goes on from: stored samples, or a real-time pipeline's rehearsed frame.
    pub resumed: Option<Part>,
    pub rehearsed: Option<FirstFrame>,
    /// Takes the frames, if they are not to be files.
    pub video: Option<VideoEncoder>,
}

impl RenderJob<'_> {
    /// Returns why it stopped early, if it did. The session is posed for the first of `frames` already.
    pub fn render(&mut self, sequence: &Sequence, frames: &[u32]) -> Result<Option<Stop>> {
        for (index, &frame) in frames.iter().enumerate() {
            if index > 0 {
                self.session.set_time(sequence.time(frame));
            }
            let stop = if self.session.is_progressive() { self.trace(frame)? } else { self.settle(frame)? };
            if stop.is_some() {
                return Ok(stop);
            }
        }
        Ok(None)
    }

    /// Takes this job's share of a frame's samples, and writes the image.
    fn trace(&mut self, frame: u32) -> Result<Option<Stop>> {
        let share = self.arguments.share_of(self.session.renderer.options.film.samples);
        let resumed = self.resumed.take();
        let stored = resumed.as_ref().map(|part| part.header.samples.clone());
        let start = Instant::now();
        let (part, stop) = self.take_samples(frame, share.clone(), resumed)?;

        let is_at_risk =
            stop.is_some() || start.elapsed() >= LITTLE_WORK || self.developer.runs_foreign_code(&self.session);
        let is_new = stored.as_ref() != Some(&part.header.samples);
        if is_new && is_at_risk {
            self.save(&part);
        }
        // In an animation, an unfinished frame would pass for a finished one.
        if stop.is_some() && self.arguments.fps.is_some() {
            return Ok(stop);
        }
        let completion = Completion::samples(part.header.samples.len() as u32, share.len() as u32);
        let written = self.write_samples(&part, stored.is_some(), &completion);
        let must_note_image = stop.is_some() && self.files.images.unfinished.is_some();
        if must_note_image || written.is_err() && is_new && !is_at_risk {
            self.save(&part);
        }
        written.map(|()| stop)
    }

    /// Takes the samples in `share` that `resumed` lacks, and returns the mean of all, with why it stopped short if it did.
    fn take_samples(&mut self, frame: u32, share: Range<u32>, resumed: Option<Part>) -> Result<(Part, Option<Stop>)> {
        let first = resumed.as_ref().map_or(share.start, |part| part.header.samples.end);
        let mut sampler = Sampler::start(&mut self.session, share.clone(), first);
        let start = self.stats.start_image();
        let mut stop = None;
        while !self.session.renderer.progress().is_finished() && stop.is_none() {
            sampler.submit_batch(&mut self.session)?;
            self.stats.collect(&mut self.session.gpu);
            stop = self.clock.stop();
            if self.clock.is_checkpoint_due() && stop.is_none() {
                let part = self.mean_so_far(frame, resumed.as_ref())?;
                sampler.bar.suspend(|| self.save(&part));
            }
        }
        self.session.gpu.wait_idle()?;
        let unit = if resumed.is_some() { "more samples" } else { "samples" };
        self.stats.finish_image(&mut self.session.gpu, start, self.session.renderer.progress().done(), unit);
        sampler.finish(&mut self.session);

        let part = self.mean_so_far(frame, resumed.as_ref())?;
        // A still that has all its samples has nothing left to stop.
        let stop = stop.filter(|_| part.header.samples != share || self.arguments.fps.is_some());
        Ok((part, stop))
    }

    fn mean_so_far(&mut self, frame: u32, resumed: Option<&Part>) -> Result<Part> {
        let (picture, dropped) = sampling::read_mean(&mut self.session)?;
        let progress = self.session.renderer.progress();
        let first = progress.samples().start;
        let mut new = self.part(frame, first..first + progress.done(), picture);
        new.header.dropped_samples = dropped;
        let Some(mut part) = resumed.cloned() else { return Ok(new) };
        part.append(&new)?;
        Ok(part)
    }

    fn write_samples(&mut self, part: &Part, is_resumed: bool, completion: &Completion) -> Result<()> {
        let developed = if self.arguments.writes_a_part() {
            let bad = BadPixels::of(&part.picture).map(|bad| (bad, "the samples".into()));
            Developed { bytes: part.encode()?, bad }
        } else {
            let stored_count = is_resumed.then_some(completion.done);
            let image = self.developer.develop(&mut self.session, &part.picture, stored_count, &mut self.stats)?;
            self.developer.encode(image, completion)?
        };
        part.header.report_dropped(&self.write(part.header.frame, developed, completion)?);
        Ok(())
    }

    /// Runs a real-time pipeline for one image, and writes it.
    fn settle(&mut self, frame: u32) -> Result<Option<Stop>> {
        let first = self.rehearsed.take().map_or_else(|| settling::first_frame(&mut self.session), Ok)?;
        let (due, is_animation) = (self.arguments.frames(), self.arguments.fps.is_some());
        let goes_on = |_| self.clock.stop().is_none();
        let (proof, done) =
            settling::run_frames(first, due, &mut self.session, &self.developer, goes_on, &mut self.stats)?;
        let stop = self.clock.stop().filter(|_| done < due || is_animation);
        if is_animation && (stop.is_some() || self.clock.is_checkpoint_due()) {
            // History cannot be saved, so this checkpoint holds only the frame's number.
            let part = self.part(frame, 0..0, Picture::new(UVec2::ONE, &[Vec4::ZERO]));
            self.save(&part);
        }
        if stop.is_none() || !is_animation {
            let completion = Completion::frames(done, due);
            let image = self.developer.finish(&mut self.session, proof)?;
            let developed = self.developer.encode(image, &completion)?;
            self.write(frame, developed, &completion)?;
        }
        Ok(stop)
    }

    /// Returns where the image went.
    fn write(&mut self, frame: u32, developed: Developed, completion: &Completion) -> Result<PathBuf> {
        let path = if let Some(video) = &mut self.video {
            video.add_frame(&developed.bytes)?;
            tell(format_args!("Rendered frame {frame} ({})", self.stats.summary()));
            self.arguments.output.clone()
        } else {
            let path = self.files.images.write(frame, &developed.bytes, completion)?;
            tell(format_args!("Wrote {} ({})", path.display(), self.stats.summary()));
            path
        };
        developed.bad.inspect(|(bad, source)| tell(bad.describe(&path, source)));
        Ok(path)
    }

    /// Ends the video, if the output is one, with however many of its `due` frames it has been given.
    pub fn write_video(&mut self, due: u32) -> Result<()> {
        let Some(video) = self.video.take() else { return Ok(()) };
        let completion = Completion::frames(video.frames, due);
        ensure!(video.frames > 0, "the render stopped before its first frame was finished, so there is no video");
        let mut bytes = video.finish()?;
        if !completion.is_finished() {
            bytes.extend(completion.mp4_box());
        }
        let path = self.files.images.write(0, &bytes, &completion)?;
        tell(format_args!("Wrote {} ({completion})", path.display()));
        Ok(())
    }

    fn part(&mut self, frame: u32, samples: Range<u32>, picture: Picture) -> Part {
        let total_samples = self.session.renderer.options.film.samples;
        let (lineage, shard) = (self.lineage.get().clone(), self.arguments.shard());
        let header =
            Header { lineage, shard, frame, samples, total_samples, unfinished_image: None, dropped_samples: None };
        Part { header, picture }
    }

    /// Does nothing for a video, which cannot be resumed.
    fn save(&mut self, part: &Part) {
        if self.video.is_some() {
            return self.clock.note_checkpoint();
        }
        let mut part = part.clone();
        part.header.unfinished_image.clone_from(&self.files.images.unfinished);
        self.files.checkpoint.save(&part);
        self.clock.note_checkpoint();
    }
}
