//! Reads the options of `lucerna render` from a list of words.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Parser;
use clap::error::ErrorKind;

use crate::App;
use crate::render::RenderArguments;
use crate::usage_error::UsageError;

/// The options that are about files, or about a run of the command.
const OF_THE_COMMAND: [&str; 11] = [
    "output",
    "show",
    "stats",
    "fps",
    "until",
    "time-limit",
    "checkpoint-every",
    "resume",
    "assume-same-scene",
    "shard",
    "help",
];

/// The options that have their effect when the renderer opens.
const OF_THE_OPENING: [&str; 13] = [
    "env",
    "camera",
    "time",
    "look-at",
    "fov",
    "sun",
    "clip",
    "variant",
    "turntable",
    "device",
    "validate",
    "pixel",
    "check-finite",
];

#[derive(Parser)]
#[command(no_binary_name = true)]
struct RenderWords {
    #[command(flatten)]
    arguments: RenderArguments,
}

/// The arguments of a render of this scene to an EXR file.
pub(super) fn parse(app: &App, scene: Option<PathBuf>, words: &[OsString]) -> Result<RenderArguments> {
    if let Some(name) = OF_THE_COMMAND.into_iter().find(|name| given(words, name).next().is_some()) {
        bail!(UsageError(format!("--{name} is only for the command: an open renderer returns its images")));
    }
    let words = words.iter().cloned().chain(["--output=image.exr".into()]);
    let mut arguments = RenderWords::try_parse_from(words).map_err(without_usage)?.arguments;
    arguments.scene.scene = scene;
    arguments.scene = arguments.scene.over_saved()?;
    arguments.check(app)?;
    Ok(arguments)
}

/// Fails if the two lists differ in an option that can no longer have an effect.
pub(super) fn check_unchanged(old: &[OsString], new: &[OsString]) -> Result<()> {
    match OF_THE_OPENING.into_iter().find(|name| given(old, name).ne(given(new, name))) {
        Some(name) => bail!(UsageError(format!("--{name} cannot change once a renderer is open"))),
        None => Ok(()),
    }
}

/// The words that give the option of this name.
fn given<'a>(words: &'a [OsString], name: &str) -> impl Iterator<Item = &'a OsString> {
    let option = format!("--{name}");
    words.iter().filter(move |word| word.to_string_lossy().split('=').next() == Some(&option))
}

/// The parser's message and its suggestion, without what it says of the command line.
fn without_usage(error: clap::Error) -> UsageError {
    let text = error.to_string();
    let mut paragraphs = text.trim_start_matches("error: ").split("\n\n");
    let message = paragraphs.next().unwrap_or_default();
    let tips = paragraphs.next().filter(|_| error.kind() == ErrorKind::UnknownArgument).unwrap_or_default();
    match tips.lines().find(|tip| tip.contains("similar")) {
        Some(tip) => UsageError(format!("{message}\n{tip}")),
        None => UsageError(message.into()),
    }
}
