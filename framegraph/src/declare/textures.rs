//! Declares what goes into bindless textures: uploads, and the frame's own images.

use glam::UVec2;

use crate::device::staging::Staged;
use crate::{BindlessTexture, Error, Format, Graph, Image, ImageDesc, Scalar};

/// Turns depth or integers into colours, which a copy cannot.
const CONVERT_SHADER: &str = "
    Texture2D<TEXEL> source;
    RWTexture2D<float4> target;
    [numthreads(8, 8, 1)] void main(uint2 texel : SV_DispatchThreadID) { target[texel] = float4(source[texel]); }";

/// A texture and its mip levels, which are copied before the frame's first pass.
pub(crate) struct TextureUpload {
    pub texture: BindlessTexture,
    pub levels: Vec<Staged>,
}

impl Graph {
    /// Uploads a texture that any shader can read as `textures[texture.index()]`, for as long as the result lives.
    ///
    /// `mip_levels` holds each level's tightly packed texels or blocks, largest first. A shader declares the table as
    /// `Texture2D<float4> textures[];`.
    pub fn add_texture(&mut self, name: &str, format: Format, size: UVec2, mip_levels: &[&[u8]]) -> BindlessTexture {
        let desc = ImageDesc::new(format, size).mips(mip_levels.len() as u32);
        let expected: Vec<u64> = (0..desc.mip_count).map(|level| desc.mip_bytes(level)).collect();
        let given: Vec<u64> = mip_levels.iter().map(|level| level.len() as u64).collect();
        let texture = if given == expected {
            BindlessTexture::undefined(&self.device, name, desc)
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

    /// Replaces the contents of `texture` with the first mip level that `image` covers, and makes its smaller levels.
    ///
    /// The image is converted and scaled to fit. Passes that read `textures[]` see the new contents if they are declared
    /// after this, as do later frames, and the old contents if they are declared before it.
    pub fn fill_texture(&mut self, texture: &BindlessTexture, image: &Image) {
        let Some(texture) = &texture.0 else { return };
        if image.desc().layer_count > 1 || image.desc().depth > 1 {
            let problem =
                format!("`{}` must be a single two-dimensional layer to fill it", self.name_of(&image.handle));
            return self.fail(Error::resource(texture.name(), problem));
        }
        self.or_fail(self.device.check_image(texture.name(), &texture.desc()));
        let target = self.import_image(texture);
        let mut source = self.as_colors(image.mip(0));
        // A scaling copy blends 2x2 texels, so it would skip some in a step of more than a half.
        while source.extent().cmpgt(2 * target.extent()).any() {
            let size = ((source.extent() + 1) / 2).max(target.extent());
            let mut smaller = self.image("halved", ImageDesc::new(target.format(), size));
            self.copy(&source, &mut smaller);
            source = smaller;
        }
        for level in 0..target.desc().mip_count {
            self.copy(&source, &mut target.mip(level));
            source = target.mip(level);
        }
    }

    fn as_colors(&mut self, image: Image) -> Image {
        const FILE: &str = "convert_to_colors.hlsl";
        let scalar = image.format().scalar();
        if scalar == Scalar::Float && !image.format().is_depth() {
            return image;
        }
        let mut colors = self.image("as colors", ImageDesc::new(Format::Rgba32Float, image.extent()));
        self.compute(FILE)
            .include(FILE, CONVERT_SHADER)
            .define("TEXEL", scalar.hlsl(4))
            .read("source", &image)
            .write("target", &mut colors)
            .dispatch(image.extent());
        colors
    }
}
