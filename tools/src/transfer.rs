//! Pictures on their way to the GPU and back.

use anyhow::Result;
use glam::{UVec2, Vec4};
use lucerna_framegraph::{Format, Gpu, Graph, Image, ImageDesc, Readback};
use lucerna_passes::Output;

use crate::files::{ImageFormat, Picture};
use crate::nan::BadPixels;

/// An image for one frame that holds these pixels.
pub(crate) fn upload(graph: &mut Graph, name: &str, size: UVec2, pixels: &[Vec4]) -> Image {
    let mut image = graph.image(name, ImageDesc::new(Format::Rgba32Float, size));
    graph.write_image(&mut image, pixels);
    image
}

/// An image that is read back once its frame has been submitted.
pub(crate) struct Download {
    size: UVec2,
    format: Format,
    pixels: Readback,
}

impl Download {
    pub fn new(graph: &mut Graph, image: &Image) -> Self {
        Self { size: image.extent(), format: image.format(), pixels: graph.read_back(image) }
    }

    pub fn wait(&self, gpu: &mut Gpu) -> Result<Picture> {
        Ok(match bytemuck::try_cast_slice(self.pixels.wait_bytes(gpu)?) {
            // Radiance needs no decoding, and so no copy.
            Ok(pixels) if self.format == Format::Rgba32Float => Picture::new(self.size, pixels),
            _ => Picture::new(self.size, &self.wait_texels(gpu)?),
        })
    }

    /// All four channels of each pixel.
    pub fn wait_texels(&self, gpu: &mut Gpu) -> Result<Vec<Vec4>> {
        Ok(self.pixels.wait_texels(gpu)?)
    }
}

/// Whichever of a pipeline's images a file holds, on its way back from the GPU.
pub(crate) struct Print {
    radiance: Download,
    /// For a PNG. It cannot hold a NaN, and shows one as black.
    display: Option<Download>,
}

impl Print {
    pub fn new(graph: &mut Graph, output: &Output, format: ImageFormat) -> Self {
        let display = (format == ImageFormat::Png).then(|| Download::new(graph, &output.display));
        Self { radiance: Download::new(graph, &output.radiance), display }
    }

    /// The picture, and those of its pixels whose radiance is not a number.
    pub fn wait(&self, gpu: &mut Gpu) -> Result<(Picture, Option<BadPixels>)> {
        let radiance = self.radiance.wait(gpu)?;
        let bad = BadPixels::of(&radiance);
        Ok((self.display.as_ref().map_or(Ok(radiance), |display| display.wait(gpu))?, bad))
    }
}
