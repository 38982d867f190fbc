//! Feeds a progressive pipeline, a batch at a time.

use std::ops::Range;

use anyhow::Result;
use indicatif::ProgressBar;
use lucerna_framegraph::FRAMES_IN_FLIGHT;
use lucerna_passes::progressive::accumulate;

use super::dropped::DroppedTally;
use super::matte;
use super::pacing::Pacer;
use super::shutter::Shutter;
use crate::Session;
use crate::console::progress_bar;
use crate::files::Picture;
use crate::transfer::Download;

/// The aim for one batch. Desktops reset a GPU that is busy for two seconds, and stutter long before.
const BATCH_MS: f64 = 60.0;

/// Runs frames that take no samples, so that uploads, tree builds, compiles and allocations all precede the first.
pub(super) fn warm_up(session: &mut Session) -> Result<()> {
    for _ in 0..FRAMES_IN_FLIGHT {
        let graph = session.gpu.graph();
        session.submit_samples(graph, 0)?;
    }
    session.gpu.wait_idle()?;
    session.gpu.take_timings();
    Ok(())
}

/// The mean of the samples on the GPU, and those that it leaves out.
pub(super) fn read_mean(session: &mut Session) -> Result<(Picture, Option<DroppedTally>)> {
    let pipeline = session.progressive().expect("only a progressive pipeline has samples");
    session.renderer.progress_mut().batch = 0;
    let (mean, dropped, background) = session.submit(|frame| {
        let accumulated = accumulate(frame, &*pipeline);
        let background = matte::find_background(frame.graph).map(|image| Download::new(frame.graph, &image));
        (Download::new(frame.graph, &accumulated.radiance), frame.graph.read_back(accumulated.dropped()), background)
    })?;
    let mut mean = mean.wait(&mut session.gpu)?;
    if let Some(background) = background {
        let scale = session.renderer.options.film.scale;
        mean = matte::remove_background(&mean, &background.wait_texels(&mut session.gpu)?, scale);
    }
    let dropped = DroppedTally::of(dropped.wait(&mut session.gpu)?[0], mean.size.x);
    Ok((mean, dropped))
}

pub(super) struct Sampler {
    pacer: Pacer,
    shutter: Option<Shutter>,
    pub bar: ProgressBar,
    /// How many samples an earlier run took.
    stored: u32,
}

impl Sampler {
    /// Sets the session to take the samples of `share` from `first` on.
    pub fn start(session: &mut Session, share: Range<u32>, first: u32) -> Self {
        session.renderer.progress_mut().restart(first..share.end);
        let shutter = Shutter::open(session);
        session.renderer.progress_mut().blurs_motion = shutter.is_some();
        let stored = first - share.start;
        let bar = progress_bar(share.len() as u32, "samples").with_position(stored.into());
        Self { pacer: Pacer::new(&session.gpu, session.renderer.options.film.size, BATCH_MS), shutter, bar, stored }
    }

    pub fn submit_batch(&mut self, session: &mut Session) -> Result<()> {
        let graph = session.gpu.graph();
        let mut batch = self.pacer.next_batch(&session.gpu);
        if let Some(shutter) = &self.shutter {
            let progress = session.renderer.progress();
            batch = batch.min(shutter.pose_for(session, progress.samples().start + progress.done()));
        }
        let (frame, taken) = session.submit_samples(graph, batch)?;
        self.pacer.note_submitted(frame, taken);
        self.bar.set_position((self.stored + session.renderer.progress().done()).into());
        Ok(())
    }

    /// Leaves the world in the middle of the exposure.
    pub fn finish(self, session: &mut Session) {
        self.shutter.inspect(|shutter| shutter.pose_midway(session));
    }
}
