//! Why a file could not be loaded.

use std::fmt::Display;

/// A fault in a scene file, or in a file that it refers to.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{location}: {cause}")]
pub struct Error {
    /// The file and line, or the place in a glTF document.
    pub location: String,
    /// What is wrong there.
    pub cause: String,
}

impl Error {
    pub(crate) fn new(location: impl Display, cause: impl Display) -> Self {
        Self { location: location.to_string(), cause: cause.to_string() }
    }
}
