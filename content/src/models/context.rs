//! The state of one model's loading.

use std::fmt::Display;
use std::path::Path;

use super::images::ModelImages;
use super::recipe::MaterialRecipe;
use super::surfaces::{Offer, Surface};
use crate::diagnostics::Diagnostics;
use crate::files::Folder;
use crate::finishing::finish_model;
use crate::limits::{self, Budget};
use crate::shapes::repair;
use crate::{Error, ModelFormat, Node, Scene, TriangleMesh};

/// A model in the making.
pub struct ModelContext<'a> {
    pub path: &'a Path,
    pub folder: &'a Folder,
    pub scene: Scene,
    pub diagnostics: Diagnostics,
    images: ModelImages,
}

impl<'a> ModelContext<'a> {
    pub fn new(path: &'a Path, folder: &'a Folder, model_format: ModelFormat) -> Self {
        let scene = Scene { model_format, ..Scene::default() };
        Self { path, folder, scene, diagnostics: Diagnostics::default(), images: ModelImages::default() }
    }

    pub fn budget(&self) -> &'a Budget {
        &self.folder.budget
    }

    /// Names a part of the file, for a message.
    pub fn place(&self, kind: &str, name: &str) -> String {
        format!("{}: {kind} \"{name}\"", self.path.display())
    }

    /// A fault of the file as a whole.
    pub fn error(&self, cause: impl Display) -> Error {
        Error::new(self.path.display(), cause)
    }

    /// Decodes, in parallel, the images of these materials.
    pub fn decode_images<'r>(
        &mut self,
        recipes: impl IntoIterator<Item = &'r MaterialRecipe>,
        report: &(dyn Fn(f32) + Sync),
    ) -> Result<(), Error> {
        let wanted = recipes.into_iter().flat_map(MaterialRecipe::images);
        self.images.decode(wanted.collect(), self.folder, &mut self.diagnostics, report)
    }

    /// Builds a material whose images have been decoded, for meshes that offer this.
    pub fn surface(&mut self, recipe: &MaterialRecipe, offer: Offer) -> Surface {
        Surface::new(recipe, offer, &self.images, &mut self.diagnostics)
    }

    /// Mends a mesh, and gives it the tangents that its surface needs. `origins` has a number for each vertex, or is
    /// empty, and follows vertices that are split.
    pub fn complete(
        &mut self,
        mut mesh: TriangleMesh,
        origins: &mut Vec<u32>,
        surface: &Surface,
        place: &str,
    ) -> Result<TriangleMesh, Error> {
        let fault = |cause| Error::new(place, cause);
        for warning in repair(&mut mesh).warnings {
            self.diagnostics.warn(place, warning);
        }
        let mesh = mesh.checked().map_err(fault)?;
        let Some(mapping) = surface.normal_mapping.filter(|_| !mesh.triangles.is_empty()) else { return Ok(mesh) };
        let (mesh, copied) = mesh.with_tangents_within(&mapping, self.budget()).map_err(fault)?;
        *origins = copied.iter().filter_map(|&vertex| origins.get(vertex as usize).copied()).collect();
        Ok(mesh)
    }

    /// Charges a node, adds it, and returns its index.
    pub fn add_node(&mut self, node: Node) -> Result<usize, Error> {
        if self.scene.nodes.len() == limits::OBJECTS {
            return Err(self.error(format!("the scene has more than the limit of {} objects", limits::OBJECTS)));
        }
        let name = node.name.as_ref().map_or(0, String::len);
        let weights = node.object.as_ref().map_or(0, |object| size_of_val(&*object.morph_weights));
        let charged = self.budget().charge_nodes(1).and_then(|()| self.budget().charge_array::<u8>(name + weights));
        charged.map_err(|cause| self.error(cause))?;
        self.scene.nodes.push(node);
        Ok(self.scene.nodes.len() - 1)
    }

    pub fn finish(self) -> Result<Scene, Error> {
        let Self { path, folder, scene, mut diagnostics, .. } = self;
        if scene.nodes.iter().all(|node| node.object.is_none()) {
            diagnostics.warn(path.display(), "the file has nothing to draw");
        }
        let names = Vec::from_iter(scene.nodes.iter().map(|node| node.name.clone().unwrap_or_default()));
        let place_of = |node: usize| format!("{}: node \"{}\"", path.display(), names[node]);
        finish_model(scene, folder, &place_of, diagnostics)
    }
}
