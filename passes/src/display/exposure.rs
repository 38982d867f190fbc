//! How bright the shown image is.

use glam::UVec2;
use lucerna_framegraph::{Buffer, Format, Image, ImageDesc, gpu_struct};

use super::look::Exposure;
use crate::Frame;

/// The grid of cells that the meter reads.
const METER_CELLS: UVec2 = UVec2::splat(64);

gpu_struct! {
    /// The constants of `auto_exposure.hlsl`.
    pub struct AutoExposure {
        /// Stops to add to the metered exposure.
        pub compensation: f32,
        /// The share of the way to that exposure that one frame covers.
        pub adaptation: f32,
        /// Unused.
        pub _pad: [u32; 2],
    }
}

/// A buffer of one `float`: the factor on `radiance`.
pub fn exposure(frame: &mut Frame, radiance: &Image) -> Buffer {
    let choice = frame.options.exposure;
    match (frame.enabled("auto-exposure"), choice) {
        (true, Exposure::Auto { stops }) => auto_exposure(frame, radiance, stops),
        _ => frame.graph.upload("fixed_exposure", &[choice.factor()]),
    }
}

fn auto_exposure(frame: &mut Frame, radiance: &Image, compensation: f32) -> Buffer {
    let adaptation = frame.setting("auto-exposure.adaptation", 0.06, 0.001..=1.0);
    let graph = &mut *frame.graph;
    let mut cells = graph.image("meter", ImageDesc::new(Format::R32Float, METER_CELLS));
    (graph.compute("passes/display/meter.hlsl"))
        .read("radiance", radiance)
        .write("cells", &mut cells)
        .dispatch(METER_CELLS);

    let mut exposure = graph.persistent_buffer::<f32>("exposure", 1);
    (graph.compute("passes/display/auto_exposure.hlsl"))
        .read("cells", &cells)
        .read_write("exposure", &mut exposure)
        .constants(AutoExposure { compensation, adaptation, _pad: [0; 2] })
        .dispatch(1);
    exposure
}
