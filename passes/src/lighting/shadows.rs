//! Ray-traced shadows of point, spot and directional lights.

use lucerna_framegraph::{Format, gpu_struct};

use super::signals::LayerLight;
use crate::Frame;

gpu_struct! {
    /// The constants of `shadows.hlsl`.
    struct Shadows {
        /// The tangent of the angular radius that lights are given.
        light_radius: f32,
        _pad: [u32; 3],
    }
}

/// The stage of shadows: adds [`LayerLight::visibility`], from one ray for each pixel.
pub fn shadows(frame: &mut Frame, light: LayerLight) -> LayerLight {
    let Some(unshadowed) = light.unshadowed.as_ref().filter(|_| light.layer.lighting.effects.shadows) else {
        return light;
    };
    // In degrees across. The default is the sun's.
    let light_angle = frame.setting("shadows.light-angle", 0.53, 0.0..=20.0);
    let mut signal = frame.image("noisy_visibility", Format::Rgba16Float);
    (frame.trace("passes/lighting/shadows.hlsl"))
        .bind(&light.layer.bindings())
        .read("unshadowed", unshadowed)
        .write("signal", &mut signal)
        .constants(Shadows { light_radius: (light_angle / 2.0).to_radians().tan(), _pad: [0; 3] })
        .dispatch(unshadowed.extent());
    LayerLight { visibility: Some(signal), ..light }
}
