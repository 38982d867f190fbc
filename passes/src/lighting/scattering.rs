//! The light that media scatter towards the camera, and that which comes from under surfaces.
//!
//! The layers hold what reaches the camera straight from a surface. Each pixel traces one short path for the rest. Its
//! light is divided by the share that scatters at all, averaged over frames and pixels, and multiplied by that again.

use glam::Vec3;
use lucerna_framegraph::{Format, Image, ImageDesc, gpu_struct};

use super::Lighting;
use super::effects::kernel;
use crate::Frame;

gpu_struct! {
    /// The constants of `trace_scattering.hlsl`.
    struct Scattering {
        camera_moved: u32,
        /// Whether light may scatter at all, and how often after that.
        is_lit: u32,
        further_bounces: u32,
        _pad: u32,
    }
}

/// Adds that light to the radiance of all layers. It runs no pass unless the frame traces rays, and the scene has a
/// medium that scatters or glows, or a subsurface material.
pub fn add_scattering(frame: &mut Frame, lighting: &Lighting, mut radiance: Image) -> Image {
    let is_needed = frame.scene().has_scattering() || frame.view.medium.sigma_s != Vec3::ZERO;
    if !is_needed || !lighting.effects.traces() {
        return radiance;
    }
    let (size, effects, depth) = (frame.size(), lighting.effects, frame.options.film.max_depth);
    let desc = ImageDesc::new(Format::Rgba32Float, size);
    let (previous_history, mut history) = frame.graph.history_image("scattered_light", desc);
    let (previous_tints, mut tints) = frame.graph.history_image("scattering_tints", desc);
    let constants = Scattering {
        camera_moved: frame.view.has_moved().into(),
        is_lit: (depth > 0).into(),
        further_bounces: if effects.global_illumination { depth.saturating_sub(1) } else { 0 },
        _pad: 0,
    };
    (kernel(frame, "passes/scattering/trace_scattering.hlsl", true).bind(&lighting.media))
        .define("REFLECTIONS", effects.reflections)
        .define("REFRACTION", effects.refraction)
        .read("changes", &lighting.changes)
        .read("previous_history", &previous_history)
        .read("previous_tints", &previous_tints)
        .write("history", &mut history)
        .write("tints", &mut tints)
        .read_write("radiance", &mut radiance)
        .constants(constants)
        .dispatch(size);
    (frame.compute("passes/scattering/add_scattering.hlsl"))
        .read("history", &history)
        .read("tints", &tints)
        .read_write("radiance", &mut radiance)
        .dispatch(size);
    radiance
}
