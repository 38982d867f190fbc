//! Takes the path tracer's mean out of a frame, and puts another image in its place: one that is merged or denoised.

use std::cell::Cell;
use std::rc::Rc;

use glam::{UVec2, Vec4};
use lucerna_framegraph::{Format, Graph, Image, ImageDesc};
use lucerna_passes::{Extensions, Frame, Output, Pipeline, Point};

/// An extension that comes before all others on the HDR image.
#[derive(Clone, Default)]
pub(crate) struct Tap(Rc<Cell<Option<Image>>>);

impl Tap {
    pub fn install(extensions: &mut Extensions) -> Self {
        let tap = Self::default();
        let slot = tap.0.clone();
        extensions.add_first(Point::Hdr, move |_, image| slot.replace(Some(image.clone())).unwrap_or(image));
        tap
    }

    /// Runs a pipeline, whose later passes get `substitute` if there is one. Also returns the image that they would
    /// have got.
    pub fn run(&self, frame: &mut Frame, pipeline: &Pipeline, substitute: Option<Image>) -> (Output, Image) {
        self.0.set(substitute);
        let output = pipeline(frame);
        let tapped = self.0.take().unwrap_or_else(|| output.radiance.clone());
        (output, tapped)
    }
}

/// An image for one frame that holds these pixels.
pub(crate) fn upload(graph: &mut Graph, name: &str, size: UVec2, pixels: &[Vec4]) -> Image {
    let mut image = graph.image(name, ImageDesc::new(Format::Rgba32Float, size));
    graph.write_image(&mut image, pixels);
    image
}
