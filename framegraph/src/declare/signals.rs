//! Orders a frame against a program's own Vulkan work.

use crate::{Graph, RawSignal};

impl Graph {
    /// Holds all of this frame back until `signal`. Work submitted earlier to the same queue needs no such wait.
    ///
    /// # Safety
    /// The semaphore must be this device's, and live until the frame has finished. The work that signals a binary one
    /// must be submitted before the frame is. If the frame fails before it runs, it waits for nothing.
    pub unsafe fn wait_for(&mut self, signal: RawSignal) {
        self.waits.push(signal);
    }

    /// Gives `signal` when all of this frame has finished.
    ///
    /// # Safety
    /// The semaphore must be this device's, and live until the frame has finished. By then a binary one must be
    /// unsignalled, and a timeline one below the value. If the frame fails before it runs, it signals nothing.
    pub unsafe fn signal(&mut self, signal: RawSignal) {
        self.signals.push(signal);
    }
}
