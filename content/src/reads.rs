//! Records the bytes that loading really reads, at the one place where files are opened.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use crate::Error;

/// The files that [`record_reads`] saw.
#[derive(Clone, Debug, Default)]
pub struct Reads {
    /// Each file that was read, with the XXH3 hash of its bytes. One that changed between two reads has both.
    pub hashes: BTreeMap<PathBuf, BTreeSet<u128>>,
    /// Each name by which a scene refers to a file, with the path that it stands for. The file may be missing.
    pub names: BTreeMap<String, PathBuf>,
}

thread_local! {
    /// Set on the threads that work for one call of [`record_reads`].
    static RECORD: OnceCell<Arc<Mutex<Reads>>> = const { OnceCell::new() };
}

/// Runs `load` on threads of its own, and returns what it does, with the scene files and images that they read.
pub fn record_reads<T: Send>(load: impl FnOnce() -> T + Send) -> Result<(T, Reads), Error> {
    let record = Arc::<Mutex<Reads>>::default();
    let shared = record.clone();
    let pool = rayon::ThreadPoolBuilder::new().start_handler(move |_| RECORD.with(|own| _ = own.set(shared.clone())));
    let loaded = pool.build().map_err(|error| Error::new("cannot start the loader's threads", error))?.install(load);
    let reads = std::mem::take(&mut *record.lock().unwrap_or_else(PoisonError::into_inner));
    Ok((loaded, reads))
}

pub(crate) fn note_name(path: &Path, name: &str) {
    if let Some(record) = current() {
        record.lock().unwrap_or_else(PoisonError::into_inner).names.insert(name.into(), path.into());
    }
}

pub(crate) fn note_bytes(path: &Path, bytes: &[u8]) {
    if let Some(record) = current() {
        let hash = twox_hash::XxHash3_128::oneshot(bytes);
        record.lock().unwrap_or_else(PoisonError::into_inner).hashes.entry(path.into()).or_default().insert(hash);
    }
}

fn current() -> Option<Arc<Mutex<Reads>>> {
    RECORD.with(|record| record.get().cloned())
}
