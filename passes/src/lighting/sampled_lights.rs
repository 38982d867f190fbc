//! Direct light from emissive surfaces and the environment, with shadow rays or with ambient occlusion.

use lucerna_framegraph::{Format, gpu_struct};

use super::ambient_occlusion::openness_bindings;
use super::effects::kernel;
use super::gradients::light_gradient;
use super::ray_grid::RayGrid;
use super::signals::LayerLight;
use crate::Frame;

gpu_struct! {
    /// The constants of `sampled_lights.hlsl`.
    struct SampledLights {
        /// Points on lights for each shadow ray.
        candidates: u32,
        /// Whether other rays find these lights too.
        has_diffuse_rays: u32,
        specular_rays_are_traced: u32,
        _pad: u32,
    }
}

/// Adds the direct signal and the specular one.
pub(super) fn sampled_lights(frame: &mut Frame, light: LayerLight) -> LayerLight {
    let layer = &light.layer;
    let (effects, grid) = (layer.lighting.effects, RayGrid::new(frame, layer));
    let constants = SampledLights {
        candidates: layer.budget(frame).light_candidates,
        has_diffuse_rays: effects.global_illumination.into(),
        specular_rays_are_traced: effects.traces_specular().into(),
        _pad: 0,
    };
    let mut diffuse = frame.image("noisy_direct", Format::Rgba32Float);
    let mut specular = frame.image("noisy_specular", Format::Rgba32Float);
    let mut slopes = frame.image("direct_slopes", Format::Rgba8Snorm);
    kernel(frame, "passes/lighting/sampled_lights.hlsl", effects.shadows)
        .bind(&layer.bindings())
        .bind(&grid.bindings())
        .bind(&openness_bindings(light.openness.as_ref()))
        .write("diffuse", &mut diffuse)
        .write("specular", &mut specular)
        .write("slopes", &mut slopes)
        .constants(constants)
        .dispatch(grid.pixels(layer));
    let direct_gradient = Some(light_gradient(frame, "direct", layer, &diffuse, &slopes));
    LayerLight { direct: Some(diffuse), specular: Some(specular), direct_gradient, ..light }
}
