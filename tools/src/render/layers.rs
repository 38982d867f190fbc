//! What the camera sees first, as layers of an EXR and as guides for the denoiser.

use anyhow::{Result, ensure};
use lucerna_engine::view::View;
use lucerna_framegraph::{Gpu, Readback};
use lucerna_passes::Frame;
use lucerna_passes::path::first_hit;

use crate::files::Picture;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum OutputLayer {
    Albedo,
    Normal,
    Depth,
}

impl OutputLayer {
    /// What the denoiser reads.
    pub const GUIDES: [Self; 2] = [Self::Albedo, Self::Normal];

    /// Its channels in an EXR.
    pub fn channels(self) -> &'static [&'static str] {
        match self {
            Self::Albedo => &["albedo.R", "albedo.G", "albedo.B"],
            Self::Normal => &["normal.X", "normal.Y", "normal.Z"],
            Self::Depth => &["depth.Z"],
        }
    }

    /// Its name, which is also that of its image in the frame graph.
    pub fn image(self) -> &'static str {
        match self {
            Self::Albedo => "albedo",
            Self::Normal => "normal",
            Self::Depth => "depth",
        }
    }
}

/// Layers on their way back from the GPU.
pub(crate) struct LayerReadback {
    view: View,
    layers: Vec<(OutputLayer, Readback)>,
}

impl LayerReadback {
    /// Traces the layers, so that they are the same with any pipeline.
    pub fn new(frame: &mut Frame, layers: &[OutputLayer]) -> Self {
        frame.scope("layers", |frame| {
            first_hit(frame);
            let read = |&layer: &OutputLayer| {
                let image = frame.graph.find_image(layer.image()).expect("`first_hit` makes each layer");
                (layer, frame.graph.read_back(&image))
            };
            let layers = layers.iter().map(read).collect();
            Self { view: frame.view, layers }
        })
    }

    pub fn add_to(&self, picture: &mut Picture, gpu: &mut Gpu) -> Result<()> {
        ensure!(picture.size == self.view.size, "layers cannot join an image that is not of the frame's size");
        for (layer, readback) in &self.layers {
            let mut pixels = readback.wait_texels(gpu)?;
            if *layer == OutputLayer::Depth {
                pixels.iter_mut().for_each(|pixel| pixel.x = self.view.linear_depth(pixel.x));
            }
            picture.add_channels(layer.channels(), &pixels);
        }
        Ok(())
    }
}
