//! Loads glTF 2.0 assets.

mod accessors;
mod animations;
mod components;
mod container;
mod draco;
mod drivers;
mod expansion;
mod hierarchy;
mod json;
mod json_path;
mod materials;
mod meshes;
mod meshopt;
mod morphs;
mod nodes;
mod optics;
mod pointers;
mod primitives;
mod repeats;
mod schema;
mod survey;
mod textures;
mod topology;
mod variants;

use std::fmt::Display;
use std::path::Path;

use crate::diagnostics::Diagnostics;
use crate::files::{self, Folder};
use crate::finishing::finish_model;
use crate::limits::Budget;
use crate::{Error, Scene};

/// A document and the data that it refers to.
struct Source<'a> {
    path: &'a Path,
    folder: &'a Folder,
    document: &'a schema::Document,
    buffers: container::Buffers<'a>,
}

impl Source<'_> {
    fn budget(&self) -> &Budget {
        &self.folder.budget
    }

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
    let fault = |cause| Error::new(path.display(), cause);
    let (json, binary_chunk) = container::split(bytes).map_err(fault)?;
    let text = files::text(json);
    // Some exporters pad a GLB's JSON with zeros.
    let text = text.trim_end_matches(['\0', ' ']);
    let (folder, mut diagnostics) = (Folder::around(path), Diagnostics::default());
    let json_loan = folder.budget.lend(json::parsed_bytes(text)).map_err(fault)?;
    let (json, mut document) = json::parse(text, path, &mut diagnostics)?;
    repeats::merge(&mut document, &folder);
    let buffers = container::Buffers::new(&document, &folder, binary_chunk);
    let source = Source { path, folder: &folder, document: &document, buffers };
    if document.asset.version.split('.').next() != Some("2") {
        return Err(source.error("asset.version", format!("only glTF 2 can be read, not {:?}", document.asset.version)));
    }
    let visits = hierarchy::walk(&source)?;
    let shown = hierarchy::Shown::new(&document, &visits);
    survey::survey(&json, &source, &shown, &mut diagnostics);
    let mut of_variants = variants::lists(&source)?;
    survey::survey_variants(&json, &source, &shown, &mut of_variants);
    let animated = pointers::find_all(&json, &document);
    drop((json, json_loan));

    expansion::charge_nodes(&source, &visits)?;
    let (meshes, images) =
        meshes::build_all(&source, &shown.meshes, &animated, &mut diagnostics, &mut of_variants, report)?;
    let mut scene = Scene::default();
    let objects = meshes.iter().map(|mesh| mesh.objects.clone()).collect();
    let placed = nodes::add_all(&source, &visits, objects, &mut scene, &mut diagnostics)?;
    let driven = drivers::add_all(&document, &animated, (&meshes, images), &placed, &mut scene);
    scene.variants = variants::read_all(&source, &placed, meshes, of_variants)?;
    expansion::check_room_for_keys(&source)?;
    scene.animations = animations::read_all(&source, &placed, &scene, (&animated, &driven), &mut diagnostics)?;
    let mut owners = vec![0; scene.nodes.len()];
    for (index, node) in placed.iter().enumerate() {
        owners[node.holders.clone()].fill(index);
    }
    let place_of = |holder: usize| source.place(format!("nodes[{}]", owners[holder]));
    finish_model(scene, path, &folder, &place_of, diagnostics)
}
