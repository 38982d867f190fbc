//! The text of a saved view, which is TOML. Every later release has to open what this one writes.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use toml::{Spanned, Value};

use super::camera::SavedCamera;
use crate::editing::edits::EntityEdit;
use crate::editing::fields::shortened;

pub(crate) const EXTENSION: &str = "lucerna";
const VERSION: u32 = 1;
const HEADING: &str =
    "# A view of a scene, with its settings and edits. Every Lucerna command opens this as a scene.\n";

pub(crate) fn is_saved_view(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(EXTENSION))
}

/// Spans are those of the text that was read.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ViewContents {
    pub version: u32,
    /// Relative to the file's folder. With none, it is the program's own scene.
    pub scene: Option<PathBuf>,
    /// By their names on the command line.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub options: BTreeMap<String, Spanned<Value>>,
    /// The switches and settings that are not at their defaults, of any pipeline.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub passes: BTreeMap<String, PassChoice>,
    pub camera: Option<Spanned<SavedCamera>>,
    #[serde(rename = "edit", skip_serializing_if = "Vec::is_empty")]
    pub edits: Vec<Spanned<EntityEdit>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected true, false or a number")]
pub(crate) enum PassChoice {
    Switch(bool),
    Setting(f32),
}

/// A value that was not read from a file.
pub(crate) fn unplaced<T>(value: T) -> Spanned<T> {
    Spanned::new(0..0, value)
}

impl ViewContents {
    pub fn to_text(&self) -> Result<String> {
        let table = shortened(Value::try_from(Self { version: VERSION, ..self.clone() })?);
        Ok(format!("{HEADING}{}", toml::to_string(&table)?))
    }
}

/// A saved view, and where it came from.
#[derive(Debug, Default)]
pub(crate) struct SavedView {
    pub path: PathBuf,
    pub text: String,
    pub contents: ViewContents,
}

impl SavedView {
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(path, lucerna_content::read_text(path)?)
    }

    pub fn parse(path: &Path, text: String) -> Result<Self> {
        /// What every version starts with.
        #[derive(Deserialize)]
        struct Versioned {
            version: Spanned<u32>,
        }

        let mut view = Self { path: path.into(), text, contents: ViewContents::default() };
        let Versioned { version } = view.deserialize()?;
        if *version.get_ref() != VERSION {
            let place = view.place(version.span());
            bail!("{place}: this release of Lucerna reads version {VERSION}, and the file has version {version}");
        }
        view.contents = view.deserialize()?;
        if let Some(camera) = &view.contents.camera
            && let Err(problem) = camera.get_ref().check()
        {
            bail!("{}: the camera makes no image: {problem}", view.place(camera.span()));
        }
        Ok(view)
    }

    /// The file and the line.
    pub fn place(&self, span: Range<usize>) -> String {
        let line = 1 + self.text.bytes().take(span.start).filter(|&byte| byte == b'\n').count();
        format!("{}:{line}", self.path.display())
    }

    /// A file that this one names, as the program finds it.
    pub fn resolve(&self, named: &Path) -> PathBuf {
        self.path.parent().unwrap_or(Path::new("")).join(named)
    }

    fn deserialize<T: DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(&self.text)
            .map_err(|error| anyhow!("{}: {}", self.place(error.span().unwrap_or_default()), error.message()))
    }
}
