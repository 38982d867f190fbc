//! Decodes a glTF document's images, and looks them up as its textures say.

use std::sync::Arc;

use glam::{Affine2, Vec2};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Source;
use super::container::read_uri;
use super::schema::{self, Sampler, TextureUse, entry};
use crate::images::{Encoding, Stored};
use crate::progress::Progress;
use crate::{Channel, Coordinates, Image, ImageTexture, Mapping, Wrap};

const NEAREST: u32 = 9728;
const CLAMP_TO_EDGE: u32 = 33071;
const MIRRORED_REPEAT: u32 = 33648;

/// A document's images.
pub struct Images<'a> {
    source: &'a Source<'a>,
    /// Decoded ahead, and not yet used. A fault in an image matters only once something uses it.
    waiting: FxHashMap<usize, Result<Stored<'a>, String>>,
    used: FxHashMap<(usize, Encoding), Arc<Image>>,
}

impl schema::Texture {
    fn image(&self) -> Option<usize> {
        self.extensions.webp.source.or(self.source)
    }
}

impl<'a> Images<'a> {
    /// Decodes, in parallel, each image that a texture names.
    pub fn decode(source: &'a Source<'a>, progress: &Progress) -> Self {
        let mut named: Vec<_> = source.document.textures.iter().filter_map(schema::Texture::image).collect();
        named.sort_unstable();
        named.dedup();
        let waiting = named.into_par_iter().with_max_len(1).map(|index| (index, progress.count(decode(source, index))));
        Self { source, waiting: waiting.collect(), used: FxHashMap::default() }
    }

    /// How a material's texture is looked up, or `None` if its image is in a format that cannot be read.
    pub fn lookup(
        &mut self,
        usage: &TextureUse,
        coordinates: Coordinates,
        (channel, encoding): (Channel, Encoding),
    ) -> Result<Option<ImageTexture>, String> {
        let document = self.source.document;
        let texture = entry(&document.textures, "textures", usage.index)?;
        let Some(index) = texture.image() else { return Ok(None) };
        let sampler = match texture.sampler {
            Some(sampler) => entry(&document.samplers, "samplers", sampler)?,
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
        let (image, mapping) = (self.image(index, encoding)?, Mapping { source: coordinates, transform });
        Ok(Some(ImageTexture { image, channel, mapping, wrap, nearest: sampler.mag_filter == NEAREST }))
    }

    fn image(&mut self, index: usize, encoding: Encoding) -> Result<Arc<Image>, String> {
        if let Some(image) = self.used.get(&(index, encoding)) {
            return Ok(image.clone());
        }
        let stored = self.waiting.remove(&index).unwrap_or_else(|| decode(self.source, index))?;
        let image = &self.source.document.images[index];
        let name = image.uri.as_ref().filter(|uri| !uri.starts_with("data:")).or(image.name.as_ref());
        let image = Arc::new(stored.into_image(name.cloned().unwrap_or_else(|| format!("image {index}")), encoding));
        self.used.insert((index, encoding), image.clone());
        Ok(image)
    }
}

fn decode<'a>(source: &Source<'a>, index: usize) -> Result<Stored<'a>, String> {
    let image = entry(&source.document.images, "images", index)?;
    let decode = |bytes: &[u8]| Stored::decode(bytes, None, &source.folder.budget);
    let stored = match (&image.uri, image.buffer_view) {
        (Some(uri), _) => read_uri(uri, source.folder).and_then(|bytes| decode(&bytes)),
        (None, Some(view)) => source.buffers.view(view).and_then(|(bytes, _)| decode(bytes)),
        (None, None) => Err("it has neither a URI nor a buffer view".into()),
    };
    stored.map_err(|cause| format!("images[{index}]: {cause}"))
}
