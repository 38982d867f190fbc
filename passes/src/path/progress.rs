//! Which samples the path tracer has taken, and is to take.

use std::ops::Range;

use lucerna_content::{Film, Filter, Integrator};
use lucerna_engine::view::View;

use crate::Frame;

/// A render without end starts with this many unguided samples, so that a moving camera never waits for training.
const UNGUIDED_PREVIEW: u32 = 16;

/// All that decides what the samples converge to, and which they are.
#[derive(Clone, Debug)]
pub struct Subject {
    view: View,
    scene_version: u64,
    filter: Filter,
    max_depth: u32,
    integrator: Integrator,
}

impl Subject {
    /// What a frame shows.
    pub fn of(frame: &Frame) -> Self {
        let Film { filter, max_depth, integrator, .. } = frame.options.film;
        Self { view: frame.view, scene_version: frame.snapshot().version, filter, max_depth, integrator }
    }

    /// Whether samples of the two can be averaged.
    pub fn is(&self, other: &Self) -> bool {
        let rest = |s: &Self| (s.view.seed, s.scene_version, s.filter, s.max_depth, s.integrator);
        self.view.sees_as(&other.view) && rest(self) == rest(other)
    }
}

/// The path tracer's place in a range of each pixel's samples. Renders of disjoint ranges can be averaged.
#[derive(Clone, Debug)]
pub struct Progress {
    /// The most samples that the next frame takes. With 0 it only prepares the scene and the shaders.
    pub batch: u32,
    samples: Range<u32>,
    done: u32,
    is_trained: bool,
    subject: Option<Subject>,
}

impl Default for Progress {
    /// One sample a frame, without end.
    fn default() -> Self {
        Self { batch: 1, samples: 0..u32::MAX, done: 0, is_trained: false, subject: None }
    }
}

impl Progress {
    /// Drops what has been accumulated, and takes these samples next.
    pub fn restart(&mut self, samples: Range<u32>) {
        (self.samples, self.done, self.is_trained) = (samples, 0, false);
    }

    /// The samples to take in all.
    pub fn samples(&self) -> Range<u32> {
        self.samples.clone()
    }

    /// How many of them the frames declared so far have taken.
    pub fn done(&self) -> u32 {
        self.done
    }

    /// Whether all are taken. Further frames only show the result.
    pub fn is_finished(&self) -> bool {
        self.done as usize >= self.samples.len()
    }

    pub(super) fn first_guided_sample(&self) -> u32 {
        if self.samples.end == u32::MAX { UNGUIDED_PREVIEW } else { 0 }
    }

    /// Whether the guide must be trained before the samples that `advance` last gave. Says so once.
    pub(super) fn needs_training(&mut self, guide_is_lost: bool) -> bool {
        let is_guided = self.samples.start + self.done > self.first_guided_sample();
        let was_trained = std::mem::replace(&mut self.is_trained, is_guided);
        is_guided && (guide_is_lost || !was_trained)
    }

    /// Starts again if the subject has changed or the sums are gone, and returns this frame's samples.
    pub(super) fn advance(&mut self, subject: Subject, sums_are_lost: bool) -> Range<u32> {
        if sums_are_lost || !self.subject.as_ref().is_some_and(|known| known.is(&subject)) {
            self.restart(self.samples());
        }
        self.subject = Some(subject);
        let first = self.samples.start + self.done;
        let count = self.batch.min(self.samples.end.saturating_sub(first));
        self.done += count;
        first..first + count
    }
}
