//! A shader's files as they are written, for a caller that must know something of it before it can be compiled.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::includes::Unit;
use super::watched::Watched;
use crate::ShaderSources;
use crate::declare::bindings::Variant;

/// A shader, or a file that it includes.
#[derive(Clone, Debug)]
pub struct ShaderFile {
    /// Its path among the sources, as in `lib/view.hlsl`.
    pub path: String,
    /// What messages call it: its path on disk if it has one.
    pub name: String,
    /// As written.
    pub text: String,
    /// Whether it is generated, or comes from a place that is [`unchecked`](ShaderSources::unchecked).
    pub is_stock: bool,
}

/// The files of each shader that has been asked for. They are read again only when one changes.
#[derive(Default)]
pub(crate) struct KnownFiles(FxHashMap<SmolStr, (Watched, Arc<[ShaderFile]>)>);

impl KnownFiles {
    pub fn of(&mut self, sources: &ShaderSources, shader: &str) -> Arc<[ShaderFile]> {
        let known = self.0.get(shader);
        if let Some((_, files)) = known.filter(|(watched, _)| !watched.has_changed()) {
            return files.clone();
        }
        let mut watched = Watched::default();
        let Ok(unit) = Unit::gather(sources, shader, &Variant::default(), &mut watched) else {
            // An editor may remove a file for a moment as it saves.
            return known.map(|(_, files)| files.clone()).unwrap_or_default();
        };
        let files = unit.files.into_iter().map(|file| ShaderFile {
            path: file.path,
            name: file.name,
            text: file.text,
            is_stock: !file.is_checked,
        });
        let files: Arc<[ShaderFile]> = files.collect();
        self.0.insert(shader.into(), (watched, files.clone()));
        files
    }
}
