//! The surfaces to light: the opaque ones, and the forward pass's transparent ones.

use lucerna_framegraph::{Bindings, ComputePass, Format, Image, ImageDesc, gpu_struct};

use super::effects::Effects;
use crate::Frame;
use crate::geometry::{self, GBuffer};

/// One surface to light for each pixel. `hlsl/lib/layer.hlsl` decodes it.
#[derive(Clone, Debug)]
pub struct Layer {
    guides: Image,
    previous_guides: Image,
    appearances: Image,
    pub(super) tracks: Image,
    weights: Image,
    emissions: Image,
    /// Only scenes with materials other than pbrt's use the first, and only those with media the second.
    footings: Image,
    interiors: Image,
    /// What the camera stands in.
    media: Bindings,
    transparency: Option<Transparency>,
}

/// What only a transparent layer has.
#[derive(Clone, Debug)]
struct Transparency {
    /// How many transparent layers lie in front of it.
    rank: usize,
    passed: Image,
    onward: Option<Image>,
}

impl Layer {
    fn new(frame: &mut Frame, media: &Bindings) -> Self {
        let (previous_guides, guides) =
            frame.graph.history_image("guides", ImageDesc::new(Format::Rgba32Uint, frame.view.size));
        Self {
            guides,
            previous_guides,
            appearances: frame.image("appearances", Format::Rgba32Uint),
            tracks: frame.image("tracks", Format::Rgba32Float),
            weights: frame.image("weights", Format::Rg32Uint),
            emissions: frame.image("emissions", Format::Rgba32Float),
            footings: frame.image("footings", Format::R32Uint),
            interiors: frame.image("interiors", Format::Rgba32Uint),
            media: media.clone(),
            transparency: None,
        }
    }

    fn written_by<'p>(&mut self, pass: ComputePass<'p>, effects: Effects) -> ComputePass<'p> {
        pass.define("REFLECTIONS", effects.reflections)
            .write("guides", &mut self.guides)
            .write("appearances", &mut self.appearances)
            .write("tracks", &mut self.tracks)
            .write("weights", &mut self.weights)
            .write("emissions", &mut self.emissions)
            .write("footings", &mut self.footings)
            .write("interiors", &mut self.interiors)
            .bind(&self.media)
    }

    /// What a pass needs to read the layer.
    pub fn bindings(&self) -> Bindings {
        let passed =
            self.transparency.as_ref().map_or_else(Bindings::new, |own| Bindings::new().read("passed", &own.passed));
        passed
            .read("guides", &self.guides)
            .read("previous_guides", &self.previous_guides)
            .read("appearances", &self.appearances)
            .read("tracks", &self.tracks)
            .read("weights", &self.weights)
            .read("emissions", &self.emissions)
            .read("footings", &self.footings)
            .read("interiors", &self.interiors)
            .bind(&self.media)
    }

    /// Layers behind the first transparent one keep no history, which would cost more memory than they are worth.
    pub(super) fn is_denoised(&self) -> bool {
        self.transparency.as_ref().is_none_or(|own| own.rank == 0)
    }

    /// Names passes and resources apart from those of other layers.
    pub(super) fn scope<R>(&self, frame: &mut Frame, declare: impl FnOnce(&mut Frame) -> R) -> R {
        match &self.transparency {
            Some(own) => frame.scope(&forward_scope(own.rank), declare),
            None => declare(frame),
        }
    }
}

fn forward_scope(rank: usize) -> String {
    format!("forward_{rank}")
}

/// With refraction, rays find all that lies behind the first layer. Without it, more layers are peeled.
pub(super) fn transparent_layers(
    frame: &mut Frame,
    gbuffer: &GBuffer,
    media: &Bindings,
    effects: Effects,
) -> Vec<Layer> {
    let peeled = frame.setting("forward.layers", 4.0, 1.0..=16.0) as usize;
    let count = if effects.refraction { 1 } else { peeled * usize::from(effects.forward) };
    let mut in_front = None;
    let peel = |rank| {
        frame.scope(&forward_scope(rank), |frame| {
            let drawn = gbuffer.transparent_layer(frame, in_front.as_ref())?;
            Some(transparent_layer(frame, in_front.insert(drawn), rank, media, effects))
        })
    };
    (0..count).map_while(peel).collect()
}

fn transparent_layer(
    frame: &mut Frame,
    drawn: &geometry::VisibilityLayer,
    rank: usize,
    media: &Bindings,
    effects: Effects,
) -> Layer {
    let mut layer = Layer::new(frame, media);
    let mut passed = frame.image("passed", Format::Rg32Uint);
    let mut onward = effects.refraction.then(|| frame.image("onward", Format::Rgba32Uint));
    let mut pass = layer.written_by(frame.compute("passes/lighting/transparent_surfaces.hlsl"), effects);
    if let Some(onward) = &mut onward {
        pass = pass.write("onward", onward);
    }
    pass.define("REFRACTION", effects.refraction)
        .read("ids", &drawn.ids)
        .write("passed", &mut passed)
        .dispatch(drawn.ids.extent());
    Layer { transparency: Some(Transparency { rank, passed, onward }), ..layer }
}

gpu_struct! {
    /// The constants of `opaque_surfaces.hlsl`.
    struct OpaqueSurfaces {
        max_bounces: u32,
        _pad: [u32; 3],
    }
}

pub(super) fn opaque_layer(
    frame: &mut Frame,
    gbuffer: &GBuffer,
    in_front: Option<&Layer>,
    media: &Bindings,
    effects: Effects,
) -> Layer {
    let front = in_front.and_then(|layer| {
        let own = layer.transparency.as_ref()?;
        let images = Bindings::new()
            .read("front_guides", &layer.guides)
            .read("front_tracks", &layer.tracks)
            .read("front_interiors", &layer.interiors);
        Some(images.read("front_passed", &own.passed).read("front_onward", own.onward.as_ref()?))
    });
    let constants = OpaqueSurfaces { max_bounces: frame.options.film.max_depth, _pad: [0; 3] };
    let mut layer = Layer::new(frame, media);
    let file = "passes/lighting/opaque_surfaces.hlsl";
    let pass = if effects.traces() {
        frame.trace(file)
    } else {
        let lights = frame.light_lists();
        frame.compute(file).bind(&lights)
    };
    (layer.written_by(pass, effects))
        .define("TRACING", effects.traces())
        .define("REFRACTION", front.is_some())
        .bind(&gbuffer.bindings())
        .bind(&front.unwrap_or_default().uniform("constants", constants))
        .dispatch(gbuffer.depth.extent());
    layer
}
