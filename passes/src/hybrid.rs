//! The real-time pipeline.

use crate::lighting::{self, Aliased, Composition, LayerLight, Lens, Lighting, Lit, SurfaceLayer};
use crate::{Frame, HybridStages, Output, Point, display};

/// Finds what the camera sees, lights it with a few rays for each pixel, and denoises it over frames.
pub fn hybrid(frame: &mut Frame) -> Output {
    hybrid_with(frame, &HybridStages::default())
}

/// [`hybrid()`], with stages of your choosing.
pub fn hybrid_with(frame: &mut Frame, stages: &HybridStages) -> Output {
    let whole = frame.view;
    frame.view = whole.scaled(frame.options.render_scale.unwrap_or(1.0));
    let jitter = stages.jitter.run(frame, ());
    if let Some(jitter) = jitter {
        frame.jitter(jitter);
    }
    let lens = Lens::open(frame, jitter.is_some());
    let visibility = stages.visibility.run(frame, ());
    let gbuffer = stages.gbuffer.run(frame, visibility);

    let lighting = frame.in_stage("surfaces", |frame| Lighting::new(frame, gbuffer));
    let transparent = stages.transparency.run(frame, lighting.clone());
    let opaque = frame.in_stage("surfaces", |frame| lighting::opaque_layer(frame, &lighting, transparent.first()));
    let lights = [opaque].into_iter().chain(transparent).map(|layer| light_directly(frame, stages, layer)).collect();
    let mut lights = stages.gathering.run(frame, lights).into_iter();
    let media = stages.media.run(frame, lighting.clone());

    let opaque = lights.next().expect("the gathering stage returns every layer that it is given");
    let dispersed = opaque.layer.dispersed.clone();
    let mut lit = shade(frame, stages, opaque, None);
    lit.radiance = frame.in_stage("surfaces", |frame| lighting::join_colors(frame, lit.radiance, dispersed.as_ref()));
    lit.radiance = frame.extend(Point::Opaque, lit.radiance);
    for transparent in lights.rev().chain(media) {
        lit = shade(frame, stages, transparent, Some(lit));
    }

    if let Some(lens) = &lens {
        lit.radiance = frame.in_stage("depth of field", |frame| lens.close(frame, &lit));
    }
    let (samples_lens, changes) = (lens.is_some_and(|lens| lens.is_sampled()), lighting.changes.clone());
    let tracks = lit.tracks.clone();
    let radiance = stages.anti_aliasing.run(frame, Aliased { lit, jitter, samples_lens, changes });
    let radiance = lighting::enlarge(frame, radiance);
    let radiance = frame.in_stage("motion blur", |frame| lighting::motion_blur(frame, radiance, &tracks));
    if frame.size() != whole.size {
        frame.view = whole;
    }
    display::finish(frame, radiance)
}

fn light_directly(frame: &mut Frame, stages: &HybridStages, layer: SurfaceLayer) -> LayerLight {
    layer.clone().scope(frame, |frame| {
        let light = stages.direct_light.run(frame, layer);
        stages.shadows.run(frame, light)
    })
}

fn shade(frame: &mut Frame, stages: &HybridStages, light: LayerLight, behind: Option<Lit>) -> Lit {
    light.layer.clone().scope(frame, |frame| {
        let light = light.denoised(|noisy| stages.denoising.run(frame, noisy));
        stages.composition.run(frame, Composition { light, behind })
    })
}
