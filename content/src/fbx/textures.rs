//! Reads an FBX file's textures.

use glam::{Affine2, Vec3Swizzles};
use rustc_hash::FxHashMap;

use crate::models::{ImageSource, Map, ModelContext, affine};
use crate::{Error, Wrap, files};

/// Where each image is, by its number among the file's.
#[derive(Default)]
pub struct FbxImages(FxHashMap<u32, ImageSource>);

impl FbxImages {
    /// The map of a texture, which may be a stack or a graph of others. `place` names its material.
    pub fn map(
        &mut self,
        texture: &ufbx::Texture,
        place: &str,
        context: &mut ModelContext,
    ) -> Result<Option<Map>, Error> {
        let name = &texture.element.name;
        let Some(first) = texture.file_textures.first() else {
            context.diagnostics.add(place, format!("the texture \"{name}\", which has no image (left out)"));
            return Ok(None);
        };
        if texture.file_textures.len() > 1 {
            context.diagnostics.add(place, format!("the texture \"{name}\", which combines images (the first alone)"));
        }
        // Exporters write an empty texture for a slot that is not used.
        if !first.has_file && first.content.is_empty() {
            return Ok(None);
        }
        if !first.has_file || !self.0.contains_key(&first.file_index) {
            self.0.insert(first.file_index, locate(first, context).map_err(|cause| Error::new(place, cause))?);
        }
        let placement = affine(&first.texture_to_uv);
        let [u, v, offset] = [placement.x_axis, placement.y_axis, placement.translation].map(|column| column.xy());
        let wrap = [first.wrap_u, first.wrap_v].map(|mode| match mode {
            ufbx::WrapMode::Repeat => Wrap::Repeat,
            ufbx::WrapMode::Clamp => Wrap::Clamp,
        });
        Ok(Some(Map {
            transform: Affine2::from_cols(u, v, offset),
            wrap,
            // Both stand for a mesh's first set.
            uv_set: if first.uv_set == "default" { String::new() } else { first.uv_set.to_string() },
            ..Map::new(place.into(), self.0[&first.file_index].clone())
        }))
    }
}

fn locate(texture: &ufbx::Texture, context: &ModelContext) -> Result<ImageSource, String> {
    let names = [&*texture.relative_filename, &*texture.absolute_filename];
    let name = names.into_iter().find(|name| !name.is_empty()).unwrap_or(&texture.element.name);
    if !texture.content.is_empty() {
        context.budget().charge_array::<u8>(texture.content.len())?;
        return Ok(ImageSource::Embedded(files::bare_name(name).into(), (*texture.content).into()));
    }
    // Autodesk's programs unpack a file's images into this folder.
    let unpacked = format!("{}.fbm/", context.path.file_stem().unwrap_or_default().to_string_lossy());
    Ok(match ImageSource::find(name, &["", &unpacked], context.folder) {
        missing @ ImageSource::Missing(_) => {
            context.folder.find(&texture.absolute_filename).map_or(missing, ImageSource::File)
        }
        found => found,
    })
}
