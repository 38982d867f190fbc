//! Which file a path stands for, whatever its links and its spelling.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// As many links as Linux follows.
const MOST_LINKS: usize = 40;

/// Equal for any two paths to one file, whether it exists yet or not.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum FileKey {
    /// The device and the inode, which also see through hard links, mounts and a file system that ignores case.
    #[cfg(unix)]
    Existing(u64, u64),
    Named(PathBuf),
}

impl FileKey {
    pub fn of(path: &Path) -> Self {
        #[cfg(unix)]
        if let Ok(found) = fs::metadata(path) {
            use std::os::unix::fs::MetadataExt;
            return Self::Existing(found.dev(), found.ino());
        }
        Self::Named(path.canonicalize().or_else(|_| target(path)).unwrap_or_else(|_| path.into()))
    }
}

pub(crate) fn is_same_file(first: &Path, second: &Path) -> bool {
    FileKey::of(first) == FileKey::of(second)
}

/// The file that writing to `path` makes or replaces: for a link, the one that it points to.
pub(super) fn target(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { break };
        let folder = folder.canonicalize().unwrap_or_else(|_| folder.into());
        let place = folder.join(name);
        match fs::read_link(&place) {
            Ok(next) if !is_descriptor(&place) => path = folder.join(next),
            _ => return Ok(place),
        }
    }
    Ok(path)
}

/// Whether `path` is written to and not replaced: a pipe, a device, or what `/dev/stdout` has been sent to.
pub(super) fn is_stream(path: &Path) -> bool {
    let is_open_already = || target(path).is_ok_and(|target| is_descriptor(&target));
    fs::metadata(path).is_ok_and(|found| !found.is_dir() && (!found.is_file() || is_open_already()))
}

fn is_descriptor(path: &Path) -> bool {
    path.starts_with("/proc") && path.parent().is_some_and(|folder| folder.ends_with("fd"))
}

/// `path`, or if something is there already, the first free one of `stem-2.extension`, `stem-3.extension` and so on.
pub(crate) fn unused_path(path: &Path) -> PathBuf {
    let numbered = (2..).map(|number| {
        let mut name = path.file_stem().unwrap_or_default().to_owned();
        name.push(format!("-{number}."));
        name.push(path.extension().unwrap_or_default());
        path.with_file_name(name)
    });
    let is_free = |path: &PathBuf| fs::symlink_metadata(path).is_err();
    std::iter::once(path.into()).chain(numbered).find(is_free).expect("some number is free")
}

/// Renames the file at `path` to the [`unused_path`] for `aside`, and returns that.
pub(crate) fn move_aside(path: &Path, aside: &Path) -> Result<PathBuf> {
    let rename = || {
        let (from, to) = (target(path)?, unused_path(aside));
        // What a link points to may be on another file system.
        let to =
            if path.is_symlink() { unused_path(&from.with_file_name(to.file_name().unwrap_or_default())) } else { to };
        fs::rename(from, &to).map(|()| to)
    };
    rename().with_context(|| format!("cannot move {}", path.display()))
}
