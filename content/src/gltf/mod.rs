//! Loads glTF 2.0 assets.

mod accessors;
mod animations;
mod container;
mod draco;
mod hierarchy;
mod materials;
mod meshes;
mod meshopt;
mod nodes;
mod primitives;
mod schema;
mod survey;
mod textures;

use std::fmt::Display;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use crate::files::{self, Folder};
use crate::gaps::Gaps;
use crate::progress::Progress;
use crate::{Error, Scene};

/// A document and the data that it refers to.
struct Source<'a> {
    path: &'a Path,
    folder: &'a Folder,
    document: &'a schema::Document,
    buffers: container::Buffers<'a>,
}

impl Source<'_> {
    /// Names a part of the document, for a message.
    fn place(&self, part: impl Display) -> String {
        format!("{}: {part}", self.path.display())
    }

    fn error(&self, part: impl Display, cause: impl Display) -> Error {
        Error::new(self.place(part), cause)
    }
}

/// Whether a file is glTF, by its name or else its first bytes.
pub fn recognizes(path: &Path, bytes: &[u8]) -> bool {
    let start = files::text(&bytes[..bytes.len().min(256)]);
    matches!(&*files::extension(path), "gltf" | "glb")
        || bytes.starts_with(container::GLB_SIGNATURE)
        || start.trim_start().starts_with('{')
}

/// Loads the asset whose main file is at `path` and holds `bytes`.
pub fn load(path: &Path, bytes: &[u8], report: &(dyn Fn(f32) + Sync)) -> Result<Scene, Error> {
    let (json, binary_chunk) = container::split(bytes).map_err(|cause| Error::new(path.display(), cause))?;
    let text = files::text(json);
    // Some exporters pad a GLB's JSON with zeros.
    let text = text.trim_end_matches('\0');
    let (json, document) = parse(text, path)?;
    let folder = Folder::around(path);
    let buffers = container::Buffers::new(&document, &folder, binary_chunk);
    let source = Source { path, folder: &folder, document: &document, buffers };
    if !document.asset.version.starts_with("2.") {
        return Err(source.error("asset.version", format!("only glTF 2 can be read, not {:?}", document.asset.version)));
    }
    let mut gaps = Gaps::default();
    survey::survey(&json, &source, &mut gaps)?;

    let visits = hierarchy::walk(&source)?;
    let mut shown = vec![false; document.meshes.len()];
    for mesh in visits.iter().filter(|visit| visit.shown).filter_map(|visit| document.nodes[visit.node].mesh) {
        shown.get_mut(mesh).into_iter().for_each(|shown| *shown = true);
    }
    let primitives: usize = document.meshes.iter().map(|mesh| mesh.primitives.len()).sum();
    let meshes =
        meshes::build_all(&source, &shown, &mut gaps, &Progress::new(document.images.len() + primitives, report))?;

    let mut scene = Scene::default();
    let placed = nodes::add_all(&source, &visits, &meshes, &mut scene)?;
    scene.animations = animations::read_all(&source, &placed, &scene.nodes)?;
    gaps.finish(&mut scene);
    Ok(Scene { files: folder.used_files(), ..scene })
}

/// The document as it is written, and in its schema.
fn parse(text: &str, path: &Path) -> Result<(Value, schema::Document), Error> {
    let fault = |error: serde_json::Error| Error::new(format!("{}:{}", path.display(), error.line()), error);
    let mut json = serde_json::from_str(text).map_err(fault)?;
    make_whole_numbers_integers(&mut json);
    // Only reading from the text gives a fault its line.
    let document = schema::Document::deserialize(&json).or_else(|_| serde_json::from_str(text)).map_err(fault)?;
    Ok((json, document))
}

/// glTF lets an integer be written as `4.0` or `4e0`.
fn make_whole_numbers_integers(json: &mut Value) {
    match json {
        Value::Array(items) => items.iter_mut().for_each(make_whole_numbers_integers),
        Value::Object(members) => members.values_mut().for_each(make_whole_numbers_integers),
        _ => {
            if let Some(number) = json.as_f64().filter(|&number| f64::from(number as u32) == number) {
                *json = Value::from(number as u32);
            }
        }
    }
}
