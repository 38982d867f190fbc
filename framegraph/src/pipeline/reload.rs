//! Rebuilds pipelines on another thread when their files change, so that no frame waits for it.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::Duration;

use super::library::{BuildTally, Library};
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
            while stopped.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                rebuild_changed(&library);
            }
        };
        let thread = std::thread::Builder::new().name("shader reload".into()).spawn(watch);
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

/// Rebuilds the pipelines in use whose files have changed. They arrive together, since they may have to agree.
fn rebuild_changed(library: &Library) {
    let in_use: Vec<_> = (lock(&library.shelf).recent())
        .filter(|(_, entry)| entry.current.is_ok())
        .map(|(key, entry)| (*key, entry.recipe.clone(), entry.watched.clone()))
        .collect();
    let changed =
        in_use.into_iter().filter(|(.., watched)| watched.has_changed()).map(|(key, recipe, _)| (key, recipe));
    let rebuilt = library.build(&Vec::from_iter(changed), &BuildTally::default());
    if let Some(error) = rebuilt.iter().find_map(|(_, new)| new.current.as_ref().err()) {
        tracing::error!("{error}");
    }
    let mut shelf = lock(&library.shelf);
    shelf.has_edits |= !rebuilt.is_empty();
    for (key, new) in rebuilt {
        if let Some(entry) = shelf.entries.get_mut(&key) {
            entry.watched = new.watched;
            (entry.edit_error, entry.edited) = (new.current.as_ref().err().cloned(), new.current.ok());
        }
    }
}
