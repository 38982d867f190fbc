//! When a render has to stop, and when to save a checkpoint.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::{RenderArguments, signals};

const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(60);

/// Why a render ended early.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stop {
    TimeLimit,
    /// Ctrl-C, or SIGTERM.
    Signal,
}

pub(super) struct Clock {
    start: Instant,
    time_limit: Duration,
    checkpoint_interval: Duration,
    last_checkpoint: Instant,
}

impl Clock {
    /// From here on, a signal asks the render to stop and no longer ends the process.
    pub fn new(start: Instant, arguments: &RenderArguments) -> Result<Self> {
        signals::catch()?;
        Ok(Self {
            start,
            time_limit: arguments.time_limit.unwrap_or(Duration::MAX),
            checkpoint_interval: arguments.checkpoint_every.unwrap_or(CHECKPOINT_INTERVAL),
            last_checkpoint: Instant::now(),
        })
    }

    pub fn stop(&self) -> Option<Stop> {
        let signal = signals::is_stop_wanted().then_some(Stop::Signal);
        signal.or((self.start.elapsed() >= self.time_limit).then_some(Stop::TimeLimit))
    }

    pub fn is_checkpoint_due(&self) -> bool {
        self.last_checkpoint.elapsed() >= self.checkpoint_interval
    }

    pub fn note_checkpoint(&mut self) {
        self.last_checkpoint = Instant::now();
    }
}
