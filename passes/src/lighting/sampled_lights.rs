//! Direct light from emissive surfaces and the environment, with shadow rays or with ambient occlusion.

use lucerna_framegraph::{Bindings, Format, Image, gpu_struct};

use super::effects::kernel;
use super::layer::SurfaceLayer;
use crate::Frame;

gpu_struct! {
    /// The constants of `sampled_lights.hlsl`.
    struct SampledLights {
        /// Shadow rays for each pixel, and points on lights for each of those.
        rays: u32,
        candidates: u32,
        /// Whether other rays find these lights too.
        has_diffuse_rays: u32,
        specular_rays_are_traced: u32,
    }
}

/// The diffuse signal and the specular one.
pub(super) fn sampled_lights(frame: &mut Frame, layer: &SurfaceLayer, openness: &Bindings) -> (Image, Image) {
    let effects = layer.lighting.effects;
    let (budget, size) = (frame.options.quality.budget(), frame.size());
    let mut diffuse = frame.image("noisy_direct", Format::Rgba32Float);
    let mut specular = frame.image("highlights", Format::Rgba32Float);
    kernel(frame, "passes/lighting/sampled_lights.hlsl", effects.shadows)
        .bind(&layer.bindings())
        .bind(openness)
        .write("diffuse", &mut diffuse)
        .write("specular", &mut specular)
        .constants(SampledLights {
            rays: budget.rays,
            candidates: budget.light_candidates,
            has_diffuse_rays: effects.global_illumination.into(),
            specular_rays_are_traced: effects.traces_specular().into(),
        })
        .dispatch(size);
    (diffuse, specular)
}
