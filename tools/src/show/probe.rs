//! Reads the value of one texel.

use glam::{UVec2, UVec4, Vec2};
use lucerna_framegraph::{Format, Graph, Image, Readback, Scalar};

use super::colors::bind_source;

/// One texel of an image, on its way back from the GPU.
pub(crate) struct Probe {
    pixel: UVec2,
    format: Format,
    bits: Readback,
}

impl Probe {
    /// `place` is in shares of the image's width and height.
    pub fn new(graph: &mut Graph, image: &Image, place: Vec2) -> Self {
        let pixel = (place * image.extent().as_vec2()).as_uvec2().min(image.extent() - 1);
        let (place, mut bits) = (graph.upload("probed pixel", &[pixel]), graph.buffer::<UVec4>("probed texel", 1));
        let pass = graph.compute("passes/show.hlsl").name("probe").entry("probe").bind(&bind_source(image));
        pass.read("probed_pixel", &place).write("probed_bits", &mut bits).dispatch(1);
        Self { pixel, format: image.format(), bits: graph.read_back(&bits) }
    }

    /// The pixel and its value as text, once the frame has finished.
    pub fn poll(&self) -> Option<String> {
        let channel = |bits: u32| match f32::from_bits(bits) {
            _ if self.format.scalar() == Scalar::Uint => bits.to_string(),
            value if value == 0.0 || (1e-2..1e4).contains(&value.abs()) => format!("{value:.4}"),
            value => format!("{value:.3e}"),
        };
        let channels = self.bits.poll::<u32>()?.into_iter().take(self.format.channels() as usize).map(channel);
        Some(format!("{}, {}:  {}", self.pixel.x, self.pixel.y, Vec::from_iter(channels).join("  ")))
    }
}
