//! Files of compiled code that any number of processes can share.
//!
//! Each is written under another name and then renamed, so a reader never sees part of one, and each starts with a
//! checksum, so a damaged one reads as absent. The cache only saves time: a failure to write it is logged and no more.

use std::io::Write;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::trust::{create_private_folder, is_private};

/// Beyond this many files, the oldest quarter is removed.
const MOST_ENTRIES: usize = 8192;

#[derive(Clone)]
pub(crate) struct DiskCache {
    folder: Option<PathBuf>,
}

/// A file name that depends on each of `parts`, and on where each ends.
pub(crate) fn key<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> String {
    let hasher = parts
        .into_iter()
        .fold(Sha256::new(), |hasher, part| hasher.chain_update(part.len().to_le_bytes()).chain_update(part));
    hasher.finalize()[..20].iter().map(|byte| format!("{byte:02x}")).collect()
}

impl DiskCache {
    /// What is in the cache gets run, so a folder that other users can write to is not used.
    pub fn new(folder: &Path) -> Self {
        if let Err(error) = create_private_folder(folder) {
            tracing::debug!("cannot make the shader cache in {}: {error}", folder.display());
        }
        let is_usable = is_private(folder);
        if !is_usable && folder.is_dir() {
            tracing::warn!("shaders are not cached, because other users can write to {}", folder.display());
        }
        Self { folder: is_usable.then(|| folder.to_owned()) }
    }

    /// A cache that keeps nothing.
    pub fn none() -> Self {
        Self { folder: None }
    }

    pub fn load(&self, key: &str) -> Option<Vec<u8>> {
        let path = Some(self.folder.as_ref()?.join(key)).filter(|path| is_private(path))?;
        let file = std::fs::read(path).ok()?;
        let (stored, contents) = file.split_at_checked(Sha256::output_size())?;
        (*stored == checksum(key, contents)[..]).then(|| contents.to_vec())
    }

    pub fn store(&self, key: &str, contents: &[u8]) {
        let Some(folder) = &self.folder else { return };
        let write = || -> std::io::Result<()> {
            create_private_folder(folder)?;
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            file.write_all(&checksum(key, contents))?;
            file.write_all(contents)?;
            file.persist(folder.join(key))?;
            Ok(())
        };
        if let Err(error) = write() {
            tracing::debug!("cannot write to the shader cache in {}: {error}", folder.display());
        }
    }

    /// Keeps the folder from growing without end as shaders are edited.
    pub fn prune(&self) {
        let Some(folder) = &self.folder else { return };
        let mut entries: Vec<_> = std::fs::read_dir(folder).into_iter().flatten().flatten().collect();
        if entries.len() > MOST_ENTRIES {
            entries.sort_by_cached_key(|entry| entry.metadata().and_then(|metadata| metadata.modified()).ok());
            entries[..MOST_ENTRIES / 4].iter().for_each(|entry| drop(std::fs::remove_file(entry.path())));
        }
    }
}

fn checksum(key: &str, contents: &[u8]) -> Vec<u8> {
    Sha256::new().chain_update(key).chain_update(contents).finalize().to_vec()
}
