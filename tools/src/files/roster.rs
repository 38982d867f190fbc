//! The one owner of a command's files: it knows all that is read and written, and refuses any overlap.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::output::OutputFile;
use super::place::{FileKey, is_stream};

/// The inputs and outputs of a command, which may be added in any order.
#[derive(Default)]
pub(crate) struct Roster {
    inputs: HashMap<FileKey, PathBuf>,
    outputs: HashMap<FileKey, PathBuf>,
}

impl Roster {
    /// Fails if an output would replace one of these files.
    pub fn add_inputs(&mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<()> {
        for path in paths {
            let (path, key) = (path.as_ref(), FileKey::of(path.as_ref()));
            if let Some(output) = self.outputs.get(&key) {
                return refuse(output, path);
            }
            self.inputs.insert(key, path.into());
        }
        Ok(())
    }

    /// Fails if `path` cannot be written, or is an input or another output.
    pub fn add_output(&mut self, path: impl Into<PathBuf>) -> Result<OutputFile> {
        let output = OutputFile::new(path)?;
        self.note_output(output.path())?;
        Ok(output)
    }

    /// The same for a file in a folder that has taken an output already, which is quicker to check.
    pub fn add_neighbour(&mut self, path: PathBuf) -> Result<OutputFile> {
        let output = OutputFile::in_known_folder(path)?;
        self.note_output(output.path())?;
        Ok(output)
    }

    fn note_output(&mut self, path: &Path) -> Result<()> {
        let key = FileKey::of(path);
        if let Some(other) = self.inputs.get(&key).or(self.outputs.get(&key).filter(|_| !is_stream(path))) {
            return refuse(path, other);
        }
        self.outputs.insert(key, path.into());
        Ok(())
    }
}

fn refuse(output: &Path, other: &Path) -> Result<()> {
    let spelling = if other == output { String::new() } else { format!(", as {}", other.display()) };
    bail!("cannot write {}: the command also uses that file{spelling}", output.display())
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs;
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn no_spelling_hides_a_file() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name);
        fs::create_dir(path("sub")).unwrap();
        fs::write(path("old"), "").unwrap();
        fs::hard_link(path("old"), path("hard")).unwrap();
        for (to, name) in [("old", "soft"), ("new", "dangling"), (".", "here")] {
            symlink(to, path(name)).unwrap();
        }
        for other in ["hard", "soft", "sub/../old", "here/old"] {
            let (mut input_first, mut output_first) = (Roster::default(), Roster::default());
            input_first.add_inputs([path("old")]).unwrap();
            output_first.add_output(path(other)).unwrap();
            assert!(input_first.add_output(path(other)).is_err() && output_first.add_inputs([path("old")]).is_err());
        }
        let mut roster = Roster::default();
        roster.add_output(path("new")).unwrap();
        for other in ["dangling", "sub/../new", "here/new"] {
            assert!(roster.add_output(path(other)).is_err(), "{other}");
        }
        roster.add_output(path("sub/new")).unwrap();
    }
}
