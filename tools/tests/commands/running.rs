//! A program that runs beside its test.

use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

/// Far longer than anything takes: it only turns a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(180);

/// A process that ends with the test, even if that fails.
pub struct Running(pub Child);

impl Running {
    /// Sends the signal of this name, such as `TERM`.
    pub fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.0.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    pub fn signal_until_it_ends(&mut self, name: &str) -> ExitStatus {
        let start = Instant::now();
        loop {
            if let Some(status) = self.0.try_wait().unwrap() {
                return status;
            }
            assert!(start.elapsed() < PATIENCE, "no signal ended the program");
            self.signal(name);
            std::thread::sleep(Duration::from_millis(200));
        }
    }

    /// Fails if the process ends first.
    #[track_caller]
    pub fn wait_until(&mut self, what: &str, mut is_so: impl FnMut() -> bool) {
        let start = Instant::now();
        while !is_so() {
            assert!(self.0.try_wait().unwrap().is_none(), "the program ended before {what}");
            assert!(start.elapsed() < PATIENCE, "timed out before {what}");
            std::thread::sleep(Duration::from_millis(20));
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}
