//! The path-tracing pipeline.

mod compound_lens;
mod filter;
mod guide;
mod trace;
mod wave;

use lucerna_framegraph::Image;

pub use crate::first_hit::first_hit;
pub use filter::pixel_filter;
pub use trace::PathTracer;

use crate::progressive::{accumulate, converge};
use crate::{Frame, Output};

/// Converges to the exact image, and starts again when the camera or the world changes.
pub fn path(frame: &mut Frame) -> Output {
    converge(frame, &PathTracer)
}

/// Takes the next samples of each pixel, and returns the mean of all so far.
pub fn path_trace(frame: &mut Frame) -> Image {
    accumulate(frame, &PathTracer).mean
}
