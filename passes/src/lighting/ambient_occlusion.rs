//! How open each surface is to the light around it, judged from the screen.

use lucerna_framegraph::{Bindings, Format, gpu_struct};

use super::Layer;
use super::effects::Effects;
use crate::Frame;

gpu_struct! {
    /// The constants of `ambient_occlusion.hlsl`.
    struct AmbientOcclusion {
        /// How far to look, as a share of the image's height.
        radius: f32,
        _pad: [u32; 3],
    }
}

/// Binds `openness`, and defines whether there is one.
pub(super) fn ambient_occlusion(frame: &mut Frame, layer: &Layer, effects: Effects) -> Bindings {
    let radius = frame.setting("ambient-occlusion.radius", 0.15, 0.01..=0.5);
    let bindings = Bindings::new().define("AMBIENT_OCCLUSION", effects.ambient_occlusion);
    if !effects.ambient_occlusion {
        return bindings;
    }
    let mut openness = frame.image("openness", Format::R16Float);
    (frame.compute("passes/lighting/ambient_occlusion.hlsl"))
        .bind(&layer.bindings())
        .write("openness", &mut openness)
        .constants(AmbientOcclusion { radius, _pad: [0; 3] })
        .dispatch(openness.extent());
    bindings.read("openness", &openness)
}
