//! `--alpha`: takes the background out of the radiance, and finds how much of each pixel is covered.
//!
//! The background is the environment that the camera sees directly, or straight through blended surfaces, panes and
//! media. It still lights the scene, and shows in mirrors and solid glass. What is left is premultiplied by alpha: over
//! the same background, it gives the ordinary image.

mod layers;
mod samples;

use std::rc::Rc;

use glam::{UVec2, Vec4};
use lucerna_framegraph::{Format, Graph, Image, ImageDesc};
use lucerna_passes::{Frame, Point};

pub(super) use self::samples::{clear_uncovered, find_background, remove_background};
use crate::Session;
use crate::files::{ImageFormat, Picture};

/// The name of the image that holds each pixel's alpha.
const ALPHA_IMAGE: &str = "alpha";

/// Makes the session's frames leave the background out, for a file of this format.
pub(super) fn install(session: &mut Session, format: ImageFormat) {
    match session.progressive() {
        Some(pipeline) => session.wrapped_progressive = Some(Rc::new(samples::WithBackground(pipeline))),
        None => session
            .renderer
            .extensions
            .add(Point::Opaque, |frame, radiance| layers::cut_background(frame, radiance, ALPHA_IMAGE)),
    }
    if format == ImageFormat::Png {
        session.renderer.extensions.add(Point::Hdr, unpremultiply);
    }
}

/// The frame's alpha, if it has one.
pub(super) fn find_alpha(graph: &Graph) -> Option<Image> {
    graph.find_image(ALPHA_IMAGE)
}

/// Gives the frame the alpha of a picture, if that has one.
pub(super) fn upload_alpha(graph: &mut Graph, picture: &Picture) {
    if let Some(alpha) = picture.alpha() {
        let mut image = graph.image(ALPHA_IMAGE, ImageDesc::new(Format::R32Float, picture.size));
        graph.write_image(&mut image, alpha);
    }
}

/// The radiance of what covers each pixel, which is what a PNG holds.
pub(super) fn unpremultiply(frame: &mut Frame, source: Image) -> Image {
    // A progressive pipeline's rehearsal has no samples yet.
    let alpha = find_alpha(frame.graph).unwrap_or_else(|| {
        let mut opaque = frame.graph.image("opaque alpha", ImageDesc::new(Format::R32Float, UVec2::ONE));
        frame.graph.clear_to(&mut opaque, Vec4::ONE);
        opaque
    });
    let mut target = frame.graph.image("straight radiance", ImageDesc::new(Format::Rgba32Float, source.extent()));
    (frame.graph.compute("passes/matte/unpremultiply.hlsl"))
        .read("source", &source)
        .read("alpha", &alpha)
        .write("target", &mut target)
        .dispatch(source.extent());
    target
}
