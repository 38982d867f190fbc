//! Counts work that runs in parallel.

use std::sync::atomic::{AtomicUsize, Ordering};

/// Reports the share of a known number of tasks that is done.
pub struct TaskCounter<'a> {
    report: &'a (dyn Fn(f32) + Sync),
    done: AtomicUsize,
    total: usize,
}

impl<'a> TaskCounter<'a> {
    pub fn new(total: usize, report: &'a (dyn Fn(f32) + Sync)) -> Self {
        Self { report, done: AtomicUsize::new(0), total }
    }

    /// Counts the task that gave `result`.
    pub fn count<T>(&self, result: T) -> T {
        let done = self.done.fetch_add(1, Ordering::Relaxed) + 1;
        (self.report)(done as f32 / (self.total + 1) as f32);
        result
    }
}
