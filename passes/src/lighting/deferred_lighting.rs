//! Clustered deferred lighting by point, spot and directional lights.

use lucerna_framegraph::{Bindings, Format, Image};

use super::Layer;
use super::effects::Effects;
use super::shadows::shadows;
use crate::Frame;

/// The light that a layer reflects from point, spot and directional lights.
pub(super) struct PunctualLight {
    pub unshadowed: Image,
    /// A signal: the share of that light that arrives.
    pub visibility: Option<Image>,
}

pub(super) fn deferred_lighting(
    frame: &mut Frame,
    layer: &Layer,
    clusters: &Bindings,
    effects: Effects,
) -> PunctualLight {
    let (lights, size) = (frame.light_lists(), frame.size());
    let mut unshadowed = frame.image("unshadowed", Format::Rgba32Float);
    (frame.compute("passes/lighting/deferred_lighting.hlsl"))
        .define("SHADOWS", effects.shadows)
        .bind(&lights)
        .bind(clusters)
        .bind(&layer.bindings())
        .write("unshadowed", &mut unshadowed)
        .dispatch(size);
    PunctualLight { visibility: effects.shadows.then(|| shadows(frame, layer, &unshadowed)), unshadowed }
}
