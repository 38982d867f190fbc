//! Finds and decodes a model's images.

use std::path::PathBuf;
use std::sync::Arc;

use image::ImageFormat;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::bump::as_normal_map;
use crate::diagnostics::Diagnostics;
use crate::files::{self, Folder};
use crate::images::{Encoding, Stored, StoredValues};
use crate::progress::TaskCounter;
use crate::{Bitmap, Error};

/// Where an image's bytes are.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum ImageSource {
    File(PathBuf),
    /// In the model's own file, under this name.
    Embedded(String, Arc<[u8]>),
    /// Nowhere, though the model has this name for it.
    Missing(String),
}

impl ImageSource {
    /// Looks for an image where `name` says, from each of the `starts` within the model's folder. Models often keep
    /// the paths of their author's machine, so its bare name is then tried there, and in a `textures` folder.
    pub fn find(name: &str, starts: &[&str], folder: &Folder) -> Self {
        let bare = files::bare_name(name);
        for name in [name, bare, &format!("textures/{bare}")] {
            for start in starts {
                if let Some(path) = folder.find(&format!("{start}{name}")) {
                    return Self::File(path);
                }
            }
        }
        Self::Missing(name.into())
    }
}

/// What an image holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum ImageUse {
    Color,
    Data,
    /// Normals, or heights that are turned into normals.
    Relief,
}

/// An image that a material needs.
pub struct ImageRequest<'a> {
    pub source: &'a ImageSource,
    pub usage: ImageUse,
    pub place: &'a str,
}

/// A decoded image.
pub struct ModelImage {
    pub bitmap: Arc<Bitmap>,
    pub has_alpha: bool,
}

/// The images that could be read.
#[derive(Default)]
pub struct ModelImages(FxHashMap<(ImageSource, ImageUse), ModelImage>);

impl ModelImages {
    pub fn get(&self, source: &ImageSource, usage: ImageUse) -> Option<&ModelImage> {
        self.0.get(&(source.clone(), usage))
    }

    /// An image that is missing or of an unknown format is listed as unsupported. One that is damaged is an error.
    pub fn decode(
        &mut self,
        mut requests: Vec<ImageRequest>,
        folder: &Folder,
        diagnostics: &mut Diagnostics,
        report: &(dyn Fn(f32) + Sync),
    ) -> Result<(), Error> {
        let mut seen = FxHashSet::default();
        requests.retain(|it| seen.insert((it.source, it.usage)) && self.get(it.source, it.usage).is_none());
        let progress = TaskCounter::new(requests.len(), report);
        let results: Vec<_> =
            requests.par_iter().with_max_len(1).map(|it| progress.count(decode(it, folder))).collect();
        for (request, result) in requests.iter().zip(results) {
            match result.map_err(|cause| Error::new(request.place, cause))? {
                Decoding::Done(image) => _ = self.0.insert((request.source.clone(), request.usage), image),
                Decoding::Unsupported(feature) => diagnostics.add(request.place, format!("{feature} (left out)")),
            }
        }
        Ok(())
    }
}

enum Decoding {
    Done(ModelImage),
    Unsupported(String),
}

fn decode(request: &ImageRequest, folder: &Folder) -> Result<Decoding, String> {
    let file;
    let (name, bytes): (String, &[u8]) = match request.source {
        ImageSource::Missing(name) => return Ok(Decoding::Unsupported(format!("the missing image \"{name}\""))),
        ImageSource::Embedded(name, bytes) => (name.clone(), bytes),
        ImageSource::File(path) => {
            file = files::read(path).map_err(|cause| format!("{}: {cause}", path.display()))?;
            (path.file_name().unwrap_or_default().to_string_lossy().into(), &file)
        }
    };
    let fallback = ImageFormat::from_path(&name).ok();
    if bytes.is_empty() || !Stored::can_decode(bytes, fallback) {
        let feature = format!("the image \"{name}\", which is not PNG, JPEG, WebP, TGA, EXR, PFM or HDR");
        return Ok(Decoding::Unsupported(feature));
    }
    let stored = Stored::decode(bytes, fallback, &folder.budget).map_err(|cause| format!("\"{name}\": {cause}"))?;
    let is_srgb = request.usage == ImageUse::Color && !matches!(stored.values, StoredValues::Floats(_));
    let has_alpha = stored.has_transparency();
    let mut bitmap = stored.into_image(name, if is_srgb { Encoding::Srgb } else { Encoding::Linear });
    if request.usage == ImageUse::Relief {
        bitmap = as_normal_map(bitmap, &folder.budget)?;
    }
    Ok(Decoding::Done(ModelImage { bitmap: Arc::new(bitmap), has_alpha }))
}
