//! From radiance to the image on the screen. Both pipelines end here.

mod bloom;
mod exposure;
mod film_scale;
mod tonemap;

use lucerna_framegraph::Image;

pub use bloom::{Bloom, bloom};
pub use exposure::{Exposure, exposure};
use film_scale::film_scale;
pub use tonemap::{Tonemap, tonemap};

use crate::{Frame, Output, Point};

/// Applies the film's scale, users' passes, exposure, bloom and the tone curve.
pub fn finish(frame: &mut Frame, radiance: Image) -> Output {
    let radiance = film_scale(frame, radiance);
    let radiance = frame.extend(Point::Hdr, radiance);
    let exposure = exposure(frame, &radiance);
    let bloom = frame.enabled("bloom").then(|| bloom(frame, &radiance, &exposure));
    let display = tonemap(frame, &radiance, &exposure, bloom.as_ref());
    Output { display: frame.extend(Point::Display, display), radiance }
}
