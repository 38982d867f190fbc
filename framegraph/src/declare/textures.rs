//! Declares the upload of bindless textures.

use glam::UVec2;

use crate::device::staging::Staged;
use crate::{BindlessTexture, Error, Format, Graph, ImageDesc};

/// A texture and its mip levels, which are copied before the frame's first pass.
pub(crate) struct TextureUpload {
    pub texture: BindlessTexture,
    pub levels: Vec<Staged>,
}

impl Graph {
    /// Uploads a texture that any shader can read as `textures[texture.index()]`, for as long as the result lives.
    ///
    /// `mip_levels` holds each level's tightly packed texels, largest first. A shader declares the table as
    /// `Texture2D<float4> textures[];`.
    pub fn add_texture(&mut self, name: &str, format: Format, size: UVec2, mip_levels: &[&[u8]]) -> BindlessTexture {
        let desc = ImageDesc::new(format, size).mips(mip_levels.len() as u32);
        let expected: Vec<u64> = (0..desc.mip_count).map(|level| desc.mip_bytes(level)).collect();
        let given: Vec<u64> = mip_levels.iter().map(|level| level.len() as u64).collect();
        let texture = if given == expected {
            BindlessTexture::new(&self.device, name, desc)
        } else {
            Err(Error::resource(name, format!("its mip levels hold {expected:?} bytes, but {given:?} were given")))
        };
        let Some(texture) = self.or_fail(texture) else { return BindlessTexture::FAILED };
        let stage = |level: &&[u8]| self.stage(level.len(), |mapped| mapped.copy_from_slice(level));
        if let Some(levels) = mip_levels.iter().map(stage).collect() {
            self.textures.push(TextureUpload { texture: texture.clone(), levels });
        }
        texture
    }
}
