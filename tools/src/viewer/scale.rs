//! Chooses how much of the window's resolution is shaded.

use crate::RenderScale;
use crate::statistics::median;

/// The scales that `auto` picks from. Each change costs the denoiser its history, so there are few.
const STEPS: [f32; 6] = [1.0, 0.85, 0.7, 0.6, 0.5, 0.4];
const LAST_STEP: usize = STEPS.len() - 1;
/// The GPU time that `auto` holds a frame to.
const FRAME_MS: f64 = 1000.0 / 60.0;
/// A scale is raised only if that should leave this share of the time unused, so that it is not lowered again at once.
const HEADROOM: f64 = 0.2;
/// How many frames each decision is made from.
const MEASURED_FRAMES: usize = 15;

pub(super) struct ScaleControl {
    pub choice: RenderScale,
    /// Indices into [`STEPS`]: for real-time pipelines, and for progressive ones, which a change would restart.
    step: usize,
    progressive_step: usize,
    /// The first that is not known to need too much memory.
    first_fitting: usize,
    recent_ms: Vec<f64>,
}

impl ScaleControl {
    /// A software driver starts at the smallest scale.
    pub fn new(choice: RenderScale, is_software: bool) -> Self {
        let step = if is_software { LAST_STEP } else { 0 };
        Self { choice, step, progressive_step: step, first_fitting: 0, recent_ms: Vec::new() }
    }

    pub fn scale(&self, is_progressive: bool) -> f32 {
        self.choice.fixed().unwrap_or(STEPS[self.step_for(is_progressive)])
    }

    /// Call this with the GPU time of each real-time frame.
    pub fn note_time(&mut self, gpu_ms: f64) {
        self.recent_ms.push(gpu_ms);
        if self.recent_ms.len() < MEASURED_FRAMES {
            return;
        }
        let (measured, now) = (median(self.recent_ms.drain(..)), self.step_for(false));
        // Time goes with the number of pixels.
        let expected = |step: usize| measured * f64::from(STEPS[step] / STEPS[now]).powi(2);
        let fits = |&step: &usize| expected(step) <= FRAME_MS * if step < now { 1.0 - HEADROOM } else { 1.0 };
        if self.choice == RenderScale::Auto {
            self.step = (0..LAST_STEP).find(fits).unwrap_or(LAST_STEP);
        }
    }

    /// Call this when a frame did not fit in memory. Says whether there is a smaller scale to try.
    pub fn note_full_memory(&mut self, is_progressive: bool) -> bool {
        let now = self.step_for(is_progressive);
        let can_shrink = self.choice == RenderScale::Auto && now < LAST_STEP;
        if can_shrink {
            self.first_fitting = now + 1;
            self.recent_ms.clear();
        }
        can_shrink
    }

    /// Call this for another scene, whose needs may be smaller.
    pub fn forget_memory(&mut self) {
        self.first_fitting = 0;
    }

    fn step_for(&self, is_progressive: bool) -> usize {
        self.first_fitting.max(if is_progressive { self.progressive_step } else { self.step })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The scales that are used over many frames, on a GPU that takes this long for one at full size.
    fn run(control: &mut ScaleControl, full_size_ms: f64) -> Vec<f32> {
        let mut scales = Vec::new();
        for _ in 0..20 * MEASURED_FRAMES {
            let scale = control.scale(false);
            // A part of the time does not shrink with the scale.
            control.note_time(full_size_ms * (0.15 + 0.85 * f64::from(scale * scale)));
            scales.push(scale);
        }
        scales.dedup();
        scales
    }

    #[test]
    fn auto_settles_on_a_scale_that_holds_the_frame_time_and_fits_in_memory() {
        let mut control = ScaleControl::new(RenderScale::Auto, false);
        assert_eq!(run(&mut control, 16.0), [1.0]);
        assert_eq!(run(&mut control, 40.0), [1.0, 0.6, 0.5]);
        assert_eq!(control.scale(true), 1.0, "a progressive pipeline keeps its samples");
        assert_eq!(run(&mut control, 5.0), [0.5, 1.0]);
        assert!(control.note_full_memory(false) && control.note_full_memory(false));
        assert_eq!((run(&mut control, 5.0), control.scale(true)), (vec![0.7], 0.7));
        assert_eq!(run(&mut control, 900.0), [0.7, 0.4]);
        assert!(!control.note_full_memory(false));

        control.choice = RenderScale::Fixed(0.9);
        assert_eq!(run(&mut control, 900.0), [0.9]);
    }

    #[test]
    fn auto_never_goes_back_and_forth() {
        for full_size_ms in 1..200 {
            let scales = run(&mut ScaleControl::new(RenderScale::Auto, false), full_size_ms.into());
            assert!(scales.is_sorted_by(|first, second| first > second), "{full_size_ms} ms: {scales:?}");
        }
    }
}
