//! Takes the path tracer's mean out of a frame, and puts another image in its place: one that is merged or denoised.

use std::cell::Cell;
use std::rc::Rc;

use lucerna_framegraph::Image;
use lucerna_passes::{Extensions, Frame, Output, Pipeline, Point};

/// An extension that comes before all others on the HDR image.
#[derive(Clone, Default)]
pub(crate) struct Tap(Rc<Cell<State>>);

/// Outside [`Tap::run`] the tap is closed, and lets any image by.
#[derive(Default)]
enum State {
    #[default]
    Closed,
    Open {
        substitute: Option<Image>,
        restored: Vec<(&'static str, Image)>,
    },
    Tapped(Image),
}

impl Tap {
    pub fn install(extensions: &mut Extensions) -> Self {
        let tap = Self::default();
        let slot = tap.0.clone();
        extensions.add_first(Point::Hdr, move |frame, image| {
            let State::Open { substitute, restored } = slot.take() else { return image };
            for (name, contents) in restored {
                if let Some(mut own) = frame.graph.find_image(name) {
                    frame.graph.copy(&contents, &mut own);
                }
            }
            slot.set(State::Tapped(image.clone()));
            substitute.unwrap_or(image)
        });
        tap
    }

    /// Runs a pipeline, whose later passes get `substitute` if there is one. Also returns the image that they would
    /// have got.
    pub fn run(&self, frame: &mut Frame, pipeline: &Pipeline, substitute: Option<Image>) -> (Output, Image) {
        self.run_restoring(frame, pipeline, substitute, Vec::new())
    }

    /// The same, and before the later passes each of `restored` is copied to the frame's image of that name.
    pub fn run_restoring(
        &self,
        frame: &mut Frame,
        pipeline: &Pipeline,
        substitute: Option<Image>,
        restored: Vec<(&'static str, Image)>,
    ) -> (Output, Image) {
        self.0.set(State::Open { substitute, restored });
        let output = pipeline(frame);
        let tapped = if let State::Tapped(image) = self.0.take() { image } else { output.radiance.clone() };
        (output, tapped)
    }
}
