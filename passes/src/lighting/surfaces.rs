//! Finds the surfaces to light: the forward pass's transparent ones, and the opaque ones.

use std::rc::Rc;

use glam::UVec2;
use lucerna_engine::layout::{INSTANCE_INTERFACE, INSTANCE_MEDIA};
use lucerna_engine::materials::lobes::BSDF_DISPERSIVE;
use lucerna_framegraph::{Bindings, ComputePass, Format, gpu_struct};

use super::layer::{SurfaceLayer, Transparency, forward_scope};
use super::shared::Lighting;
use super::window::LayerWindow;
use crate::Frame;
use crate::geometry::VisibilityLayer;

/// The transparency stage: the layers of blended and transmissive surfaces, nearest first.
///
/// With refraction, rays find all that lies behind the first layer. Without it, more layers are peeled.
pub fn transparent_layers(frame: &mut Frame, lighting: Rc<Lighting>) -> Vec<SurfaceLayer> {
    let Lighting { gbuffer, effects, .. } = &*lighting;
    let peeled = frame.setting("forward.layers", 4.0, 1.0..=16.0) as usize;
    let count = if effects.refraction { 1 } else { peeled * usize::from(effects.forward) };
    let window = LayerWindow::of_transparent_layers(frame);
    let mut in_front = None;
    let peel = |rank| {
        frame.scope(&forward_scope(rank), |frame| {
            let drawn = gbuffer.transparent_layer(frame, in_front.as_ref())?;
            frame.view = window.onto(frame.view);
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
    let flags = frame.snapshot().instance_flags;
    // Only rays find the invisible boundaries of the media in front.
    let traces = effects.traces() && flags & INSTANCE_INTERFACE != 0 && flags & INSTANCE_MEDIA != 0;
    let mut pass = layer.written_by(surface_pass(frame, "passes/lighting/transparent_surfaces.hlsl", traces));
    if let Some(onward) = &mut onward {
        pass = pass.write("onward", onward);
    }
    pass.define("REFRACTION", effects.refraction)
        .read("ids", &drawn.ids)
        .write("passed", &mut passed)
        .dispatch(layer.view.size);
    SurfaceLayer { transparency: Some(Transparency { rank, is_media: false, passed, onward }), ..layer }
}

gpu_struct! {
    /// The constants of `opaque_surfaces.hlsl`.
    struct OpaqueSurfaces {
        /// Where the window of the transparent layer starts.
        front_first_pixel: UVec2,
        max_bounces: u32,
        max_steps: u32,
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
    let front_first_pixel = in_front.map_or(UVec2::ZERO, |layer| layer.view.first_pixel);
    let mut layer = SurfaceLayer::new(frame, lighting);
    let max_steps = layer.budget(frame).sight_steps;
    let constants = OpaqueSurfaces { front_first_pixel, max_bounces: frame.options.film.max_depth, max_steps };
    let disperses = front.is_some() && frame.scene().materials().lobes_in_use() & BSDF_DISPERSIVE != 0;
    layer.dispersed = disperses.then(|| frame.image("dispersed", Format::R32Float));
    let mut pass = layer.written_by(surface_pass(frame, "passes/lighting/opaque_surfaces.hlsl", effects.traces()));
    if let Some(dispersed) = &mut layer.dispersed {
        pass = pass.write("dispersed", dispersed);
    }
    pass.define("REFRACTION", front.is_some())
        .define("DISPERSION", disperses)
        .bind(&gbuffer.bindings().read("visibility", &gbuffer.visibility))
        .bind(&front.unwrap_or_default().uniform("constants", constants))
        .dispatch(gbuffer.depth.extent());
    layer
}

/// Starts a pass that includes `lib/kernel.hlsl` and samples no lights.
fn surface_pass<'f>(frame: &'f mut Frame, file: &str, traces: bool) -> ComputePass<'f> {
    if traces {
        return frame.trace(file).define("TRACING", true);
    }
    let lights = frame.light_lists();
    frame.compute(file).bind(&lights).define("TRACING", false)
}
