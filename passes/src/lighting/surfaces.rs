//! Finds the surfaces to light: the forward pass's transparent ones, and the opaque ones.

use std::rc::Rc;

use lucerna_framegraph::{Bindings, Format, gpu_struct};

use super::layer::{SurfaceLayer, Transparency, forward_scope};
use super::shared::Lighting;
use crate::Frame;
use crate::geometry::VisibilityLayer;

/// The transparency stage: the layers of blended and transmissive surfaces, nearest first.
///
/// With refraction, rays find all that lies behind the first layer. Without it, more layers are peeled.
pub fn transparent_layers(frame: &mut Frame, lighting: Rc<Lighting>) -> Vec<SurfaceLayer> {
    let Lighting { gbuffer, effects, .. } = &*lighting;
    let peeled = frame.setting("forward.layers", 4.0, 1.0..=16.0) as usize;
    let count = if effects.refraction { 1 } else { peeled * usize::from(effects.forward) };
    let mut in_front = None;
    let peel = |rank| {
        frame.scope(&forward_scope(rank), |frame| {
            let drawn = gbuffer.transparent_layer(frame, in_front.as_ref())?;
            Some(transparent_layer(frame, in_front.insert(drawn), rank, &lighting))
        })
    };
    (0..count).map_while(peel).collect()
}

fn transparent_layer(frame: &mut Frame, drawn: &VisibilityLayer, rank: usize, lighting: &Rc<Lighting>) -> SurfaceLayer {
    let effects = lighting.effects;
    let mut layer = SurfaceLayer::new(frame, lighting);
    let mut passed = frame.image("passed", Format::Rg32Uint);
    let mut onward = effects.refraction.then(|| frame.image("onward", Format::Rgba32Uint));
    let mut pass = layer.written_by(frame.compute("passes/lighting/transparent_surfaces.hlsl"));
    if let Some(onward) = &mut onward {
        pass = pass.write("onward", onward);
    }
    pass.define("REFRACTION", effects.refraction)
        .read("ids", &drawn.ids)
        .write("passed", &mut passed)
        .dispatch(drawn.ids.extent());
    SurfaceLayer { transparency: Some(Transparency { rank, passed, onward }), ..layer }
}

gpu_struct! {
    /// The constants of `opaque_surfaces.hlsl`.
    struct OpaqueSurfaces {
        max_bounces: u32,
        _pad: [u32; 3],
    }
}

/// The opaque surfaces, as seen through the transparent layer `in_front` and in mirrors.
pub fn opaque_layer(frame: &mut Frame, lighting: &Rc<Lighting>, in_front: Option<&SurfaceLayer>) -> SurfaceLayer {
    let Lighting { gbuffer, effects, .. } = &**lighting;
    let front = in_front.and_then(|layer| {
        let own = layer.transparency.as_ref()?;
        let images = Bindings::new()
            .read("front_guides", &layer.guides)
            .read("front_tracks", &layer.tracks)
            .read("front_interiors", &layer.interiors);
        Some(images.read("front_passed", &own.passed).read("front_onward", own.onward.as_ref()?))
    });
    let constants = OpaqueSurfaces { max_bounces: frame.options.film.max_depth, _pad: [0; 3] };
    let mut layer = SurfaceLayer::new(frame, lighting);
    let file = "passes/lighting/opaque_surfaces.hlsl";
    let pass = if effects.traces() {
        frame.trace(file)
    } else {
        let lights = frame.light_lists();
        frame.compute(file).bind(&lights)
    };
    (layer.written_by(pass))
        .define("TRACING", effects.traces())
        .define("REFRACTION", front.is_some())
        .bind(&gbuffer.bindings().read("visibility", &gbuffer.visibility))
        .bind(&front.unwrap_or_default().uniform("constants", constants))
        .dispatch(gbuffer.depth.extent());
    layer
}
