//! Clustered deferred lighting by point, spot and directional lights.

use lucerna_framegraph::{Format, Image};

use super::layer::SurfaceLayer;
use crate::Frame;

/// The unshadowed light that a layer reflects from point, spot and directional lights.
pub(super) fn deferred_lighting(frame: &mut Frame, layer: &SurfaceLayer) -> Image {
    let (lights, size) = (frame.light_lists(), frame.size());
    let mut unshadowed = frame.image("unshadowed", Format::Rgba32Float);
    (frame.compute("passes/lighting/deferred_lighting.hlsl"))
        .define("SHADOWS", layer.lighting.effects.shadows)
        .bind(&lights)
        .bind(&layer.lighting.clusters)
        .bind(&layer.bindings())
        .write("unshadowed", &mut unshadowed)
        .dispatch(size);
    unshadowed
}
