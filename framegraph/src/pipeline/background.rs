//! Builds the pipelines that a frame lacks while the caller goes on.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::thread::JoinHandle;

use super::library::{BuildTally, Library};
use crate::declare::pass::ShaderWork;

/// Shaders that are being compiled for [`Gpu::compile_in_background`](crate::Gpu::compile_in_background).
///
/// Dropping it waits for those that have been started, and leaves out the rest.
pub struct Compilation {
    total: usize,
    tally: Arc<BuildTally>,
    thread: Option<JoinHandle<()>>,
}

impl Compilation {
    pub(crate) fn start<'a>(library: &Arc<Library>, works: impl Iterator<Item = &'a ShaderWork>) -> Self {
        let (_, missing) = library.look_up(works);
        let mut compilation = Self { total: missing.len(), tally: Arc::default(), thread: None };
        if !missing.is_empty() {
            let (library, tally) = (library.clone(), compilation.tally.clone());
            let build = move || library.shelve(library.build(&missing, &tally));
            // If there is no thread to be had, `submit` compiles them.
            compilation.thread = std::thread::Builder::new().name("shader compilation".into()).spawn(build).ok();
        }
        compilation
    }

    /// How many pipelines were missing.
    pub fn total(&self) -> usize {
        self.total
    }

    /// How many of them have been built.
    pub fn done(&self) -> usize {
        self.tally.finished.load(Ordering::Relaxed)
    }

    /// Whether the graph can now be submitted with no wait for a compiler.
    pub fn is_finished(&self) -> bool {
        self.thread.as_ref().is_none_or(JoinHandle::is_finished)
    }
}

impl Drop for Compilation {
    fn drop(&mut self) {
        self.tally.started.store(self.total, Ordering::Relaxed);
        if let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
    }
}
