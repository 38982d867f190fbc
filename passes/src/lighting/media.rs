//! The light that media scatter and emit towards the camera.

use std::rc::Rc;

use lucerna_framegraph::{Format, gpu_struct};

use super::cache::Cache;
use super::effects::kernel;
use super::layer::{MEDIA_SCOPE, SurfaceLayer, Transparency};
use super::ray_grid::RayGrid;
use super::shared::Lighting;
use super::signals::LayerLight;
use crate::Frame;

gpu_struct! {
    /// The constants of `media.hlsl`.
    struct MediaLayer {
        max_bounces: u32,
        /// The most surfaces that a pixel's own path may meet.
        max_steps: u32,
        _pad: [u32; 2],
    }
}

/// The stage of media: a layer that holds their light and goes over all others, or `None` if no medium scatters or glows.
///
/// It comes after gathering, whose radiance cache it reads.
pub fn media(frame: &mut Frame, lighting: Rc<Lighting>) -> Option<LayerLight> {
    let effects = lighting.effects;
    if !effects.scattering {
        return None;
    }
    let mut layer = frame.scope(MEDIA_SCOPE, |frame| SurfaceLayer::new(frame, &lighting));
    let cache = Cache::as_it_is(frame, &layer);
    frame.scope(MEDIA_SCOPE, |frame| {
        let mut passed = frame.image("passed", Format::Rg32Uint);
        let mut direct = frame.image("noisy_direct", Format::Rgba32Float);
        let mut indirect = frame.image("noisy_indirect", Format::Rgba32Float);
        let grid = RayGrid::new(frame, &layer);
        let (max_bounces, max_steps) = (frame.options.film.max_depth, layer.budget(frame).sight_steps);
        (layer.written_by(kernel(frame, "passes/lighting/media.hlsl", true)))
            .define("REFRACTION", effects.refraction)
            .define("CACHE", effects.global_illumination)
            .bind(&cache.bindings())
            .bind(&grid.bindings())
            .write("passed", &mut passed)
            .write("direct", &mut direct)
            .write("indirect", &mut indirect)
            .constants(MediaLayer { max_bounces, max_steps, _pad: [0; 2] })
            .dispatch(grid.pixels(&layer));
        layer.transparency = Some(Transparency { rank: 0, is_media: true, passed, onward: None });
        Some(LayerLight { direct: Some(direct), indirect: Some(indirect), ..LayerLight::dark(layer) })
    })
}
