//! Notices when the files that a shader was read from change.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rustc_hash::FxHashMap;

/// Files on disk, each with its time and size when it was read, or `None` if it was not there.
#[derive(Clone, Default)]
pub(crate) struct Watched(FxHashMap<PathBuf, Option<(SystemTime, u64)>>);

impl Watched {
    pub fn add(&mut self, path: &Path) {
        self.0.entry(path.to_owned()).or_insert_with(|| stamp(path));
    }

    /// Those that were there.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.0.iter().filter(|(_, stamp)| stamp.is_some()).map(|(path, _)| path)
    }

    pub fn has_changed(&self) -> bool {
        self.0.iter().any(|(path, known)| stamp(path) != *known)
    }
}

fn stamp(path: &Path) -> Option<(SystemTime, u64)> {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}
