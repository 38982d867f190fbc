//! The hybrid pipeline's light: direct, indirect and reflected, and the denoiser that they share.
//!
//! Every pass here works on a [`Layer`], which holds one surface for each pixel. So opaque surfaces, transparent ones
//! and those seen in mirrors are all lit by the same code. A layer goes through [`Lighting::trace`], which makes noisy
//! signals, and then [`Lighting::shade`], which denoises them and multiplies them by the albedos.

mod ambient_occlusion;
mod cache;
mod changes;
mod compose;
mod deferred_lighting;
mod denoise;
mod depth_of_field;
mod effects;
mod gather;
mod layer;
mod light_clusters;
mod quality;
mod sampled_lights;
mod shadows;
mod stillness;
mod taa;

use lucerna_framegraph::{Bindings, Buffer, Image};

use self::ambient_occlusion::ambient_occlusion;
use self::cache::Cache;
pub use self::compose::Lit;
use self::deferred_lighting::{PunctualLight, deferred_lighting};
use self::denoise::Signal;
pub use self::depth_of_field::Lens;
use self::effects::Effects;
use self::gather::{Lobe, Rays};
pub use self::layer::Layer;
use self::light_clusters::light_clusters;
pub use self::quality::Quality;
use self::sampled_lights::sampled_lights;
pub use self::taa::{jitter, taa};
use crate::Frame;
use crate::geometry::GBuffer;
use crate::media::camera_media;

/// What the layers of one frame share.
pub struct Lighting {
    effects: Effects,
    changes: Buffer,
    clusters: Bindings,
    media: Bindings,
    cache: Option<Cache>,
}

/// A layer with the noisy light that this frame found for it. The scene or a switch may rule out any part.
pub struct TracedLayer {
    layer: Layer,
    punctual: Option<PunctualLight>,
    openness: Bindings,
    direct: Option<Image>,
    highlights: Option<Image>,
    diffuse_rays: Option<Rays>,
    specular_rays: Option<Rays>,
}

impl Lighting {
    /// Reads the switches, sorts the lights into clusters, and readies the radiance cache.
    pub fn new(frame: &mut Frame) -> Self {
        let effects = Effects::of(frame);
        let changes = changes::changes(frame, effects);
        let clusters = light_clusters(frame);
        let cache = effects.global_illumination.then(|| Cache::new(frame, &changes));
        let media = camera_media(frame, effects.traces()).define("REAL_TIME", true);
        Self { effects, changes, clusters, media, cache }
    }

    /// The blended and transmissive surfaces, nearest first.
    pub fn transparent_layers(&self, frame: &mut Frame, gbuffer: &GBuffer) -> Vec<Layer> {
        layer::transparent_layers(frame, gbuffer, &self.media, self.effects)
    }

    /// The opaque surfaces, as seen through the transparent layer `in_front` and in mirrors.
    pub fn opaque_layer(&self, frame: &mut Frame, gbuffer: &GBuffer, in_front: Option<&Layer>) -> Layer {
        layer::opaque_layer(frame, gbuffer, in_front, &self.media, self.effects)
    }

    /// Samples the light that reaches a layer.
    pub fn trace(&self, frame: &mut Frame, layer: Layer) -> TracedLayer {
        let effects = self.effects;
        layer.clone().scope(frame, |frame| {
            let punctual = effects.punctual_lights.then(|| deferred_lighting(frame, &layer, &self.clusters, effects));
            let openness = ambient_occlusion(frame, &layer, effects);
            let (direct, highlights) =
                effects.sampled_lights.then(|| sampled_lights(frame, &layer, &openness, effects)).unzip();
            let mut gather = |lobe| gather::gather(frame, &layer, lobe, self.cache.as_ref(), effects);
            let diffuse_rays = effects.global_illumination.then(|| gather(Lobe::Diffuse));
            let specular_rays = (effects.reflections || effects.sampled_lights).then(|| gather(Lobe::Specular));
            TracedLayer { layer, punctual, openness, direct, highlights, diffuse_rays, specular_rays }
        })
    }

    /// Brings up to date the cells of the cache that rays have ended in. It comes after every layer's
    /// [`trace`](Self::trace), so that even a first frame has all its bounces.
    pub fn train_cache(&self, frame: &mut Frame) {
        if let Some(cache) = &self.cache {
            cache.train(frame, &self.media);
        }
    }

    /// Denoises a layer's light, and draws the layer over what is `behind` it.
    pub fn shade(&self, frame: &mut Frame, traced: &TracedLayer, behind: Option<Lit>) -> Lit {
        let TracedLayer { layer, punctual, openness, direct, highlights, diffuse_rays, specular_rays } = traced;
        layer.scope(frame, |frame| {
            let noisy = [
                (Signal::Visibility, punctual.as_ref().and_then(|light| light.visibility.clone())),
                (Signal::Direct, direct.clone()),
                (Signal::Indirect, diffuse_rays.as_ref().map(|rays| rays.collect(frame, layer, None, openness))),
                (
                    Signal::Specular,
                    specular_rays.as_ref().map(|rays| rays.collect(frame, layer, highlights.as_ref(), openness)),
                ),
            ];
            let mut parts = Vec::from_iter(punctual.as_ref().map(|light| ("unshadowed", light.unshadowed.clone())));
            for (signal, image) in noisy {
                let Some(image) = image else { continue };
                let is_denoised = self.effects.denoise && layer.is_denoised();
                let image =
                    if is_denoised { denoise::denoise(frame, layer, signal, &image, &self.changes) } else { image };
                parts.push((signal.name(), image));
            }
            compose::compose(frame, layer, &parts, behind)
        })
    }

    /// How lately the scene has changed, which tells temporal passes how much history to trust.
    pub fn changes(&self) -> &Buffer {
        &self.changes
    }
}
