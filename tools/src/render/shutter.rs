//! Motion blur: which moment of the exposure each sample sees.
//!
//! The whole world is posed for a run of samples at a time. So all that moves is blurred, with any tracer: transforms,
//! skins, morphs, lights, the camera, and what the app's systems do.

use crate::Session;

/// More samples than this share their moments. Each moment costs an update of the scene and its trees.
const MOST_MOMENTS: u32 = 1024;
/// The share of the exposure over which a real-time pipeline measures motion.
const MOTION_STEP: f32 = 1.0 / 16.0;
const GOLDEN_RATIO: f64 = 1.618_033_988_749_895;

/// The exposure of one image.
pub(super) struct Shutter {
    opens: f32,
    seconds: f32,
    /// How many evenly spread moments there are, and the samples of each.
    moments: u32,
    run: u32,
    /// From one run's moment to the next one's. Any first few runs are spread over the whole exposure.
    stride: u32,
}

impl Shutter {
    /// One that opens at the world's present time, unless the film has none or nothing moves.
    pub fn open(session: &Session) -> Option<Self> {
        let film = &session.renderer.options.film;
        let moves = session.world.duration() > 0.0 || session.app.has_systems();
        // Systems that run in every frame cannot go back in time.
        let is_in_order = session.app.has_frame_systems();
        (film.shutter > 0.0 && moves).then(|| Self::new(session.world.time(), film.shutter, film.samples, is_in_order))
    }

    fn new(opens: f32, seconds: f32, samples: u32, is_in_order: bool) -> Self {
        let run = samples.div_ceil(MOST_MOMENTS).max(1);
        let moments = samples.div_ceil(run).max(1);
        let least_stride = if is_in_order { 1 } else { (f64::from(moments) / GOLDEN_RATIO) as u32 };
        let stride = (least_stride..).find(|&stride| common_divisor(stride, moments) == 1).unwrap_or(1);
        Self { opens, seconds, moments, run, stride }
    }

    /// Poses the world for a sample, and returns how many samples from it on see that pose.
    pub fn pose_for(&self, session: &mut Session, sample: u32) -> u32 {
        session.set_time(self.time_of(sample));
        self.run - sample % self.run
    }

    /// Poses it for the images that are not blurred, such as the depth.
    pub fn pose_midway(&self, session: &mut Session) {
        session.pose(self.opens + self.seconds / 2.0);
    }

    /// Poses it a little before that, so that a real-time pipeline's step from here to the middle gives it motion vectors.
    pub fn pose_before_midway(&self, session: &mut Session) {
        // Systems that run in every frame move only in fixed steps, so they get all the time that there is.
        let share = if session.app.has_frame_systems() { 0.0 } else { 0.5 - MOTION_STEP };
        session.set_time(self.opens + share * self.seconds);
    }

    /// Takes that step.
    pub fn step_to_midway(&self, session: &mut Session) {
        session.set_time(self.opens + self.seconds / 2.0);
    }

    fn time_of(&self, sample: u32) -> f32 {
        let moment = sample / self.run * self.stride % self.moments;
        self.opens + self.seconds * (moment as f32 + 0.5) / self.moments as f32
    }
}

fn common_divisor(first: u32, second: u32) -> u32 {
    if second == 0 { first } else { common_divisor(second, first % second) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn samples_cover_the_exposure_evenly_and_so_do_the_first_few() {
        for samples in [1, 2, 100, 256, 4096] {
            let shutter = Shutter::new(2.0, 1.0, samples, false);
            let mean = |count: u32| (0..count).map(|it| f64::from(shutter.time_of(it))).sum::<f64>() / f64::from(count);
            assert!((mean(samples) - 2.5).abs() < 1e-5, "{samples}");
            assert!(samples < 100 || (mean(samples / 4) - 2.5).abs() < 0.05, "{samples}");
        }
        let in_order = Shutter::new(0.0, 1.0, 100, true);
        assert!((0..100).map(|sample| in_order.time_of(sample)).is_sorted());
    }
}
