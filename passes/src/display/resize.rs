//! Brings the finished image from the size that was rendered to the size that is shown.

use lucerna_framegraph::{Image, ImageDesc};

use crate::Frame;

/// An sRGB-encoded image at the view's display size. One that has that size already is returned as it is.
pub fn resize(frame: &mut Frame, source: Image) -> Image {
    let Some(size) = frame.options.display_size.filter(|&size| size != source.extent()) else { return source };
    let mut target = frame.graph.image("resized", ImageDesc::new(source.format(), size));
    frame
        .graph
        .compute("passes/display/resize.hlsl")
        .read("source", &source)
        .write("target", &mut target)
        .dispatch(size);
    target
}
