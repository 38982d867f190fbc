//! Moves a session's world through time: its animation, and the app's systems.

use super::Session;
use crate::{Input, Tick};

/// The time from one frame to the next, where no window sets the pace.
pub(crate) const FRAME_SECONDS: f32 = 1.0 / 60.0;
/// A leap in time is made in at most an hour's worth of steps. Those before them are left out.
const MOST_TICKS: u64 = 60 * 60 * 60;

impl Session {
    /// Poses the scene's animation, and runs the app's systems.
    ///
    /// Those that run in [every frame](crate::App::every_frame) get there in fixed steps, so an image is the same
    /// whichever were rendered before it. They cannot go back.
    pub fn set_time(&mut self, seconds: f32) {
        if !self.app.frame_systems.is_empty() {
            let end = ticks_by(seconds);
            for tick in self.ticks.max(end.saturating_sub(MOST_TICKS))..end {
                self.pose(tick as f32 * FRAME_SECONDS);
                self.tick(if tick == 0 { 0.0 } else { FRAME_SECONDS }, &Input::default());
            }
            self.ticks = self.ticks.max(end);
        }
        self.pose(seconds);
    }

    /// Brings the world to the next frame, which is `seconds` later. With 0, as while it is paused, the pose stays.
    pub fn step(&mut self, seconds: f32) {
        self.step_with(seconds, &Input::default());
    }

    pub(crate) fn step_with(&mut self, seconds: f32, input: &Input) {
        if seconds != 0.0 {
            self.pose(self.world.time() + seconds);
        }
        self.tick(seconds, input);
        self.ticks = ticks_by(self.world.time());
    }

    /// Applies all that depends on the time alone.
    pub(crate) fn pose(&mut self, seconds: f32) {
        self.world.set_time(seconds);
        self.app.systems.iter().for_each(|system| system.borrow_mut()(&mut self.world, seconds));
    }

    fn tick(&mut self, seconds: f32, input: &Input) {
        let draw = &mut self.sketch.borrow_mut().sketch;
        draw.clear();
        for system in &self.app.frame_systems {
            system.borrow_mut()(&mut self.world, &mut Tick { seconds, input, draw });
        }
    }
}

/// How many fixed steps bring the world nearest to this time. The first takes no time.
fn ticks_by(seconds: f32) -> u64 {
    ((seconds / FRAME_SECONDS).round() as u64).saturating_add(1)
}
