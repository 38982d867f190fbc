//! The path-tracing pipeline.

mod filter;
mod first_hit;
mod guide;
mod progress;
mod trace;
mod wave;

pub use first_hit::first_hit;
pub use progress::{Progress, Subject};
pub use trace::path_trace;

use crate::{Frame, Output, display};

/// Converges to the exact image, and starts again when the camera or the world changes.
pub fn path(frame: &mut Frame) -> Output {
    let radiance = path_trace(frame);
    first_hit(frame);
    display::finish(frame, radiance)
}
