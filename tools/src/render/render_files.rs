//! All the files of one render: its inputs, its images, its checkpoint and its statistics.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Result, ensure};

use super::RenderArguments;
use super::checkpoint::Checkpoint;
use super::images::RenderedImages;
use super::part::Part;
use crate::Session;
use crate::files::{OutputFile, Roster, WriteLock, is_same_file};

/// Knows them all before the first sample.
pub(super) struct RenderFiles {
    pub images: RenderedImages,
    pub checkpoint: Checkpoint,
    pub stats: Option<OutputFile>,
    /// The file that the render goes on from.
    pub source: Option<PathBuf>,
    roster: Roster,
    /// The checkpoint as it was before it was read.
    checkpoint_stamp: Option<(SystemTime, u64)>,
    locks: Vec<WriteLock>,
}

impl RenderFiles {
    /// Checks what the command line names.
    pub fn open(arguments: &RenderArguments) -> Result<Self> {
        let mut roster = Roster::default();
        let mut images = RenderedImages::open(arguments, &mut roster)?;
        let stats = arguments.stats.as_ref().map(|path| roster.add_output(path)).transpose()?;
        let path = Checkpoint::path_for(arguments);
        // A second render is refused at once, and not after it has loaded its scene.
        drop(take_locks(arguments)?);
        let checkpoint_stamp = stamp(&path);

        let (mut checkpoint, source) = Checkpoint::open(arguments, &mut roster)?;
        checkpoint.guard_like(&arguments.output);
        // A checkpoint, or a part that is finished in place, is replaced only by more of its own samples.
        let grows = |source: &PathBuf| {
            is_same_file(source, &path) || arguments.writes_a_part() && is_same_file(source, &arguments.output)
        };
        roster.add_inputs(source.iter().filter(|source| !grows(source)))?;
        if path.is_file() && arguments.kind()?.is_marked_by_hash() {
            images.unfinished = Part::read(&path).ok().and_then(|part| part.header.unfinished_image);
        }
        Ok(Self { images, checkpoint, stats, source, roster, checkpoint_stamp, locks: Vec::new() })
    }

    /// Adds an animation's frames, once the scene has said how many there are.
    pub fn add_frames(&mut self, arguments: &RenderArguments, mut frames: Range<u32>) -> Result<()> {
        if arguments.writes_numbered_files() {
            self.images.add_frames(&arguments.output, frames.clone(), &mut self.roster)?;
            frames.next().inspect(|&first| self.checkpoint.guard_like(self.images.path(first)));
        }
        Ok(())
    }

    /// Adds what the scene and the shaders were read from.
    pub fn add_inputs(&mut self, session: &Session) -> Result<()> {
        self.roster.add_inputs(session.inputs())
    }

    /// Keeps other renders out from here on. It comes late, because a signal that ends the process while the scene
    /// loads would leave the locks' files behind.
    pub fn lock(&mut self, arguments: &RenderArguments) -> Result<()> {
        self.locks = take_locks(arguments)?;
        let path = self.checkpoint.path();
        ensure!(
            stamp(path) == self.checkpoint_stamp,
            "another render changed {} while this one started",
            path.display()
        );
        Ok(())
    }
}

/// The shards of an animation write different frames, so there only the checkpoint is locked.
fn take_locks(arguments: &RenderArguments) -> Result<Vec<WriteLock>> {
    let single = Some(arguments.output.clone()).filter(|_| !arguments.writes_numbered_files());
    let paths = single.into_iter().chain([Checkpoint::path_for(arguments)]);
    paths.filter_map(|path| WriteLock::take(&path).transpose()).collect()
}

fn stamp(path: &Path) -> Option<(SystemTime, u64)> {
    let metadata = path.metadata().ok().filter(|metadata| metadata.is_file())?;
    Some((metadata.modified().ok()?, metadata.len()))
}
