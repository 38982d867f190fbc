//! Users' passes in the stock pipelines.

use std::rc::Rc;

use lucerna_framegraph::Image;

use crate::{Frame, Point};

type Extension = Rc<dyn Fn(&mut Frame, Image) -> Image>;

/// The passes that have been added to the stock pipelines.
#[derive(Clone, Default)]
pub struct Extensions(Vec<(Point, Extension)>);

impl Extensions {
    /// Runs `pass` at `point`, after those already there.
    pub fn add(&mut self, point: Point, pass: impl Fn(&mut Frame, Image) -> Image + 'static) {
        self.0.push((point, Rc::new(pass)));
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn run(&self, frame: &mut Frame, point: Point, image: Image) -> Image {
        self.0.iter().filter(|(at, _)| *at == point).fold(image, |image, (_, pass)| pass(frame, image))
    }
}
