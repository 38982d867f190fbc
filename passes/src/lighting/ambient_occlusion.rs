//! How open each surface is to the light around it, judged from the screen.

use lucerna_framegraph::{Bindings, Format, Image, gpu_struct};

use super::layer::SurfaceLayer;
use crate::Frame;

gpu_struct! {
    /// The constants of `ambient_occlusion.hlsl`.
    struct AmbientOcclusion {
        /// How far to look, as a share of the image's height.
        radius: f32,
        _pad: [u32; 3],
    }
}

/// The openness of a layer's surfaces, if it is wanted.
pub(super) fn ambient_occlusion(frame: &mut Frame, layer: &SurfaceLayer) -> Option<Image> {
    let radius = frame.setting("ambient-occlusion.radius", 0.15, 0.01..=0.5);
    if !layer.lighting.effects.ambient_occlusion {
        return None;
    }
    let mut openness = frame.image("openness", Format::R16Float);
    (frame.compute("passes/lighting/ambient_occlusion.hlsl"))
        .bind(&layer.bindings())
        .write("openness", &mut openness)
        .constants(AmbientOcclusion { radius, _pad: [0; 3] })
        .dispatch(openness.extent());
    Some(openness)
}

/// Binds `openness`, and defines whether there is one.
pub(super) fn openness_bindings(openness: Option<&Image>) -> Bindings {
    let image = openness.map(|image| Bindings::new().read("openness", image));
    image.unwrap_or_default().define("AMBIENT_OCCLUSION", openness.is_some())
}
