//! The files that commands write: always whole or not at all, and checked before the work starts.

mod output;
mod picture;

use std::path::{Path, PathBuf};

pub use output::OutputFile;
pub use picture::{ImageFormat, Picture, encode_png};
use sha2::{Digest, Sha256};

/// `path`, or if something is there already, the first free one of `stem-2.extension`, `stem-3.extension` and so on.
pub(crate) fn unused_path(path: &Path) -> PathBuf {
    let (stem, extension) = (path.file_stem().unwrap_or_default(), path.extension().unwrap_or_default());
    let numbered =
        (2..).map(|number| path.with_file_name(format!("{}-{number}.{}", stem.display(), extension.display())));
    std::iter::once(path.into()).chain(numbered).find(|path: &PathBuf| !path.exists()).expect("some number is free")
}

/// The SHA-256 of some bytes, in hexadecimal.
pub(crate) fn hash_of(bytes: impl AsRef<[u8]>) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The same, of a file.
pub(crate) fn sha256(path: &Path) -> std::io::Result<String> {
    std::fs::read(path).map(hash_of)
}
