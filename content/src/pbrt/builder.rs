//! What the steps from a description to a scene share: the version, the loaded files, and all that is built once.

use std::fmt::Display;
use std::path::PathBuf;
use std::sync::Arc;

use glam::{Mat3, Vec3};
use rustc_hash::FxHashMap;

use super::Version;
use super::description::{Description, Reference};
use super::entity::Entity;
use super::images::{self, LoadedImages};
use super::names::Namespace;
use super::report::PbrtReport;
use crate::files::Folder;
use crate::spectrum::Spectrum;
use crate::{Bitmap, Emission, Error, FourierTable, Material, MeasuredBrdf, Medium, Texture, Track, limits};

pub struct Builder<'a> {
    pub description: &'a Description<'a>,
    pub version: Version,
    pub folder: &'a Folder,
    pub images: LoadedImages,
    pub report: PbrtReport,
    /// The response of the film's sensor, with its white balance, which is applied to the lights.
    pub white_balance: Mat3,
    pub default_material: Arc<Material>,
    pub textures: BuiltDefinitions<Texture>,
    pub materials: BuiltDefinitions<Arc<Material>>,
    pub media: BuiltDefinitions<Medium>,
    pub emissions: BuiltDefinitions<Option<Emission>>,
    pub spectrum_files: FxHashMap<PathBuf, Spectrum>,
    pub fourier_files: FxHashMap<PathBuf, Arc<FourierTable>>,
    pub measured_files: FxHashMap<PathBuf, Arc<MeasuredBrdf>>,
    /// The tracks of all that moves.
    pub motion: Vec<Track>,
    /// The definitions being built, each within the one before, and the parts that each has so far.
    building: Vec<(usize, usize)>,
}

/// By index into the definitions: the value, and the number of parts of its own kind that it is made of.
pub type BuiltDefinitions<T> = FxHashMap<usize, (T, usize)>;

impl<'a> Builder<'a> {
    pub fn new(description: &'a Description, folder: &'a Folder, images: LoadedImages, report: PbrtReport) -> Self {
        let version = report.version;
        Self {
            description,
            version,
            folder,
            images,
            report,
            white_balance: Mat3::IDENTITY,
            default_material: Arc::new(Material {
                convention: version.convention(),
                ..Material::diffuse(Vec3::splat(0.5))
            }),
            textures: BuiltDefinitions::default(),
            materials: BuiltDefinitions::default(),
            media: BuiltDefinitions::default(),
            emissions: BuiltDefinitions::default(),
            spectrum_files: FxHashMap::default(),
            fourier_files: FxHashMap::default(),
            measured_files: FxHashMap::default(),
            motion: Vec::new(),
            building: Vec::new(),
        }
    }

    pub fn unsupported(&mut self, entity: &Entity, feature: impl Display) {
        self.report.diagnostics.add(entity.location(), feature);
    }

    /// The image that a texture, material or light names, if it names one. One that is missing, or that pbrt-v3 would
    /// do without, is listed as unsupported, with the caller's `stand_in`.
    pub fn image(&mut self, entity: &Entity, stand_in: &str) -> Result<Option<Arc<Bitmap>>, Error> {
        let Some(request) = images::request(entity, self.version, self.folder)? else { return Ok(None) };
        let path = request.path.clone();
        let image = self.images.entry(request).or_insert_with_key(|request| images::load(request, self.folder));
        match image.clone() {
            Ok(image) => return Ok(Some(image)),
            Err(_) if !path.exists() => {
                self.unsupported(entity, format!("the missing image \"{}\" ({stand_in})", path.display()));
            }
            Err(cause) if self.version == Version::V3 => {
                self.unsupported(entity, format!("the image {cause} ({stand_in})"))
            }
            Err(cause) => return Err(entity.error(cause)),
        }
        Ok(None)
    }

    /// What a name means to the directive that uses it. If nothing, pbrt-v3 goes on with the `outcome`.
    pub fn resolve(
        &mut self,
        namespace: Namespace,
        name: &str,
        Reference(user, order): Reference,
        outcome: &str,
    ) -> Result<Option<usize>, Error> {
        let found = self.description.names.find(namespace, name, order, self.version);
        if found.is_none() {
            self.report.tolerate(user.location.error(namespace.undefined(name)), outcome)?;
        }
        Ok(found)
    }

    /// Builds a definition the first time that it is used. Refuses one that is made of itself or of too much.
    pub fn once<T: Clone>(
        &mut self,
        index: usize,
        cache: fn(&mut Self) -> &mut BuiltDefinitions<T>,
        build: impl FnOnce(&mut Self, &'a Entity<'a>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let definitions = &self.description.definitions;
        let entity = &definitions[index];
        if !cache(self).contains_key(&index) {
            if self.building.iter().any(|outer| outer.0 == index) {
                return Err(entity.error(format!("\"{}\" is made of itself", entity.directive.names[0])));
            }
            if self.building.len() == limits::NESTING {
                return Err(
                    entity.error(format!("definitions are nested deeper than the limit of {}", limits::NESTING))
                );
            }
            self.building.push((index, 1));
            let value = build(self, entity)?;
            let parts = self.building.pop().map_or(1, |(_, parts)| parts);
            if parts > limits::PARTS {
                return Err(entity.error(format!("this is made of {parts} parts, and the limit is {}", limits::PARTS)));
            }
            cache(self).insert(index, (value, parts));
        }
        let (value, parts) = cache(self)[&index].clone();
        let is_texture = |entity: &Entity| entity.directive.keyword == super::syntax::Keyword::Texture;
        if let Some((outer, total)) = self.building.last_mut()
            && is_texture(&definitions[*outer]) == is_texture(entity)
        {
            *total += parts;
        }
        Ok(value)
    }
}

impl<'a> Entity<'a> {
    /// This entity as the user of a name.
    pub fn reference(&self) -> Reference<'a> {
        Reference(self.directive, self.order)
    }
}
