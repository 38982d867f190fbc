//! Renders a still as the command does, and keeps it in memory.

use std::path::Path;
use std::time::Instant;

use anyhow::Result;

use super::develop::{Developer, FinishedImage};
use super::sampling::{self, Sampler};
use super::stats::Stats;
use super::{RenderArguments, matte, rehearse, settling};
use crate::Session;
use crate::console::tell;
use crate::files::{ImageFormat, Picture};

/// What warnings call the image, in place of a file's name.
const IMAGE_NAME: &str = "the image";

pub(crate) struct MemoryRender {
    pub arguments: RenderArguments,
    developer: Developer,
    /// Whether the passes have been rehearsed as they are now.
    is_checked: bool,
}

impl MemoryRender {
    pub fn new(arguments: RenderArguments) -> Result<Self> {
        Ok(Self { developer: Developer::new(&arguments)?, arguments, is_checked: false })
    }

    /// Adds what the arguments need to a session whose passes have just been set up.
    pub fn set_up(&self, session: &mut Session) {
        session.wrapped_progressive = None;
        if let Some(seconds) = self.arguments.shutter {
            session.renderer.options.film.shutter = seconds;
        }
        if self.arguments.alpha {
            matte::install(session, ImageFormat::Exr);
        }
    }

    /// Notes that the passes have changed.
    pub fn check_again(&mut self) {
        self.is_checked = false;
    }

    /// The names of the picture's channels: the colours, alpha, and then the layers as they were asked for.
    pub fn channels(&self) -> Vec<&'static str> {
        let layers = self.arguments.layers.iter().flat_map(|layer| layer.channels()).copied();
        ["R", "G", "B"].into_iter().chain(self.arguments.alpha.then_some("A")).chain(layers).collect()
    }

    /// Returns the picture and each pass's time. It stops early once `goes_on`, given the steps done and due, says no.
    pub fn render(
        &mut self,
        session: &mut Session,
        goes_on: &mut dyn FnMut(u32, u32) -> bool,
    ) -> Result<(Picture, Vec<(String, f64)>)> {
        let (mut stats, time) = (Stats::new(Instant::now()), session.world.time());
        let image = if session.is_progressive() {
            self.trace(session, &mut stats, goes_on)?
        } else {
            let (first, due) = (settling::first_frame(session)?, self.arguments.frames());
            self.developer.check_output(session, &first.output)?;
            let goes_on = |done| goes_on(done, due);
            let (proof, _) = settling::run_frames(first, due, session, &self.developer, goes_on, &mut stats)?;
            self.developer.finish(session, proof)?
        };
        if session.world.time() != time {
            // Motion blur has moved it on.
            session.set_time(time);
        }
        session.renderer.progress_mut().blurs_motion = false;
        image.bad.inspect(|(bad, source)| tell(bad.describe(Path::new(IMAGE_NAME), source)));
        let pass_times = stats.pass_times(session.is_progressive()).map(|(name, time)| (name.into(), time));
        Ok((image.picture, pass_times.collect()))
    }

    fn trace(
        &mut self,
        session: &mut Session,
        stats: &mut Stats,
        goes_on: &mut dyn FnMut(u32, u32) -> bool,
    ) -> Result<FinishedImage> {
        if !self.is_checked {
            rehearse(&self.arguments, session, &self.developer)?;
            self.is_checked = true;
        }
        let due = session.renderer.options.film.samples;
        let mut sampler = Sampler::start(session, 0..due, 0);
        loop {
            sampler.submit_batch(session)?;
            stats.collect(&mut session.gpu);
            let progress = session.renderer.progress();
            if !goes_on(progress.done(), due) || progress.is_finished() {
                break;
            }
        }
        sampler.finish(session);
        let (mean, dropped) = sampling::read_mean(session)?;
        stats.collect(&mut session.gpu);
        dropped.inspect(|dropped| tell(dropped.describe(Path::new(IMAGE_NAME), &session.mode)));
        self.developer.develop(session, &mean, None, stats)
    }
}
