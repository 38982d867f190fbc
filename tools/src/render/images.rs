//! Where a render's images go. One that was stopped or resumed never replaces a better one.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::RenderArguments;
use super::output_kind::OutputKind;
use super::sequence::numbered;
use crate::console::tell;
use crate::files::{Completion, OutputFile, Roster, move_aside, short_hash_of};

pub(super) struct RenderedImages {
    /// One for each frame, from `first_frame` on.
    files: Vec<OutputFile>,
    first_frame: u32,
    /// For a still or a video, where the image so far goes if a better one has the output's name.
    spare: Option<OutputFile>,
    is_resumed: bool,
    /// The hash of the unfinished image that was last written. It marks a PFM file or a table, which cannot state its [`Completion`].
    pub unfinished: Option<String>,
}

/// What is in a file's place, compared with an image that is to go there.
enum Occupant {
    /// Nothing, an unfinished image, or one with no more samples.
    Replaceable,
    Better(Completion),
    Unknown,
}

impl RenderedImages {
    /// An animation's files are added once its length is known.
    pub fn open(arguments: &RenderArguments, roster: &mut Roster) -> Result<Self> {
        let is_resumed = arguments.resume.is_some();
        let mut images = Self { files: Vec::new(), first_frame: 0, spare: None, is_resumed, unfinished: None };
        if arguments.writes_numbered_files() {
            // This checks the folder, before a scene is loaded for nothing.
            OutputFile::new(&arguments.output)?;
        } else {
            images.files.push(roster.add_output(&arguments.output)?);
            let mut spare = roster.add_neighbour(with_tag(&arguments.output, "unfinished"))?;
            spare.guard_like(&arguments.output);
            images.spare = Some(spare);
        }
        Ok(images)
    }

    pub fn add_frames(&mut self, pattern: &Path, frames: Range<u32>, roster: &mut Roster) -> Result<()> {
        self.first_frame = frames.start;
        self.files = frames.map(|frame| roster.add_neighbour(numbered(pattern, frame))).collect::<Result<_>>()?;
        Ok(())
    }

    pub fn path(&self, frame: u32) -> &Path {
        self.file(frame).path()
    }

    fn file(&self, frame: u32) -> &OutputFile {
        &self.files[(frame - self.first_frame) as usize]
    }

    /// Fails if the render would end by replacing a better image, which one that is resumed must not.
    pub fn check(&self, frame: u32, finished: &Completion) -> Result<()> {
        if let Occupant::Better(found) = self.occupant(self.file(frame), finished) {
            let (path, Completion { done, unit, .. }) = (self.path(frame).display(), found);
            let advice = "Choose another output, or leave out --resume to replace it";
            bail!("{path} holds {done} {unit}, and this render only {}\n{advice}", finished.done);
        }
        Ok(())
    }

    /// Returns where the image went.
    pub fn write(&mut self, frame: u32, bytes: &[u8], completion: &Completion) -> Result<PathBuf> {
        let file = self.file(frame).clone();
        if completion.is_finished() {
            self.write_finished(&file, bytes, completion)?;
            return Ok(file.path().into());
        }
        let is_replaceable = matches!(self.occupant(&file, completion), Occupant::Replaceable);
        let file = match self.spare.as_ref().filter(|_| !is_replaceable) {
            Some(spare) => {
                tell(format_args!("{} stays as it is, since it may be the better image", file.path().display()));
                spare
            }
            None => &file,
        };
        file.write_or_rescue(bytes)?;
        self.unfinished = OutputKind::of(file.path())?.is_marked_by_hash().then(|| short_hash_of(bytes));
        Ok(file.path().into())
    }

    fn write_finished(&self, file: &OutputFile, bytes: &[u8], completion: &Completion) -> Result<()> {
        let path = file.path();
        let is_in_doubt = self.is_resumed && !matches!(self.occupant(file, completion), Occupant::Replaceable);
        let mut file = file.clone();
        if is_in_doubt && fs::read(path).ok().is_none_or(|found| found != bytes) {
            let aside = move_aside(path, &with_tag(path, "earlier"))?;
            tell(format_args!(
                "The image that was at {} may be the better one, and is now {}",
                path.display(),
                aside.display()
            ));
            file.guard_like(&aside);
        }
        file.write_or_rescue(bytes)?;
        if let Some(spare) = self.spare.as_ref().filter(|spare| self.is_unfinished(spare)) {
            fs::remove_file(spare.path()).ok();
        }
        Ok(())
    }

    fn occupant(&self, file: &OutputFile, new: &Completion) -> Occupant {
        if !file.has_contents() || self.is_unfinished(file) {
            return Occupant::Replaceable;
        }
        match Completion::read_from(file).filter(|found| found.unit == new.unit) {
            Some(found) if found.done > new.done => Occupant::Better(found),
            Some(_) => Occupant::Replaceable,
            None => Occupant::Unknown,
        }
    }

    fn is_unfinished(&self, file: &OutputFile) -> bool {
        let has_hash = |hash: &String| fs::read(file.path()).is_ok_and(|bytes| short_hash_of(bytes) == *hash);
        match Completion::read_from(file) {
            Some(completion) => !completion.is_finished(),
            None => file.has_contents() && self.unfinished.as_ref().is_some_and(has_hash),
        }
    }
}

/// `a.png` becomes `a.png.TAG.png`.
fn with_tag(path: &Path, tag: &str) -> PathBuf {
    path.with_added_extension(tag).with_added_extension(path.extension().unwrap_or_default())
}
