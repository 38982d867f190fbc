//! Rebuilds pipelines on another thread when their files change, so that no frame waits for it.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::Duration;

use super::library::{COMPILER_STACK_BYTES, Library};
use crate::device::lock;

/// Polling sees every kind of save on every file system, including a new file renamed over the old one.
const POLL_INTERVAL: Duration = Duration::from_millis(150);

/// The thread, which stops when this is dropped.
pub(crate) struct Reloader {
    stop: mpsc::Sender<()>,
    thread: Option<JoinHandle<()>>,
}

impl Reloader {
    pub fn start(library: Arc<Library>) -> Self {
        let (stop, stopped) = mpsc::channel();
        let watch = move || {
            let mut pause = POLL_INTERVAL;
            while stopped.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
                pause = if rebuild_one(&library) { Duration::ZERO } else { POLL_INTERVAL };
            }
        };
        let thread =
            std::thread::Builder::new().name("shader reload".into()).stack_size(COMPILER_STACK_BYTES).spawn(watch);
        Self { stop, thread: thread.inspect_err(|error| tracing::warn!("shaders will not be reloaded: {error}")).ok() }
    }
}

impl Drop for Reloader {
    fn drop(&mut self) {
        let _ = self.stop.send(());
        if let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
    }
}

/// Rebuilds one pipeline in use whose files have changed. Returns whether there was one.
fn rebuild_one(library: &Library) -> bool {
    let in_use: Vec<_> = (lock(&library.shelf).recent())
        .filter(|(_, entry)| entry.current.is_ok())
        .map(|(key, entry)| (*key, entry.recipe.clone(), entry.watched.clone()))
        .collect();
    let Some((key, recipe, _)) = in_use.into_iter().find(|(.., watched)| watched.has_changed()) else { return false };
    let (built, watched) = library.build(&recipe);
    if let Err(error) = &built {
        tracing::error!("{error}");
    }
    if let Some(entry) = lock(&library.shelf).entries.get_mut(&key) {
        entry.watched = Arc::new(watched);
        (entry.edit_error, entry.edited) = (built.as_ref().err().cloned(), built.ok());
    }
    true
}
