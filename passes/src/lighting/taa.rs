//! Temporal anti-aliasing.

use glam::{Vec2, vec2};
use lucerna_content::{Filter, FilterKind};
use lucerna_framegraph::{Buffer, Format, Image, ImageDesc, gpu_struct};

use super::depth_of_field::LENS_HISTORY;
use super::{Lens, Lit};
use crate::Frame;

/// The jitter repeats after this many frames.
const JITTER_PERIOD: u32 = 64;
/// The most frames that are averaged for a still picture through a pinhole.
const STILL_HISTORY: u32 = 24;
/// The widest Gaussian that three taps across can hold.
const MAX_DEVIATION: f32 = 0.6;
/// Resampling history blurs it, so a moving camera gets a filter that is narrower by this factor.
const MOVING_SHARPNESS: f32 = 0.75;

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
    }
}

/// Where a frame samples each pixel, from its centre: the R2 sequence (Roberts 2018), which starts at the centre.
pub fn jitter(frame: u32) -> Vec2 {
    (0.5 + (frame % JITTER_PERIOD) as f32 * vec2(0.754_877_7, 0.569_840_3)).fract() - 0.5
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

/// Averages `lit` with earlier frames, each of which must have been drawn with its own [`jitter`].
pub fn taa(frame: &mut Frame, lit: &Lit, changes: &Buffer, lens: Option<&Lens>) -> Image {
    let size = frame.size();
    let is_moving = frame.view.has_moved();
    let samples_lens = lens.is_some_and(Lens::is_sampled);
    let constants = Taa {
        deviation: deviation(frame.options.film.filter, is_moving),
        camera_moved: is_moving.into(),
        samples_lens: samples_lens.into(),
        still_history: if samples_lens { LENS_HISTORY } else { STILL_HISTORY } as f32,
    };
    let (previous, mut history) = frame.graph.history_image("taa_history", ImageDesc::new(Format::Rgba32Float, size));
    let mut target = frame.image("antialiased", Format::Rgba32Float);
    (frame.compute("passes/lighting/taa.hlsl"))
        .read("changes", changes)
        .read("source", &lit.radiance)
        .read("tracks", &lit.tracks)
        .read("previous", &previous)
        .write("history", &mut history)
        .write("target", &mut target)
        .constants(constants)
        .dispatch(size);
    target
}
