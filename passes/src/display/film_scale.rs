//! Multiplies radiance by the film's scale.

use lucerna_framegraph::{Format, Image, ImageDesc, gpu_struct};

use crate::Frame;

gpu_struct! {
    /// The constants of `film_scale.hlsl`.
    struct FilmScale {
        /// The factor on radiance.
        scale: f32,
        _pad: [u32; 3],
    }
}

/// `source` times the film's scale.
pub fn film_scale(frame: &mut Frame, source: Image) -> Image {
    let scale = frame.options.film.scale;
    if scale == 1.0 {
        return source;
    }
    let mut target = frame.graph.image("scaled_radiance", ImageDesc::new(Format::Rgba32Float, source.extent()));
    (frame.graph.compute("passes/display/film_scale.hlsl"))
        .read("source", &source)
        .write("target", &mut target)
        .constants(FilmScale { scale, _pad: [0; 3] })
        .dispatch(source.extent());
    target
}
