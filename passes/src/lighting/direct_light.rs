//! The light that comes straight from the lights.

use super::ambient_occlusion::ambient_occlusion;
use super::deferred_lighting::deferred_lighting;
use super::layer::SurfaceLayer;
use super::sampled_lights::sampled_lights;
use super::signals::LayerLight;
use crate::Frame;

/// The stage of direct light. It sums point, spot and directional lights with no shadows, and samples emissive surfaces
/// and the environment with shadow rays of their own.
///
/// The samples are weighted against the rays that the layer's [`Effects`](super::Effects) say will be gathered, since
/// those find the same lights.
pub fn direct_light(frame: &mut Frame, layer: SurfaceLayer) -> LayerLight {
    let effects = layer.lighting.effects;
    let unshadowed = effects.punctual_lights.then(|| deferred_lighting(frame, &layer));
    let openness = ambient_occlusion(frame, &layer);
    let light = LayerLight { unshadowed, openness, ..LayerLight::dark(layer) };
    if effects.sampled_lights { sampled_lights(frame, light) } else { light }
}
