//! The file beside the output from which a render can go on.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};

use super::Arguments;
use super::part::{Header, Identity, Part, Shard};
use crate::console::tell;
use crate::files::{OutputFile, unused_path};

pub(super) struct Checkpoint {
    path: PathBuf,
    /// The file that the render goes on from.
    source: PathBuf,
    /// Whether the file at `path` holds this render.
    is_ours: bool,
}

impl Checkpoint {
    /// Also returns the part to go on from.
    pub fn open(arguments: &Arguments) -> Result<(Self, Option<Part>)> {
        // The shards of an animation share one output name.
        let shard = arguments.shard.filter(|_| arguments.fps.is_some()).map(|shard| format!("-{}", shard.index));
        let path = arguments.output.with_added_extension(format!("checkpoint{}.exr", shard.unwrap_or_default()));
        let source = match &arguments.resume {
            Some(None) if !path.exists() => {
                tell(format_args!("There is no {} yet, so the render starts from the beginning", path.display()));
                None
            }
            Some(None) => Some(path.clone()),
            Some(Some(file)) => Some(file.clone()),
            None => None,
        };
        let part = source.as_deref().map(Part::read).transpose()?;
        Ok((Self { is_ours: source.as_ref() == Some(&path), source: source.unwrap_or_default(), path }, part))
    }

    /// Refuses to go on from another scene, other settings or another shard.
    pub fn check(&self, found: &Header, identity: &Identity, shard: Shard) -> Result<()> {
        let check = || {
            found.identity.check_against(identity)?;
            ensure!(found.shard == shard, "it is of shard {}, not {shard}", found.shard);
            Ok(())
        };
        check().with_context(|| format!("{} is from another render", self.source.display()))
    }

    /// The checkpoint of an earlier render may hold hours of work, so it is moved aside and never replaced.
    pub fn write(&mut self, part: &Part) -> Result<()> {
        if !self.is_ours && self.path.is_file() {
            let aside = unused_path(&self.path);
            fs::rename(&self.path, &aside).with_context(|| format!("cannot move {}", self.path.display()))?;
            tell(format_args!("An earlier render's checkpoint is now {}", aside.display()));
        }
        OutputFile::new(&self.path)?.write(part.encode()?)?;
        self.is_ours = true;
        Ok(())
    }

    pub fn remove(&self) {
        if self.is_ours
            && let Err(error) = fs::remove_file(&self.path)
        {
            tell(format_args!("warning: cannot remove {}: {error}", self.path.display()));
        }
    }

    /// Adds how to go on, if there is a checkpoint to go on from.
    pub fn with_advice(&self, reason: anyhow::Error) -> anyhow::Error {
        let path = self.path.display();
        if self.is_ours { anyhow!("{reason:#}\nThe same command with --resume goes on from {path}") } else { reason }
    }
}
