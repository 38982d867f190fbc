//! Users' passes, and the points of the stock pipelines at which they run.

use std::rc::Rc;

use lucerna_framegraph::Image;

use crate::Frame;

/// A place in a pipeline. Each hands an image to the passes there, and goes on with the image that they return.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Point {
    /// `hybrid` only: the lit opaque surfaces, before transparency and anti-aliasing. `depth` matches it exactly.
    Opaque,
    /// The finished linear radiance, before exposure, bloom and tonemapping.
    Hdr,
    /// The tonemapped, sRGB-encoded image.
    Display,
}

type Extension = Rc<dyn Fn(&mut Frame, Image) -> Image>;

/// The passes that have been added to the stock pipelines.
#[derive(Clone, Default)]
pub struct Extensions(Vec<(Point, Extension)>);

impl Extensions {
    /// Runs `pass` at `point`, after those already there.
    pub fn add(&mut self, point: Point, pass: impl Fn(&mut Frame, Image) -> Image + 'static) {
        self.0.push((point, Rc::new(pass)));
    }

    /// Runs `pass` at `point`, before those already there.
    pub fn add_first(&mut self, point: Point, pass: impl Fn(&mut Frame, Image) -> Image + 'static) {
        self.0.insert(0, (point, Rc::new(pass)));
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn run(&self, frame: &mut Frame, point: Point, image: Image) -> Image {
        self.0.iter().filter(|(at, _)| *at == point).fold(image, |image, (_, pass)| pass(frame, image))
    }
}
