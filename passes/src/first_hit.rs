//! What the camera sees first, for denoisers and users' passes.

use lucerna_framegraph::Format;

use crate::Frame;

/// Offers the images `depth`, `normal` and `albedo`. The pass is culled unless one of them is read.
pub fn first_hit(frame: &mut Frame) {
    let size = frame.size();
    let mut depth = frame.image("depth", Format::R32Float);
    let mut normal = frame.image("normal", Format::Rgba16Float);
    let mut albedo = frame.image("albedo", Format::Rgba16Float);
    frame
        .trace("passes/path/first_hit.hlsl")
        .write("depth", &mut depth)
        .write("normal", &mut normal)
        .write("albedo", &mut albedo)
        .dispatch(size);
}
