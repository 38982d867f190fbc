//! Standard output and standard error. The `println!` family panics at a closed pipe or a full disk, so it is not used.
//!
//! Messages quote scene files, which must not be able to drive a terminal, so all that is printed is made plain here.

use std::fmt::{Display, Write as _};
use std::io::{self, ErrorKind, Write, stderr, stdout};

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

/// Prints a command's result, and ends the line.
pub(crate) fn print(text: impl Display) -> Result<()> {
    match writeln!(stdout(), "{}", plain(text)) {
        // The reader, such as `head`, has all that it wants.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

/// Prints a message for the user. A log that cannot be written is no reason to stop a render.
pub(crate) fn tell(text: impl Display) {
    writeln!(stderr(), "{}", plain(text)).ok();
}

/// Drawn only on a terminal, and cleared when it is dropped.
pub(crate) fn progress_bar(length: u32, unit: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} {msg}, {elapsed} gone, {eta} left");
    ProgressBar::new(length.into()).with_style(style.expect("the template is valid")).with_message(unit)
}

/// Text from a file, kept to one line so that no part of it passes for a message of the program's.
pub(crate) fn one_line(text: impl Display) -> String {
    text.to_string().replace('\n', "\\n")
}

/// An error and its causes, as users see them.
pub fn describe(error: &anyhow::Error) -> String {
    let text = |cause: &(dyn std::error::Error + 'static)| {
        if cause.is::<lucerna_content::Error>() { one_line(cause) } else { cause.to_string() }
    };
    error.chain().map(text).collect::<Vec<_>>().join(": ")
}

/// Spells out each character that a terminal would obey, in a way that is also valid inside a JSON string.
fn plain(text: impl Display) -> String {
    let mut plain = String::new();
    for character in text.to_string().chars() {
        let reorders_text = matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if reorders_text || character.is_control() && !matches!(character, '\n' | '\t') {
            let _ = write!(plain, "\\u{:04x}", u32::from(character));
        } else {
            plain.push(character);
        }
    }
    plain
}

/// Sends the libraries' warnings to standard error, unless the program has a subscriber of its own.
pub fn print_warnings() {
    let log =
        tracing_subscriber::fmt().with_writer(|| PlainLog).without_time().with_target(false).log_internal_errors(false);
    let levels = Targets::new().with_default(Level::WARN).with_target("winit", Level::ERROR);
    log.finish().with(levels).try_init().ok();
}

/// Standard error for the libraries' log, which writes each message at once.
struct PlainLog;

impl Write for PlainLog {
    fn write(&mut self, message: &[u8]) -> io::Result<usize> {
        tell(String::from_utf8_lossy(message).trim_end());
        Ok(message.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lines_and_tabs_reach_the_terminal() {
        assert_eq!(plain("é\t\x1b[2J\r\u{9b}\u{202e}\x07\n"), "é\t\\u001b[2J\\u000d\\u009b\\u202e\\u0007\n");
    }
}
