//! Keeps two renders from writing one file.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use sha2::{Digest, Sha256};

use super::place::{is_stream, target};
use crate::console::tell;

/// A lock on a hidden file beside another, which is itself replaced at each write and so cannot hold one. The system
/// releases it however the process ends.
pub(crate) struct WriteLock {
    path: PathBuf,
    _file: File,
}

impl WriteLock {
    /// Fails if another process has it. Gives none for a pipe or a device, or where the file system has no locks.
    pub fn take(guarded: &Path) -> Result<Option<Self>> {
        if is_stream(guarded) {
            return Ok(None);
        }
        let target = target(guarded)?;
        let hash = Sha256::digest(target.file_name().unwrap_or_default().as_encoded_bytes());
        let path = target.with_file_name(format!(".lucerna-{:x}.lock", u64::from_le_bytes(hash[..8].try_into()?)));
        loop {
            // Another user's file can be locked too, if it can be read.
            let file = File::create_new(&path).or_else(|_| File::options().append(true).open(&path));
            let locked = file.or_else(|_| File::open(&path)).map_err(TryLockError::Error);
            match locked.and_then(|file| file.try_lock().map(|()| file)) {
                Ok(file) if is_still_at(&file, &path) => return Ok(Some(Self { path, _file: file })),
                // Its last holder removed it after it was opened here.
                Ok(_) => {}
                Err(TryLockError::WouldBlock) => {
                    bail!("cannot write {}: another render is writing it", guarded.display())
                }
                Err(TryLockError::Error(error)) => {
                    tell(format_args!("warning: cannot lock {} against other renders: {error}", guarded.display()));
                    return Ok(None);
                }
            }
        }
    }
}

#[cfg(unix)]
fn is_still_at(file: &File, path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    let inode = |metadata: std::io::Result<fs::Metadata>| metadata.map(|metadata| metadata.ino()).ok();
    inode(file.metadata()) == inode(fs::metadata(path))
}

#[cfg(not(unix))]
fn is_still_at(_: &File, path: &Path) -> bool {
    path.exists()
}

impl Drop for WriteLock {
    fn drop(&mut self) {
        fs::remove_file(&self.path).ok();
    }
}
