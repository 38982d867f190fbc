//! Writes a file so that a reader, or a crash, sees the old contents or the new and never a part.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf, is_separator};

use anyhow::{Context, Result, bail};
use tempfile::NamedTempFile;

use super::access::create_like;
use super::place::{is_stream, target, unused_path};

/// A place that is known to take a file.
#[derive(Clone, Debug)]
pub struct OutputFile {
    path: PathBuf,
    /// The file whose permissions it gets, if it is new and that exists.
    model: Option<PathBuf>,
    may_replace: bool,
}

impl OutputFile {
    /// Checks that `path` can be written, and leaves what is there alone.
    pub fn new(path: impl Into<PathBuf>) -> Result<Self> {
        Self::checked(path.into(), true)
    }

    /// The same, without trying the folder.
    pub(super) fn in_known_folder(path: PathBuf) -> Result<Self> {
        let leaves_folder = path.is_symlink();
        Self::checked(path, leaves_folder)
    }

    /// A file at `path`, or with a number added if that is taken, which never replaces another.
    pub(crate) fn unused(path: &Path) -> Result<Self> {
        Ok(Self { may_replace: false, ..Self::new(unused_path(path))? })
    }

    fn checked(path: PathBuf, try_folder: bool) -> Result<Self> {
        let output = Self { path, model: None, may_replace: true };
        output.check(try_folder).with_context(|| output.failure())?;
        Ok(output)
    }

    /// The path as it was given.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// If it is new, gives it the permissions of `model` in place of the user's usual ones.
    pub(crate) fn guard_like(&mut self, model: &Path) {
        self.model = Some(model.into());
    }

    /// Whether writing it would replace anything.
    pub(crate) fn has_contents(&self) -> bool {
        !is_stream(&self.path) && fs::metadata(&self.path).is_ok_and(|found| found.len() > 0)
    }

    /// Replaces the file's contents, and keeps its permissions. If that fails, the old contents stay.
    pub fn write(&self, bytes: impl AsRef<[u8]>) -> Result<()> {
        self.replace(bytes.as_ref()).with_context(|| self.failure())
    }

    /// As [`write`](Self::write), for contents that are costly to make again: if that fails, they go to the folder
    /// for temporary files, and the error says where.
    pub fn write_or_rescue(&self, bytes: &[u8]) -> Result<()> {
        let Err(error) = self.write(bytes) else { return Ok(()) };
        match self.rescue(bytes) {
            Ok(copy) => bail!("{error:#}; it was saved as {} instead", copy.display()),
            Err(_) => Err(error),
        }
    }

    /// Writes a private file of a like name in the folder for temporary files.
    pub(crate) fn rescue(&self, bytes: &[u8]) -> io::Result<PathBuf> {
        let create = |name: &std::ffi::OsStr| {
            let suffix = OsString::from_iter(["-".as_ref(), name]);
            tempfile::Builder::new().prefix("lucerna-").suffix(&suffix).tempfile()
        };
        // The whole name may be too long to add to.
        let short = Path::new("output").with_extension(self.path.extension().unwrap_or_default());
        let mut copy = create(self.path.file_name().unwrap_or_default()).or_else(|_| create(short.as_os_str()))?;
        copy.write_all(bytes)?;
        copy.as_file().sync_all()?;
        Ok(copy.keep()?.1)
    }

    fn failure(&self) -> String {
        format!("cannot write {}", self.path.display())
    }

    fn check(&self, try_folder: bool) -> io::Result<()> {
        let names_folder = self.path.as_os_str().as_encoded_bytes().last().is_some_and(|&end| is_separator(end.into()));
        match fs::metadata(&self.path) {
            _ if names_folder => Err(io::ErrorKind::IsADirectory.into()),
            Ok(found) if found.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
            Ok(found) if found.permissions().readonly() => Err(io::Error::other("the file is read-only")),
            Ok(_) if is_stream(&self.path) => Ok(()),
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
            _ if try_folder => self.draft(&target(&self.path)?)?.as_file().write_all(b"\0"),
            _ => Ok(()),
        }
    }

    fn replace(&self, bytes: &[u8]) -> io::Result<()> {
        if is_stream(&self.path) {
            return File::options().append(true).open(&self.path)?.write_all(bytes);
        }
        let target = target(&self.path)?;
        let draft = self.draft(&target)?;
        draft.as_file().write_all(bytes)?;
        draft.as_file().sync_all()?;
        if self.may_replace { draft.persist(&target) } else { draft.persist_noclobber(&target) }?;
        // This makes the new name outlast a power cut, on the systems that can do it.
        File::open(target.parent().unwrap_or(&target)).and_then(|folder| folder.sync_all()).ok();
        Ok(())
    }

    /// A new file on the target's own file system, where a rename is atomic.
    fn draft(&self, target: &Path) -> io::Result<NamedTempFile> {
        let folder = target.parent().unwrap_or(target);
        if !folder.is_dir() {
            return Err(io::Error::other(format!("there is no folder {}", folder.display())));
        }
        let model = [Some(target), self.model.as_deref()].into_iter().flatten().find(|model| model.is_file());
        tempfile::Builder::new().prefix(".lucerna-").make_in(folder, |path| create_like(path, model))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn checking_leaves_nothing_and_writing_leaves_one_file() {
        let folder = tempfile::tempdir().unwrap();
        let output = OutputFile::new(folder.path().join("été 1.txt")).unwrap();
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
        output.write("old").unwrap();
        output.write("new").unwrap();
        assert_eq!(fs::read_to_string(output.path()).unwrap(), "new");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }

    #[test]
    fn a_reader_of_the_old_file_still_sees_all_of_it() {
        let folder = tempfile::tempdir().unwrap();
        let output = OutputFile::new(folder.path().join("file")).unwrap();
        output.write("old").unwrap();
        let reader = fs::File::open(output.path()).unwrap();
        output.write("newer").unwrap();
        assert_eq!(io::read_to_string(reader).unwrap(), "old");
    }

    #[test]
    fn bad_places_are_refused_with_the_reason() {
        let folder = tempfile::tempdir().unwrap();
        let message = |path: PathBuf| format!("{:#}", OutputFile::new(path).unwrap_err());
        assert!(message(folder.path().join("missing/file")).contains("there is no folder"));
        assert!(message(folder.path().into()).contains("is a directory"));
    }

    #[test]
    fn a_file_that_must_be_new_spares_one_that_has_come_since() {
        let folder = tempfile::tempdir().unwrap();
        let output = OutputFile::unused(&folder.path().join("a.png")).unwrap();
        fs::write(output.path(), "another's").unwrap();
        assert!(output.write("new").is_err());
        assert_eq!(fs::read_to_string(output.path()).unwrap(), "another's");
    }

    #[cfg(unix)]
    #[test]
    fn a_link_stays_a_link() {
        let folder = tempfile::tempdir().unwrap();
        let (link, file) = (folder.path().join("link"), folder.path().join("file"));
        fs::write(&file, "old").unwrap();
        std::os::unix::fs::symlink(&file, &link).unwrap();
        OutputFile::new(&link).unwrap().write("new").unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read_to_string(file).unwrap(), "new");
    }
}
