//! From radiance to the image on the screen. Both pipelines end here.

mod bloom;
mod exposure;
mod film_scale;
mod look;
mod resize;
mod tonemap;

use lucerna_framegraph::Image;

pub use bloom::{Bloom, bloom};
pub use exposure::exposure;
pub use film_scale::film_scale;
pub use look::{Exposure, Tonemap};
pub use resize::resize;
pub use tonemap::tonemap;

use crate::{Frame, Output, Point};

/// What profiles call these passes.
const STAGE: &str = "display";

/// Applies the film's scale, users' passes, exposure, bloom and the tone curve, and resizes the result for the display.
pub fn finish(frame: &mut Frame, radiance: Image) -> Output {
    let radiance = frame.in_stage(STAGE, |frame| film_scale(frame, radiance));
    finish_scaled(frame, radiance)
}

/// The same for radiance that has the film's scale already.
pub fn finish_scaled(frame: &mut Frame, radiance: Image) -> Output {
    frame.in_stage(STAGE, |frame| show_radiance(frame, radiance))
}

fn show_radiance(frame: &mut Frame, radiance: Image) -> Output {
    let radiance = frame.extend(Point::Hdr, radiance);
    let exposure = exposure(frame, &radiance);
    let bloom = frame.enabled("bloom").then(|| bloom(frame, &radiance, &exposure));
    let display = tonemap(frame, &radiance, &exposure, bloom.as_ref());
    let display = frame.extend(Point::Display, display);
    Output { display: resize(frame, display), radiance }
}
