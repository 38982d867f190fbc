//! Where diffuse light comes from, so that the denoiser can keep the shading of bumps and folds.

use lucerna_framegraph::{Format, Image, ImageDesc, gpu_constants};

use super::layer::SurfaceLayer;
use crate::Frame;

gpu_constants! { GradientConstants {
    /// The side of the blocks of pixels that share a gradient.
    pub const GRADIENT_BLOCK: u32 = 4;
} }

/// Sums a signal's samples and their `slopes` over blocks of pixels and over frames. `lib/gradient.hlsl` reads the result.
pub(super) fn light_gradient(
    frame: &mut Frame,
    name: &str,
    layer: &SurfaceLayer,
    signal: &Image,
    slopes: &Image,
) -> Image {
    let (name, blocks) = (format!("{name}_gradient"), frame.size().map(|side| side.div_ceil(GRADIENT_BLOCK)));
    let (previous, mut sums) = frame.graph.history_image(&name, ImageDesc::new(Format::Rgba32Float, blocks));
    (frame.compute("passes/lighting/light_gradient.hlsl").name(&name))
        .read("tracks", &layer.tracks)
        .read("guides", &layer.guides)
        .read("signal", signal)
        .read("slopes", slopes)
        .read("gradient_sums", &previous)
        .write("sums", &mut sums)
        .dispatch(blocks);
    sums
}
