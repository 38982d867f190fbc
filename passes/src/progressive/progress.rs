//! Which samples a view has taken, and is to take.

use std::ops::Range;

/// A view's place in a range of each pixel's samples. Renders of disjoint ranges can be averaged.
#[derive(Clone, Debug)]
pub struct SampleProgress {
    /// The most samples that the next frame takes. With 0 it only prepares the scene and the shaders.
    pub batch: u32,
    /// Whether the samples so far are kept when the scene or the camera changes, as they are for motion blur.
    pub blurs_motion: bool,
    samples: Range<u32>,
    done: u32,
}

impl Default for SampleProgress {
    /// One sample a frame, without end.
    fn default() -> Self {
        Self { batch: 1, blurs_motion: false, samples: 0..u32::MAX, done: 0 }
    }
}

impl SampleProgress {
    /// Drops what has been accumulated, and takes these samples next.
    pub fn restart(&mut self, samples: Range<u32>) {
        (self.samples, self.done) = (samples, 0);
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

    /// This frame's samples, which are no more than `most`.
    pub(super) fn advance(&mut self, most: u32) -> Range<u32> {
        let first = self.samples.start + self.done;
        let count = self.batch.min(most).min(self.samples.end.saturating_sub(first));
        self.done += count;
        first..first + count
    }
}
