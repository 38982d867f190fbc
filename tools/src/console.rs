//! Standard output and standard error. The `println!` family panics at a closed pipe or a full disk, so it is not used.

use std::fmt::Display;
use std::io::{ErrorKind, Write, stderr, stdout};

use anyhow::{Context, Result};

/// Prints a command's result, and ends the line.
pub(crate) fn print(text: impl Display) -> Result<()> {
    match writeln!(stdout(), "{text}") {
        // The reader, such as `head`, has all that it wants.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

/// Prints a message for the user. A log that cannot be written is no reason to stop a render.
pub(crate) fn tell(text: impl Display) {
    writeln!(stderr(), "{text}").ok();
}
