//! Writes a file so that a reader, or a crash, sees the old contents or the new and never a part.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use tempfile::NamedTempFile;

/// A place that is known to take a file.
#[derive(Clone, Debug)]
pub struct OutputFile {
    path: PathBuf,
}

impl OutputFile {
    /// Checks that `path` can be written, and leaves what is there alone.
    pub fn new(path: impl Into<PathBuf>) -> Result<Self> {
        let output = Self { path: path.into() };
        output.check().with_context(|| output.failure())?;
        Ok(output)
    }

    /// The path as it was given.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Fails if writing it would replace one of `files`, by any name.
    pub fn check_spares(&self, files: &[impl AsRef<Path>]) -> Result<()> {
        let own = target(&self.path)?;
        let is_same = |file: &Path| target(file).is_ok_and(|other| other == own);
        ensure!(
            !files.iter().any(|file| is_same(file.as_ref())),
            "{}: the command also uses that file",
            self.failure()
        );
        Ok(())
    }

    /// Replaces the file's contents. If that fails, the old contents stay.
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

    fn rescue(&self, bytes: &[u8]) -> io::Result<PathBuf> {
        let suffix = format!("-{}", self.path.file_name().unwrap_or_default().display());
        let mut copy = tempfile::Builder::new().prefix("lucerna-").suffix(&suffix).tempfile()?;
        copy.write_all(bytes)?;
        Ok(copy.keep()?.1)
    }

    fn failure(&self) -> String {
        format!("cannot write {}", self.path.display())
    }

    fn check(&self) -> io::Result<()> {
        match fs::metadata(&self.path) {
            Ok(found) if found.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
            Ok(found) if found.permissions().readonly() => Err(io::Error::other("the file is read-only")),
            Ok(found) if !found.is_file() => Ok(()),
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
            _ => self.draft()?.as_file().write_all(b"\0"),
        }
    }

    fn replace(&self, bytes: &[u8]) -> io::Result<()> {
        // A pipe or a device, such as /dev/stdout, has to be written to and not replaced.
        if fs::metadata(&self.path).is_ok_and(|found| !found.is_file()) {
            return fs::write(&self.path, bytes);
        }
        let draft = self.draft()?;
        draft.as_file().write_all(bytes)?;
        draft.as_file().sync_all()?;
        draft.persist(target(&self.path)?)?;
        Ok(())
    }

    /// A new file on the target's own file system, where a rename is atomic.
    fn draft(&self) -> io::Result<NamedTempFile> {
        let target = target(&self.path)?;
        let folder = target.parent().unwrap_or(&target);
        if !folder.is_dir() {
            return Err(io::Error::other(format!("there is no folder {}", folder.display())));
        }
        // `File::create_new` gives the user's usual permissions, where a temporary file's would be private.
        tempfile::Builder::new().prefix(".lucerna-").make_in(folder, |path| fs::File::create_new(path))
    }
}

/// The file that writing to `path` replaces: for a link, the one that it points to.
fn target(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize().or_else(|_| std::path::absolute(path))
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
