//! Decodes a glTF document's images, and looks them up as its textures say.

use std::borrow::Cow;
use std::sync::Arc;

use glam::{Affine2, Vec2};
use image::ImageFormat;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Source;
use super::container::UriTarget;
use super::schema::{self, Sampler, TextureUse, entry};
use crate::images::{Encoding, Stored, ktx2};
use crate::progress::TaskCounter;
use crate::{Bitmap, Channel, Coordinates, ImageTexture, Mapping, Wrap, files};

const NO_READABLE_IMAGE: &str = "a texture with no PNG, JPEG, WebP or Basis Universal image";

const NEAREST: u32 = 9728;
const CLAMP_TO_EDGE: u32 = 33071;
const MIRRORED_REPEAT: u32 = 33648;

/// A document's images.
pub struct DocumentImages {
    textures: Vec<schema::Texture>,
    samplers: Vec<Sampler>,
    /// Those that were looked up before they were decoded.
    wanted: FxHashSet<(usize, Encoding)>,
    decoded: FxHashMap<(usize, Encoding), Result<Arc<Bitmap>, NoImage>>,
}

/// Why a texture cannot be looked up.
#[derive(Clone)]
pub enum NoImage {
    /// Its image has yet to be decoded.
    NotYet,
    /// Its image is missing, or in a format that cannot be read. The material does without.
    Unsupported(String),
    /// The file is at fault.
    Fault(String),
}

impl From<String> for NoImage {
    fn from(cause: String) -> Self {
        Self::Fault(cause)
    }
}

impl schema::Texture {
    fn image(&self) -> Option<usize> {
        self.extensions.basis.source.or(self.extensions.webp.source).or(self.source)
    }
}

impl DocumentImages {
    pub fn new(document: &schema::Document) -> Self {
        let (textures, samplers) = (document.textures.clone(), document.samplers.clone());
        Self { textures, samplers, wanted: FxHashSet::default(), decoded: FxHashMap::default() }
    }

    /// How many images wait to be decoded.
    pub fn wanted(&self) -> usize {
        self.wanted.len()
    }

    /// Decodes, in parallel, the images that have been looked up.
    pub fn decode_wanted(&mut self, source: &Source, progress: &TaskCounter) {
        let wanted = Vec::from_iter(self.wanted.drain()).into_par_iter().with_max_len(1);
        self.decoded.par_extend(wanted.map(|key| (key, progress.count(decode(source, key)))));
    }

    /// How a material's texture is looked up.
    pub fn lookup(
        &mut self,
        usage: &TextureUse,
        coordinates: Coordinates,
        (channel, encoding): (Channel, Encoding),
    ) -> Result<ImageTexture, NoImage> {
        let texture = entry(&self.textures, "textures", usage.index)?;
        let index = texture.image().ok_or_else(|| NoImage::Unsupported(NO_READABLE_IMAGE.into()))?;
        let sampler = match texture.sampler {
            Some(sampler) => entry(&self.samplers, "samplers", sampler)?,
            None => &Sampler::default(),
        };
        let wrap = [sampler.wrap_s, sampler.wrap_t].map(|code| match code {
            CLAMP_TO_EDGE => Wrap::Clamp,
            MIRRORED_REPEAT => Wrap::Mirror,
            _ => Wrap::Repeat,
        });
        let placement = &usage.extensions.transform;
        // The rotation is counter-clockwise as the image is seen, and `v` runs down.
        let transform = Affine2::from_scale_angle_translation(
            placement.scale.into(),
            -placement.rotation,
            Vec2::from(placement.offset),
        );
        let Some(image) = self.decoded.get(&(index, encoding)) else {
            self.wanted.insert((index, encoding));
            return Err(NoImage::NotYet);
        };
        let (image, mapping) = (image.clone()?, Mapping { source: coordinates, transform });
        Ok(ImageTexture { image, channel, mapping, wrap, nearest: sampler.mag_filter == NEAREST })
    }
}

/// The format is told by the bytes, since a `mimeType` or a file's extension is often wrong.
fn decode(source: &Source, (index, encoding): (usize, Encoding)) -> Result<Arc<Bitmap>, NoImage> {
    let image = entry(&source.document.images, "images", index)?;
    let fault = |cause: String| NoImage::Fault(format!("images[{index}]: {cause}"));
    let name = image.uri.as_ref().filter(|uri| !uri.starts_with("data:")).or(image.name.as_ref());
    let name = name.cloned().unwrap_or_else(|| format!("image {index}"));
    let missing = || NoImage::Unsupported(format!("the missing image \"{name}\""));
    let file;
    let bytes: Cow<[u8]> = match (image.uri.as_deref().map(|uri| UriTarget::of(uri, source.folder)), image.buffer_view)
    {
        (Some(UriTarget::File(path)), None) if !path.is_file() => return Err(missing()),
        (Some(UriTarget::Elsewhere(_)) | None, None) => return Err(missing()),
        (_, Some(view)) => source.buffers.view(view).map_err(fault)?.0.into(),
        (Some(UriTarget::File(path)), None) => {
            file = files::read(&path).map_err(|cause| fault(format!("{}: {cause}", path.display())))?;
            Cow::Borrowed(&*file)
        }
        (Some(data), None) => data.read().map_err(fault)?.into(),
    };
    let fallback = ImageFormat::from_path(&name).ok();
    if bytes.is_empty() {
        return Err(missing());
    }
    if ktx2::recognizes(&bytes) {
        return ktx2::decode(&bytes, name, encoding, source.budget()).map(Arc::new).map_err(fault);
    }
    if !Stored::can_decode(&bytes, fallback) {
        return Err(NoImage::Unsupported(format!("{NO_READABLE_IMAGE}: \"{name}\"")));
    }
    let stored = Stored::decode(&bytes, fallback, source.budget()).map_err(fault)?;
    Ok(Arc::new(stored.into_image(name, encoding)))
}
