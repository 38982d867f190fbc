//! Pictures on their way to the GPU and back.

use anyhow::Result;
use glam::{UVec2, Vec4};
use lucerna_framegraph::{Format, Gpu, Graph, Image, ImageDesc, Readback};
use lucerna_passes::Output;

use crate::files::{ImageFormat, Picture};

/// An image for one frame that holds these pixels.
pub(crate) fn upload(graph: &mut Graph, name: &str, size: UVec2, pixels: &[Vec4]) -> Image {
    let mut image = graph.image(name, ImageDesc::new(Format::Rgba32Float, size));
    graph.write_image(&mut image, pixels);
    image
}

/// An image that is read back once its frame has been submitted.
pub(crate) struct Download {
    size: UVec2,
    pixels: Readback,
}

impl Download {
    pub fn new(graph: &mut Graph, image: &Image) -> Self {
        Self { size: image.extent(), pixels: graph.read_back(image) }
    }

    /// Whichever of a pipeline's images a file of this format holds.
    pub fn for_file(graph: &mut Graph, output: &Output, format: ImageFormat) -> Self {
        Self::new(graph, if format == ImageFormat::Png { &output.display } else { &output.radiance })
    }

    pub fn wait(&self, gpu: &mut Gpu) -> Result<Picture> {
        Ok(Picture::new(self.size, &self.pixels.wait_texels(gpu)?))
    }
}
