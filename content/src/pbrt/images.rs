//! Finds the images that a scene uses, and loads them in parallel, each as its version of pbrt reads it.

use std::path::PathBuf;
use std::sync::Arc;

use glam::{UVec2, Vec3, Vec4};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Version;
use super::description::Description;
use super::entity::Entity;
use super::syntax::Keyword;
use crate::files::Folder;
use crate::images::{Encoding, Stored};
use crate::progress::TaskCounter;
use crate::{Bitmap, Error, files, luminance, srgb_to_linear};

/// A file and how to read it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Request {
    pub path: PathBuf,
    encoding: Encoding,
    reduction: Reduction,
}

/// How a float texture makes one number of a pixel, before the encoding is undone.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Reduction {
    None,
    Luminance,
    AlphaIfAny,
}

/// A fault in an image matters only once something uses it.
pub type LoadedImages = FxHashMap<Request, Result<Arc<Bitmap>, String>>;

pub fn requests(description: &Description, version: Version, folder: &Folder) -> FxHashSet<Request> {
    let entities = description.definitions.iter().chain(&description.lights);
    entities.filter_map(|entity| request(entity, version, folder).ok().flatten()).collect()
}

pub fn load_all(requests: FxHashSet<Request>, folder: &Folder, progress: &TaskCounter) -> LoadedImages {
    let requests = Vec::from_iter(requests).into_par_iter().with_max_len(1);
    requests.map(|request| (request.clone(), progress.count(load(&request, folder)))).collect()
}

pub fn load(request: &Request, folder: &Folder) -> Result<Arc<Bitmap>, String> {
    let name = request.path.display().to_string();
    let mut stored = Stored::read(&request.path, &folder.budget).map_err(|cause| format!("{name}: {cause}"))?;
    match request.reduction {
        Reduction::Luminance => stored.make_grey(Vec3::from(Vec3::AXES.map(luminance)).extend(0.0)),
        Reduction::AlphaIfAny if stored.is_rgba && stored.has_transparency() => stored.make_grey(Vec4::W),
        _ => {}
    }
    Ok(Arc::new(stored.into_image(name, request.encoding)))
}

/// The one image that a texture, material or light can have.
pub fn request(entity: &Entity, version: Version, folder: &Folder) -> Result<Option<Request>, Error> {
    let parameter = match (entity.directive.keyword, entity.kind()) {
        (Keyword::Texture, "imagemap") | (Keyword::AreaLightSource, _) => "filename",
        (Keyword::LightSource, "infinite" | "exinfinite" | "goniometric" | "projection") => {
            version.pick("mapname", "filename")
        }
        (Keyword::Material | Keyword::MakeNamedMaterial, _) if version == Version::V4 => "normalmap",
        _ => return Ok(None),
    };
    let Some(name) = entity.string(parameter).filter(|name| !name.is_empty()) else { return Ok(None) };
    let path = folder.resolve(name);
    let (usual, extension) = (Encoding::usual(&path), files::extension(&path));
    let is_texture = entity.directive.keyword == Keyword::Texture;
    let encoding = match version {
        Version::V3 if is_texture && entity.bool("gamma", usual == Encoding::Srgb) => Encoding::Srgb,
        Version::V3 => Encoding::Linear,
        Version::V4 if parameter == "normalmap" => Encoding::Linear,
        // pbrt-v4 heeds `encoding` for no other format.
        Version::V4 if extension == "png" => named_encoding(entity)?,
        Version::V4 => usual,
    };
    let is_float = is_texture && &*entity.directive.names[1] == "float";
    let reduction = match version {
        Version::V3 if is_float => Reduction::Luminance,
        Version::V4 if is_float && matches!(&*extension, "png" | "exr") => Reduction::AlphaIfAny,
        _ => Reduction::None,
    };
    Ok(Some(Request { path, encoding, reduction }))
}

fn named_encoding(entity: &Entity) -> Result<Encoding, Error> {
    let name = entity.string("encoding").unwrap_or("sRGB");
    let gamma = name.strip_prefix("gamma").and_then(|power| power.trim().parse::<f32>().ok());
    match (name, gamma) {
        ("linear", _) => Ok(Encoding::Linear),
        ("sRGB", _) => Ok(Encoding::Srgb),
        (_, Some(gamma @ 0.001..1000.0)) => Ok(Encoding::Gamma((gamma * 1000.0).round() as u32)),
        _ => Err(entity.error(format!("an encoding is \"linear\", \"sRGB\" or \"gamma VALUE\", not \"{name}\""))),
    }
}

/// What pbrt-v3 puts in place of a texture's image: a half, which it decodes as it would have decoded the file.
pub fn grey_stand_in(texture: &Entity, version: Version) -> Arc<Bitmap> {
    let extension = files::extension(texture.string("filename").unwrap_or_default().as_ref());
    let is_encoded = version == Version::V3 && texture.bool("gamma", matches!(&*extension, "png" | "tga"));
    let grey = if is_encoded { srgb_to_linear(0.5) } else { 0.5 };
    Arc::new(Bitmap::from_fn("stand-in", UVec2::ONE, |_| Vec3::splat(grey)))
}
