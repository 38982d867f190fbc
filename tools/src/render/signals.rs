//! Ctrl-C and SIGTERM. The first asks a render to stop, and a second ends the process even if the render is stuck.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::thread::{self, sleep};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::console::tell;

const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// `timeout` and some schedulers send each signal twice, to the process and to its group. That counts as one.
const ECHO: Duration = Duration::from_millis(100);
/// A render that is not stuck gets this long after the first signal, so an impatient second one costs no samples.
const GRACE: Duration = Duration::from_secs(2);
/// How long a second signal waits for a checkpoint that is being written.
const LONGEST_SAVE: Duration = Duration::from_secs(30);

static IS_STOP_WANTED: AtomicBool = AtomicBool::new(false);
static IS_SAVING: AtomicBool = AtomicBool::new(false);

/// From here on, a first signal no longer ends the process.
pub(super) fn catch() -> Result<()> {
    static CAUGHT: OnceLock<std::io::Result<()>> = OnceLock::new();
    let start = || {
        let has_arrived = Arc::new(AtomicBool::new(false));
        for signal in [SIGINT, SIGTERM] {
            signal_hook::flag::register(signal, has_arrived.clone())?;
        }
        thread::Builder::new().name("signals".into()).spawn(move || watch(&has_arrived)).map(drop)
    };
    CAUGHT.get_or_init(start).as_ref().map_err(|error| anyhow!("cannot catch signals: {error}")).copied()
}

pub(super) fn is_stop_wanted() -> bool {
    IS_STOP_WANTED.load(Ordering::Relaxed)
}

/// Runs `save`, which a second signal does not cut short.
pub(super) fn shielded<T>(save: impl FnOnce() -> T) -> T {
    IS_SAVING.store(true, Ordering::Relaxed);
    let result = save();
    IS_SAVING.store(false, Ordering::Relaxed);
    result
}

fn watch(has_arrived: &AtomicBool) {
    wait_until(|| has_arrived.load(Ordering::Relaxed));
    IS_STOP_WANTED.store(true, Ordering::Relaxed);
    let first = Instant::now();
    sleep(ECHO);
    has_arrived.store(false, Ordering::Relaxed);

    wait_until(|| has_arrived.load(Ordering::Relaxed) && first.elapsed() >= GRACE);
    let second = Instant::now();
    wait_until(|| !IS_SAVING.load(Ordering::Relaxed) || second.elapsed() >= LONGEST_SAVE);
    tell("error: interrupted twice. If there is a checkpoint, the same command with --resume goes on from it");
    // An ordinary exit runs the driver's handlers, which wait for the device.
    signal_hook::low_level::exit(1);
}

fn wait_until(is_so: impl Fn() -> bool) {
    while !is_so() {
        sleep(POLL_INTERVAL);
    }
}
