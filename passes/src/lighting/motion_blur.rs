//! Blurs the image along its motion vectors, as far as things move while the shutter is open.

use glam::UVec2;
use lucerna_framegraph::{Format, Image, ImageDesc, gpu_struct};

use crate::Frame;

/// A tile's side is the image's longer one over this. It is also the farthest that a blur reaches to each side.
const TILES_ACROSS: u32 = 8;

gpu_struct! {
    /// The constants of `motion_blur.hlsl`.
    struct MotionBlur {
        /// From the motion in a frame to that in half of the exposure.
        half_exposure: f32,
        /// The side of a tile, in pixels.
        tile: u32,
        _pad: [u32; 2],
    }
}

/// The world's time in a view's last two frames.
#[derive(Default)]
struct FrameTimes {
    frame: Option<u32>,
    now: f32,
    before: f32,
}

/// The seconds of the world's time since this view's last frame.
fn elapsed_seconds(frame: &mut Frame) -> f32 {
    let (number, time) = (frame.view.frame, frame.view.time);
    let times = frame.view_state::<FrameTimes>();
    if times.frame != Some(number) {
        let follows = times.frame == Some(number.wrapping_sub(1));
        *times = FrameTimes { frame: Some(number), now: time, before: if follows { times.now } else { time } };
    }
    time - times.before
}

/// Runs only if the film has a shutter and the world's time has moved on. `tracks` may be smaller than `source`.
pub fn motion_blur(frame: &mut Frame, source: Image, tracks: &Image) -> Image {
    let (shutter, elapsed) = (frame.options.film.shutter, elapsed_seconds(frame));
    if !frame.enabled("motion-blur") || shutter <= 0.0 || elapsed <= 0.0 {
        return source;
    }
    let size = source.extent();
    let tile = size.max_element().div_ceil(TILES_ACROSS);
    let tiles: UVec2 = size.map(|side| side.div_ceil(tile));
    let constants = MotionBlur { half_exposure: shutter / elapsed / 2.0, tile, _pad: [0; 2] };
    let mut fastest = frame.graph.image("fastest_motion", ImageDesc::new(Format::Rg32Float, tiles));
    let mut target = frame.graph.image("motion_blurred", source.desc());
    (frame.compute("passes/lighting/motion_blur.hlsl").entry("find_fastest").name("fastest_motion"))
        .read("source", &source)
        .read("tracks", tracks)
        .write("fastest_out", &mut fastest)
        .constants(constants)
        .dispatch(tiles);
    (frame.compute("passes/lighting/motion_blur.hlsl"))
        .read("source", &source)
        .read("tracks", tracks)
        .read("fastest", &fastest)
        .write("target", &mut target)
        .constants(constants)
        .dispatch(size);
    target
}
