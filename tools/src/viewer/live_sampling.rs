//! Runs pipelines in the window. A progressive one takes as many samples as fit in a frame, and may be denoised.

use std::ops::Range;

use glam::UVec2;
use lucerna_framegraph::Gpu;
use lucerna_passes::progressive::{accumulate, present};
use lucerna_passes::{Frame, Output, Progressive, Renderer, SampleProgress};

use super::live_denoiser::LiveDenoiser;
use crate::App;
use crate::render::pacing::Pacer;

/// The length of frame that batches are sized for.
const FRAME_MS: f64 = 14.0;

pub(super) struct LiveSampling {
    pub denoiser: Option<LiveDenoiser>,
    /// The samples to take in all.
    samples: Range<u32>,
    pacer: Pacer,
    /// The most that this frame takes, and how many it has taken.
    batch: u32,
    taken: u32,
    /// That of each progressive pipeline in this frame, and whether those are all of its pipelines.
    progress: Vec<SampleProgress>,
    are_all_progressive: bool,
}

impl LiveSampling {
    pub fn new(gpu: &Gpu, denoiser: Option<LiveDenoiser>) -> Self {
        Self {
            denoiser,
            samples: 0..u32::MAX,
            pacer: Pacer::new(gpu, UVec2::MAX, FRAME_MS),
            batch: 0,
            taken: 0,
            progress: Vec::new(),
            are_all_progressive: false,
        }
    }

    /// Without a count, sampling never ends.
    pub fn limit(&mut self, count: Option<u32>) {
        self.samples = 0..count.unwrap_or(u32::MAX);
    }

    pub fn begin_frame(&mut self, gpu: &Gpu) {
        (self.batch, self.taken, self.are_all_progressive) = (self.pacer.next_batch(gpu), 0, true);
        self.progress.clear();
    }

    /// Declares the pipeline called `mode` in the frame's view.
    pub fn run(&mut self, frame: &mut Frame, app: &App, mode: &str) -> Output {
        if let Some(pipeline) = app.find_progressive(mode) {
            return self.converge(frame, &*pipeline);
        }
        self.are_all_progressive = false;
        app.find_pipeline(mode).expect("the mode names a pipeline")(frame)
    }

    fn converge(&mut self, frame: &mut Frame, pipeline: &dyn Progressive) -> Output {
        let progress = frame.view_state::<SampleProgress>();
        if progress.samples() != self.samples {
            progress.restart(self.samples.clone());
        }
        progress.batch = self.batch;
        let accumulated = accumulate(frame, pipeline);
        let progress = frame.view_state::<SampleProgress>().clone();
        self.taken = self.taken.max(progress.done() - accumulated.earlier_samples);

        // There is one denoiser, and the frame's first progressive pipeline has it.
        let denoiser = self.denoiser.as_mut().filter(|_| self.progress.is_empty());
        let denoised = denoiser.and_then(|denoiser| denoiser.update(frame, pipeline.name(), &accumulated, &progress));
        self.progress.push(progress);
        present(frame, pipeline, denoised.unwrap_or(accumulated.radiance))
    }

    /// Call this once the frame with this number is submitted.
    pub fn end_frame(&mut self, frame: u64) {
        self.pacer.note_submitted(frame, self.taken);
    }

    /// Drops the samples so far, as when a shader has changed.
    pub fn restart(&mut self, renderer: &mut Renderer) {
        renderer.restart_samples();
        self.progress.iter_mut().for_each(|progress| progress.restart(self.samples.clone()));
    }

    /// The fewest samples that a progressive pipeline on screen has.
    pub fn done(&self) -> u32 {
        self.progress.iter().map(SampleProgress::done).min().unwrap_or(0)
    }

    /// Whether more frames would add nothing to the last one.
    pub fn has_converged(&self) -> bool {
        self.are_all_progressive && self.progress.iter().all(SampleProgress::is_finished)
    }
}
