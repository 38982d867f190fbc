//! Sizes batches of samples: long enough to keep the GPU busy, short enough for a desktop to stay responsive.

use std::collections::VecDeque;

use glam::UVec2;
use lucerna_framegraph::Gpu;

/// How many paths a batch traces before any time is known: little enough for the slowest GPU, or for a CPU.
const FIRST_PATHS: [u64; 2] = [1 << 20, 1 << 14];
/// The most that one batch may grow over the last measured one, in case that was too short to time well.
const MOST_GROWTH: f64 = 256.0;

pub(crate) struct Pacer {
    target_ms: f64,
    batch: u32,
    /// The number and the batch of each frame whose time is not known yet.
    in_flight: VecDeque<(u64, u32)>,
}

impl Pacer {
    pub fn new(gpu: &Gpu, size: UVec2, target_ms: f64) -> Self {
        let paths = FIRST_PATHS[usize::from(gpu.device().info().is_software)];
        let batch = (paths / size.as_u64vec2().element_product().max(1)).clamp(1, 16) as u32;
        Self { target_ms, batch, in_flight: VecDeque::new() }
    }

    /// The samples for the next frame. Call this after [`Gpu::graph`], which waits for an earlier frame to finish.
    pub fn next_batch(&mut self, gpu: &Gpu) -> u32 {
        let newest = gpu.timings();
        while let Some((frame, batch)) = self.in_flight.pop_front_if(|(frame, _)| *frame <= newest.frame) {
            if frame == newest.frame && batch > 0 {
                self.batch = scaled(batch, newest.gpu_ms, self.target_ms);
            }
        }
        self.batch
    }

    pub fn note_submitted(&mut self, frame: u64, batch: u32) {
        self.in_flight.push_back((frame, batch));
    }
}

/// The batch that takes `target_ms`, if this one took `measured_ms`.
fn scaled(batch: u32, measured_ms: f64, target_ms: f64) -> u32 {
    let growth = if measured_ms > 0.0 { (target_ms / measured_ms).min(MOST_GROWTH) } else { 1.0 };
    ((f64::from(batch) * growth) as u32).max(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_measurement_sizes_the_batch_within_limits() {
        assert_eq!(scaled(2, 1.0, 50.0), 100);
        assert_eq!(scaled(8, 200.0, 50.0), 2);
        assert_eq!(scaled(1, 900.0, 50.0), 1);
        assert_eq!(scaled(1, 1e-6, 50.0), 256);
        assert_eq!(scaled(3, 0.0, 50.0), 3);
    }
}
