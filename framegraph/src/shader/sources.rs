//! Where shader files come from.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::path_names::path_named;
use super::watched::Watched;

type Lookup = dyn Fn(&str) -> Option<Cow<'static, [u8]>> + Send + Sync;

#[derive(Clone)]
enum SourceRoot {
    Folder(PathBuf),
    Embedded(Arc<Lookup>),
}

/// The places in which shaders and their includes are looked up, in the order in which they were added.
///
/// A pass may also name a file by its absolute path. An `#include` is looked up beside the including file first, and
/// then from each root.
#[derive(Clone, Default)]
#[must_use]
pub struct ShaderSources {
    /// Each with whether its shaders have their buffer indices checked.
    roots: Vec<(SourceRoot, bool)>,
}

/// A shader file's text, and where it is on disk if it is.
pub(crate) struct SourceFile {
    pub text: String,
    pub path: Option<PathBuf>,
    pub is_checked: bool,
}

impl ShaderSources {
    /// No places yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a folder, whose files can be reloaded when they change.
    pub fn folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.roots.push((SourceRoot::Folder(folder.into()), true));
        self
    }

    /// Adds files held in the program. `lookup` gets a relative path with forward slashes.
    pub fn embedded(mut self, lookup: impl Fn(&str) -> Option<Cow<'static, [u8]>> + Send + Sync + 'static) -> Self {
        self.roots.push((SourceRoot::Embedded(Arc::new(lookup)), true));
        self
    }

    /// Adds one file, given as text.
    pub fn file(self, path: &str, text: impl Into<String>) -> Self {
        let (path, text) = (path.to_owned(), text.into());
        self.embedded(move |wanted| (wanted == path).then(|| text.clone().into_bytes().into()))
    }

    /// Leaves out the test on each buffer access, in shaders that are made wholly of text from the places added so far.
    /// An exact copy of such a file in another place counts too.
    ///
    /// Other shaders behave as in Direct3D, on devices that allow it: a read past the end gives zeros, and a write there
    /// is dropped.
    ///
    /// # Safety
    /// Those shaders must keep within their buffers, with all that passes bind to them and define for them.
    ///
    /// ```compile_fail,E0133
    /// let sources = lucerna_framegraph::ShaderSources::new().unchecked();
    /// ```
    pub unsafe fn unchecked(mut self) -> Self {
        self.roots.iter_mut().for_each(|(_, is_checked)| *is_checked = false);
        self
    }

    /// Adds all the places of `other`, after these.
    pub fn and(mut self, other: ShaderSources) -> Self {
        self.roots.extend(other.roots);
        self
    }

    /// Reads a file, and notes each place on disk that was tried.
    pub(crate) fn read(&self, path: &str, watched: &mut Watched) -> Option<SourceFile> {
        let decode = |bytes: &[u8], path| SourceFile {
            text: encoding_rs::UTF_8.decode(bytes).0.into_owned(),
            path,
            is_checked: true,
        };
        let mut from_disk = |path: PathBuf| {
            watched.add(&path);
            Some(decode(&std::fs::read(&path).ok()?, Some(path)))
        };
        if Path::new(path).is_absolute() {
            return from_disk(path_named(path));
        }
        let mut read_from = |root: &SourceRoot| match root {
            SourceRoot::Folder(folder) => from_disk(folder.join(path_named(path))),
            SourceRoot::Embedded(lookup) => Some(decode(&lookup(path)?, None)),
        };
        let mut roots = self.roots.iter();
        let (source, is_checked) = roots.find_map(|(root, is_checked)| Some((read_from(root)?, *is_checked)))?;
        let mut originals = roots.filter(|(_, is_checked)| !is_checked).filter_map(|(root, _)| read_from(root));
        let is_checked = is_checked && !originals.any(|original| original.text == source.text);
        Some(SourceFile { is_checked, ..source })
    }

    /// A clause that says where `path` was looked for.
    pub(crate) fn describe_search(&self, path: &str) -> String {
        let describe = |(root, _): &(SourceRoot, bool)| match root {
            SourceRoot::Folder(folder) => folder.display().to_string(),
            SourceRoot::Embedded(_) => "the program's own shaders".to_owned(),
        };
        let mut places: Vec<_> = self.roots.iter().filter(|_| Path::new(path).is_relative()).map(describe).collect();
        places.dedup();
        if places.is_empty() { String::new() } else { format!(" in {}", places.join(" or ")) }
    }
}
