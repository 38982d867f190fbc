//! The files that commands write: always whole or not at all, and checked before the work starts.

mod access;
mod completion;
#[cfg(feature = "app")]
mod lock;
mod output;
mod picture;
mod place;
mod roster;

use std::path::Path;

pub(crate) use completion::Completion;
#[cfg(feature = "app")]
pub(crate) use lock::WriteLock;
pub use output::OutputFile;
pub(crate) use picture::PIXELS_PER_TASK;
pub use picture::{ImageFormat, Picture, encode_png};
pub(crate) use place::{is_same_file, move_aside, unused_path};
pub(crate) use roster::Roster;
use sha2::{Digest, Sha256};

/// The SHA-256 of some bytes, in hexadecimal.
pub(crate) fn hash_of(bytes: impl AsRef<[u8]>) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The first 16 digits of that, which tell things apart well enough and fit in a message.
pub(crate) fn short_hash_of(bytes: impl AsRef<[u8]>) -> String {
    hash_of(bytes)[..16].into()
}

/// The SHA-256 of a file, in hexadecimal.
pub(crate) fn sha256(path: &Path) -> std::io::Result<String> {
    std::fs::read(path).map(hash_of)
}
