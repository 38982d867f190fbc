//! Ray-traced shadows of point, spot and directional lights.

use lucerna_content::LightOrigin;
use lucerna_engine::layout::INSTANCE_BLEND;
use lucerna_framegraph::{Format, gpu_struct};

use super::signals::LayerLight;
use crate::Frame;

gpu_struct! {
    /// The constants of `shadows.hlsl`.
    struct Shadows {
        /// The tangent of the angular radius that lights are given.
        light_radius: f32,
        /// Whether a ray to one light always finds the same.
        is_repeatable: u32,
        _pad: [u32; 2],
    }
}

/// The stage of shadows: adds [`LayerLight::visibility`], from one ray for each pixel.
pub fn shadows(frame: &mut Frame, light: LayerLight) -> LayerLight {
    let Some(unshadowed) = light.unshadowed.as_ref().filter(|_| light.layer.lighting.effects.shadows) else {
        return light;
    };
    // In degrees across. The path tracer's lights have no size.
    let light_angle = frame.setting("shadows.light-angle", 0.0, 0.0..=20.0);
    let scene = frame.snapshot();
    // Blended surfaces and media that vary stop rays by chance.
    let is_random = scene.instance_flags & INSTANCE_BLEND != 0 || frame.scene().has_medium_fields();
    let is_repeatable = light_angle == 0.0 && !is_random;
    let lights = scene.lights.iter().filter(|(light, _)| light.origin() != LightOrigin::AllSides);
    let is_visibility_exact = is_repeatable && lights.count() == 1;
    let mut signal = frame.image("noisy_visibility", Format::Rgba16Float);
    (frame.trace("passes/lighting/shadows.hlsl"))
        .bind(&light.layer.bindings())
        .read("unshadowed", unshadowed)
        .write("signal", &mut signal)
        .constants(Shadows {
            light_radius: (light_angle / 2.0).to_radians().tan(),
            is_repeatable: is_repeatable.into(),
            _pad: [0; 2],
        })
        .dispatch(unshadowed.extent());
    if is_visibility_exact {
        // For `--show`. The graph drops the copy unless something reads it.
        let mut shown = frame.graph.image("denoised_visibility", signal.desc());
        frame.graph.copy(&signal, &mut shown);
    }
    LayerLight { visibility: Some(signal), is_visibility_exact, ..light }
}
