//! Dispersion in real time. `passes/lighting/lib/mosaic.hlsl` gives the method.

use lucerna_framegraph::Image;

use crate::Frame;

/// Gives whole colours to the pixels of the opaque layer's radiance that [`dispersed`](super::SurfaceLayer::dispersed) marks.
pub fn join_colors(frame: &mut Frame, mosaic: Image, dispersed: Option<&Image>) -> Image {
    let Some(dispersed) = dispersed else { return mosaic };
    let mut joined = frame.graph.image("joined_colors", mosaic.desc());
    (frame.compute("passes/lighting/join_colors.hlsl"))
        .read("mosaic", &mosaic)
        .read("dispersed", dispersed)
        .write("joined", &mut joined)
        .dispatch(mosaic.extent());
    joined
}
