//! Temporal anti-aliasing, which also upscales a frame that was shaded at a smaller size.

use glam::{Vec2, vec2};
use lucerna_content::{Filter, FilterKind};
use lucerna_engine::view::cropped;
use lucerna_framegraph::{Buffer, Format, Image, ImageDesc, gpu_constants, gpu_struct};

use super::compose::Lit;
use super::depth_of_field::LENS_HISTORY;
use crate::Frame;

/// The jitter repeats after this many frames.
const JITTER_PERIOD: u32 = 64;
/// The most frames that are averaged for a still picture through a pinhole.
const STILL_HISTORY: u32 = 48;
/// The widest Gaussian that three taps across can hold.
const MAX_DEVIATION: f32 = 0.6;
/// The radii at which a filter always has a sample, and fits three taps.
const EXACT_RADII: std::ops::RangeInclusive<f32> = 0.5..=1.5;
/// Resampling history blurs it, so a moving camera gets a filter that is narrower by this factor.
const MOVING_SHARPNESS: f32 = 0.75;

gpu_constants! { FilterShapes {
    /// The shapes of filter that `taa.hlsl` has. A Gaussian stands in for any other.
    const FILTER_GAUSSIAN: u32 = 0;
    const FILTER_BOX: u32 = 1;
    const FILTER_TRIANGLE: u32 = 2;
} }

gpu_struct! {
    /// The constants of `taa.hlsl`.
    struct Taa {
        /// The standard deviation of the pixel filter, in pixels.
        deviation: f32,
        camera_moved: u32,
        /// Whether the frame was drawn from beside the middle of the lens.
        samples_lens: u32,
        /// The most frames that history is worth.
        still_history: f32,
        /// The radius of a box or a triangle, which is used in place of the Gaussian while nothing moves.
        radius: Vec2,
        /// A `FILTER_` value.
        shape: u32,
        _pad: u32,
    }
}

/// What the anti-aliasing stage gets.
#[derive(Clone, Debug)]
pub struct Aliased {
    /// All layers, with one sample for each pixel.
    pub lit: Lit,
    /// Where in each pixel that sample lies, if the [`jitter`] stage moved it.
    pub jitter: Option<Vec2>,
    /// Whether the frame was drawn from beside the middle of the lens, so that it differs from the last though nothing
    /// has moved.
    pub samples_lens: bool,
    /// As [`Lighting::changes`](super::Lighting::changes).
    pub changes: Buffer,
}

/// The jitter stage: where this frame samples each pixel, in pixels from its centre, or `None` if frames are not to be
/// averaged. The points are the R2 sequence (Roberts 2018), which starts at the centre.
pub fn jitter(frame: &mut Frame) -> Option<Vec2> {
    let index = (frame.view.frame % JITTER_PERIOD) as f32;
    frame.enabled("taa").then(|| (0.5 + index * vec2(0.754_877_7, 0.569_840_3)).fract() - 0.5)
}

/// The standard deviation of a Gaussian that is about as sharp as `filter`.
fn deviation(filter: Filter, is_moving: bool) -> f32 {
    let (radius, of_one_pixel) = (filter.radius.element_sum() / 2.0, 12f32.sqrt().recip());
    let deviation = match filter.kind {
        FilterKind::Box => radius / 3f32.sqrt(),
        FilterKind::Triangle => radius / 6f32.sqrt(),
        FilterKind::Gaussian { sigma } => sigma.min(radius / 2.0),
        FilterKind::Mitchell { .. } | FilterKind::Lanczos { .. } => radius / 6.0,
    };
    (deviation * if is_moving { MOVING_SHARPNESS } else { 1.0 }).clamp(of_one_pixel, MAX_DEVIATION)
}

/// The `FILTER_` value for `filter`.
fn shape(filter: Filter) -> u32 {
    match filter.kind {
        _ if !filter.radius.to_array().iter().all(|radius| EXACT_RADII.contains(radius)) => FILTER_GAUSSIAN,
        FilterKind::Box => FILTER_BOX,
        FilterKind::Triangle => FILTER_TRIANGLE,
        _ => FILTER_GAUSSIAN,
    }
}

/// The anti-aliasing stage: averages a frame with earlier ones, at the film's size. One that has no jitter is left as
/// it is.
pub fn taa(frame: &mut Frame, aliased: Aliased) -> Image {
    let Aliased { lit, jitter, samples_lens, changes } = aliased;
    if jitter.is_none() {
        return lit.radiance;
    }
    let (_, size) = cropped(&frame.options.film);
    let is_moving = frame.view.has_moved();
    let constants = Taa {
        deviation: deviation(frame.options.film.filter, is_moving),
        camera_moved: is_moving.into(),
        samples_lens: samples_lens.into(),
        still_history: if samples_lens { LENS_HISTORY } else { STILL_HISTORY } as f32,
        radius: frame.options.film.filter.radius,
        shape: shape(frame.options.film.filter),
        _pad: 0,
    };
    // One copy of the history lasts from frame to frame, and the new one shares the memory of finished passes.
    let mut previous = frame.graph.persistent_image("taa_history", ImageDesc::new(Format::Rgba32Float, size));
    let mut history = frame.graph.image("taa_new_history", previous.desc());
    let mut target = frame.graph.image("antialiased", history.desc());
    let is_upscaling = size != frame.size();
    (frame.compute("passes/lighting/taa.hlsl"))
        .define("IS_UPSCALING", is_upscaling)
        .read("changes", &changes)
        .read("source", &lit.radiance)
        .read("tracks", &lit.tracks)
        .read("previous", &previous)
        .write("history", &mut history)
        .write("target", &mut target)
        .constants(constants)
        .dispatch(size);
    frame.graph.copy(&history, &mut previous);
    target
}

/// An image at the film's size, where the anti-aliasing stage has left it at the smaller size that was shaded.
pub fn enlarge(frame: &mut Frame, source: Image) -> Image {
    let (_, size) = cropped(&frame.options.film);
    if source.extent() == size {
        return source;
    }
    let mut target = frame.graph.image("enlarged", ImageDesc::new(Format::Rgba32Float, size));
    frame
        .graph
        .compute("passes/lighting/enlarge.hlsl")
        .read("source", &source)
        .write("target", &mut target)
        .dispatch(size);
    target
}
