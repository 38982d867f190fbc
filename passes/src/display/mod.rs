//! From radiance to the image on the screen. Both pipelines end here.

mod bloom;
mod exposure;
mod tonemap;

use lucerna_framegraph::{Format, Image, gpu_struct};

pub use bloom::{Bloom, bloom};
pub use exposure::{Exposure, exposure};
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

gpu_struct! {
    /// The constants of `film_scale.hlsl`.
    pub struct FilmScale {
        /// The factor on radiance.
        pub scale: f32,
        /// Unused.
        pub _pad: [u32; 3],
    }
}

fn film_scale(frame: &mut Frame, source: Image) -> Image {
    let scale = frame.options.film.scale;
    if scale == 1.0 {
        return source;
    }
    let mut target = frame.image("scaled_radiance", Format::Rgba32Float);
    (frame.graph.compute("passes/display/film_scale.hlsl"))
        .read("source", &source)
        .write("target", &mut target)
        .constants(FilmScale { scale, _pad: [0; 3] })
        .dispatch(source.extent());
    target
}
