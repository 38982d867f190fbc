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
    let document: schema::Document = parse(text, path)?;
    let folder = Folder::around(path);
    let buffers = container::Buffers::new(&document, &folder, binary_chunk);
    let source = Source { path, folder: &folder, document: &document, buffers };
    if !document.asset.version.starts_with("2.") {
        return Err(source.error("asset.version", format!("only glTF 2 can be read, not {:?}", document.asset.version)));
    }
    let mut gaps = Gaps::default();
    survey::survey(&parse(text, path)?, &source, &mut gaps)?;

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
    Ok(Scene { unsupported: gaps.finish(), files: folder.used_files(), ..scene })
}

fn parse<T: serde::de::DeserializeOwned>(text: &str, path: &Path) -> Result<T, Error> {
    serde_json::from_str(text).map_err(|error| Error::new(format!("{}:{}", path.display(), error.line()), error))
}
