//! Motion blur in real time, from how far each pixel has moved since the last frame.

use lucerna_framegraph::{Format, Image, ImageDesc, gpu_constants, gpu_struct};

use crate::Frame;

gpu_constants! { MotionConstants {
    /// The side of the tiles for which the longest motion is noted, in pixels.
    const MOTION_TILE: u32 = 32;
} }

gpu_struct! {
    /// The constants of `motion_blur.hlsl`.
    struct MotionBlur {
        frames_per_half_exposure: f32,
        _pad: [u32; 3],
    }
}

/// The world's time in the last frame.
#[derive(Default)]
struct LastTime(Option<f32>);

/// Smears `radiance` as if the film's shutter were open around this frame's time, and all went on as it has since the last
/// frame. It runs no pass if the film has no shutter. `tracks` are [those of the frame](super::Lit::tracks).
pub fn motion_blur(frame: &mut Frame, radiance: Image, tracks: &Image) -> Image {
    let (shutter, time) = (frame.options.film.shutter, frame.view.time);
    if shutter <= 0.0 || !frame.enabled("motion-blur") {
        return radiance;
    }
    let step = frame.view_state::<LastTime>().0.replace(time).map_or(0.0, |last| (time - last).abs());
    let frames_per_half_exposure = Some(shutter / (2.0 * step)).filter(|frames| frames.is_finite()).unwrap_or(0.0);
    let constants = MotionBlur { frames_per_half_exposure, _pad: [0; 3] };
    let (file, size) = ("passes/lighting/motion_blur.hlsl", radiance.extent());
    let tiles = ImageDesc::new(Format::Rg16Float, size.map(|side| side.div_ceil(MOTION_TILE)));

    let mut longest = frame.graph.image("longest_motion", tiles);
    (frame.compute(file).entry("measure").name("motion_measure"))
        .read("radiance", &radiance)
        .read("tracks", tracks)
        .write("tiles_target", &mut longest)
        .constants(constants)
        .dispatch(longest.extent());

    let mut reaching = frame.graph.image("reaching_motion", tiles);
    (frame.compute(file).entry("spread").name("motion_spread"))
        .read("tiles", &longest)
        .write("tiles_target", &mut reaching)
        .dispatch(longest.extent());

    let mut target = frame.graph.image("smeared", radiance.desc());
    (frame.compute(file).entry("blur").name("motion_blur"))
        .read("radiance", &radiance)
        .read("tracks", tracks)
        .read("tiles", &reaching)
        .write("target", &mut target)
        .constants(constants)
        .dispatch(size);
    target
}
