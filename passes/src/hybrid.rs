//! The real-time pipeline.

use crate::lighting::{self, Lens, Lighting};
use crate::{Frame, Output, Point, display, geometry};

/// Rasterises what the camera sees, lights it with a few rays for each pixel, and denoises it over frames.
pub fn hybrid(frame: &mut Frame) -> Output {
    let has_taa = frame.enabled("taa");
    if has_taa {
        frame.jitter(lighting::jitter(frame.view.frame));
    }
    let lens = Lens::open(frame, has_taa);
    let gbuffer = geometry::gbuffer(frame);
    let lighting = Lighting::new(frame);
    let transparent = lighting.transparent_layers(frame, &gbuffer);
    let opaque = lighting.opaque_layer(frame, &gbuffer, transparent.first());

    let opaque = lighting.trace(frame, opaque);
    let transparent = Vec::from_iter(transparent.into_iter().map(|layer| lighting.trace(frame, layer)));
    lighting.train_cache(frame);

    let mut lit = lighting.shade(frame, &opaque, None);
    lit.radiance = frame.extend(Point::Opaque, lit.radiance);
    for layer in transparent.iter().rev() {
        lit = lighting.shade(frame, layer, Some(lit));
    }
    if let Some(lens) = &lens {
        lit.radiance = lens.close(frame, &lit);
    }
    let radiance = if has_taa { lighting::taa(frame, &lit, lighting.changes(), lens.as_ref()) } else { lit.radiance };
    display::finish(frame, radiance)
}
