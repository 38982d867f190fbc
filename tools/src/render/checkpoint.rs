//! The file beside the output from which a render can go on.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};

use super::part::Part;
use super::{RenderArguments, signals};
use crate::console::tell;
use crate::files::{OutputFile, Roster, is_same_file, move_aside};

pub(super) struct Checkpoint {
    file: OutputFile,
    /// What an earlier render's checkpoint is renamed to, with a number if that is taken.
    aside: PathBuf,
    /// Whether the file holds this render.
    is_ours: bool,
    /// The copy in the folder for temporary files, while that is newer because the file cannot be written.
    rescued: Option<PathBuf>,
    is_last_save_good: bool,
}

impl Checkpoint {
    pub fn path_for(arguments: &RenderArguments) -> PathBuf {
        // The shards of an animation share one output name.
        let shard = arguments.shard.filter(|_| arguments.fps.is_some()).map(|shard| format!("-{}", shard.index));
        arguments.output.with_added_extension(format!("checkpoint{}.exr", shard.unwrap_or_default()))
    }

    /// Also returns the file to go on from.
    pub fn open(arguments: &RenderArguments, roster: &mut Roster) -> Result<(Self, Option<PathBuf>)> {
        let path = Self::path_for(arguments);
        // In an animation, a number alone would make it another shard's checkpoint.
        let aside = if arguments.fps.is_some() { path.with_extension("earlier.exr") } else { path.clone() };
        let source = arguments.resume.clone().and_then(|named| named.or_else(|| path.is_file().then(|| path.clone())));
        let is_ours = source.as_ref().is_some_and(|source| is_same_file(source, &path));
        let file = roster.add_neighbour(path)?;
        Ok((Self { file, aside, is_ours, rescued: None, is_last_save_good: false }, source))
    }

    pub fn path(&self) -> &Path {
        self.file.path()
    }

    /// Makes it no more readable than the image whose samples it holds.
    pub fn guard_like(&mut self, image: &Path) {
        self.file.guard_like(image);
    }

    /// A checkpoint that cannot be written is no reason to stop a render, so a failure is a warning.
    pub fn save(&mut self, part: &Part) {
        let saved = signals::shielded(|| self.write_or_rescue(&part.encode()?));
        self.is_last_save_good = saved.inspect_err(|error| tell(format_args!("warning: {error:#}"))).is_ok();
    }

    /// Whether the newest samples that were saved are where `--resume` looks for them.
    pub fn is_in_place(&self) -> bool {
        self.is_last_save_good
    }

    fn write_or_rescue(&mut self, bytes: &[u8]) -> Result<()> {
        let Err(error) = self.write(bytes) else {
            self.rescued.take().inspect(|copy| remove(copy));
            return Ok(());
        };
        let Ok(copy) = self.file.rescue(bytes) else { return Err(error) };
        let error = anyhow!("{error:#}; it was saved as {} instead", copy.display());
        self.rescued.replace(copy).inspect(|older| remove(older));
        Err(error)
    }

    /// The checkpoint of an earlier render may hold hours of work, so it is moved aside and never replaced.
    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        if !self.is_ours && self.path().is_file() {
            let aside = move_aside(self.path(), &self.aside)?;
            tell(format_args!("An earlier render's checkpoint is now {}", aside.display()));
        }
        self.file.write(bytes)?;
        self.is_ours = true;
        Ok(())
    }

    /// Call this once all that the render promised is on disk.
    pub fn remove(&mut self) {
        if std::mem::take(&mut self.is_ours) {
            remove(self.path());
        }
        self.rescued.take().inspect(|copy| remove(copy));
    }

    /// Adds how to go on, if there is a checkpoint to go on from.
    pub fn with_advice(&self, reason: anyhow::Error) -> anyhow::Error {
        match &self.rescued {
            Some(copy) => anyhow!("{reason:#}\nThe same command with --resume={} goes on", copy.display()),
            None if self.is_ours => {
                anyhow!("{reason:#}\nThe same command with --resume goes on from {}", self.path().display())
            }
            None => reason,
        }
    }
}

fn remove(path: &Path) {
    if let Err(error) = fs::remove_file(path) {
        tell(format_args!("warning: cannot remove {}: {error}", path.display()));
    }
}
