//! All the files of one render: its inputs, its images, its checkpoint and its statistics.

use std::ops::Range;
use std::path::PathBuf;

use anyhow::Result;

use super::Arguments;
use super::checkpoint::Checkpoint;
use super::images::Images;
use super::part::Part;
use crate::Session;
use crate::files::{ImageFormat, OutputFile, Roster, WriteLock, is_same_file};

/// Knows them all before the first sample, and keeps other renders from them until it is dropped.
pub(super) struct RenderFiles {
    pub images: Images,
    pub checkpoint: Checkpoint,
    pub stats: Option<OutputFile>,
    /// The file that the render goes on from.
    pub source: Option<PathBuf>,
    roster: Roster,
    _locks: Vec<WriteLock>,
}

impl RenderFiles {
    /// Checks what the command line names.
    pub fn open(arguments: &Arguments) -> Result<Self> {
        let mut roster = Roster::default();
        let mut images = Images::open(arguments, &mut roster)?;
        let stats = arguments.stats.as_ref().map(|path| roster.add_output(path)).transpose()?;
        let path = Checkpoint::path_for(arguments);
        let still = Some(&arguments.output).filter(|_| arguments.fps.is_none());
        let locks = still.into_iter().chain([&path]).filter_map(|path| WriteLock::take(path).transpose());
        let _locks = locks.collect::<Result<_>>()?;

        let (mut checkpoint, source) = Checkpoint::open(arguments, &mut roster)?;
        checkpoint.guard_like(&arguments.output);
        // A checkpoint, or a part that is finished in place, is replaced only by more of its own samples.
        let grows = |source: &PathBuf| {
            is_same_file(source, &path) || arguments.writes_a_part() && is_same_file(source, &arguments.output)
        };
        roster.add_inputs(source.iter().filter(|source| !grows(source)))?;
        if path.is_file() && ImageFormat::of(&arguments.output)? == ImageFormat::Pfm {
            images.unfinished = Part::read(&path).ok().and_then(|part| part.header.unfinished_image);
        }
        Ok(Self { images, checkpoint, stats, source, roster, _locks })
    }

    /// Adds an animation's frames, once the scene has said how many there are.
    pub fn add_frames(&mut self, arguments: &Arguments, mut frames: Range<u32>) -> Result<()> {
        if arguments.fps.is_some() {
            self.images.add_frames(&arguments.output, frames.clone(), &mut self.roster)?;
            frames.next().inspect(|&first| self.checkpoint.guard_like(self.images.path(first)));
        }
        Ok(())
    }

    /// Adds what the scene and the shaders were read from.
    pub fn add_inputs(&mut self, session: &Session) -> Result<()> {
        self.roster.add_inputs(session.inputs())
    }
}
