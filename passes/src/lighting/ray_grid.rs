//! Which pixels of a layer trace rays in a frame.

use glam::{UVec2, uvec2};
use lucerna_framegraph::{Bindings, gpu_struct};

use super::layer::SurfaceLayer;
use super::quality::RayBudget;
use crate::Frame;

gpu_struct! {
    /// How the rays of a pass are spread over the image. `lib/rays.hlsl` reads it.
    pub(super) struct RayGrid {
        /// One pixel in `stride` traces `rays` rays.
        pub stride: u32,
        pub rays: u32,
        /// The pixels of a row that trace.
        pub columns: u32,
        /// Whether diffuse rays also serve the broad specular lobes.
        pub shares_rays: u32,
    }
}

impl SurfaceLayer {
    /// The same for all layers of a frame, whatever their own size.
    pub(super) fn budget(&self, frame: &Frame) -> RayBudget {
        frame.options.quality.budget(self.lighting.gbuffer.depth.extent())
    }
}

impl RayGrid {
    pub fn new(frame: &Frame, layer: &SurfaceLayer) -> Self {
        let (budget, effects) = (layer.budget(frame), layer.lighting.effects);
        // With no denoiser to fill the gaps, every pixel needs a ray.
        let stride = if layer.is_denoised() { budget.stride } else { 1 };
        let shares_rays = (effects.global_illumination && effects.reflections).into();
        Self { stride, rays: budget.rays, columns: layer.view.size.x.div_ceil(stride), shares_rays }
    }

    /// One thread for each pixel that traces.
    pub fn pixels(self, layer: &SurfaceLayer) -> UVec2 {
        uvec2(self.columns, layer.view.size.y)
    }

    pub fn bindings(self) -> Bindings {
        Bindings::new().uniform("ray_grid", self)
    }
}
