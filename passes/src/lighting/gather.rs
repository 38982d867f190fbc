//! Diffuse and specular rays.

use glam::{Vec3, uvec2};
use lucerna_framegraph::{Bindings, Format, Image, gpu_struct};

use super::ambient_occlusion::openness_bindings;
use super::cache::Cache;
use super::effects::kernel;
use super::layer::SurfaceLayer;
use super::signals::LayerLight;
use crate::Frame;

gpu_struct! {
    /// How the rays of a pass are spread over the image.
    struct RayGrid {
        /// One pixel in `stride` traces `rays` rays.
        stride: u32,
        rays: u32,
        /// The pixels of a row that trace.
        columns: u32,
        /// The most surfaces that a ray may light and bounce off.
        max_bounces: u32,
    }

    /// What one ray found.
    struct GatheredRay {
        radiance: Vec3,
        /// The slot of the cache that holds the rest of its light, or `NONE`.
        cell: u32,
        /// The factor on that light.
        throughput: Vec3,
        /// The distance to its first hit, as a share of the whole path from the camera.
        distance_share: f32,
    }
}

/// The part of a surface's reflection that rays are drawn from.
#[derive(Clone, Copy, PartialEq)]
enum Lobe {
    Diffuse,
    Specular,
}

/// Traced rays, some of whose light is still to be read from the cache.
struct Rays {
    /// The name of the signal that they make.
    name: &'static str,
    bindings: Bindings,
}

/// The gathering stage: traces diffuse and specular rays from every layer. It adds [`LayerLight::indirect`], and adds
/// reflections to [`LayerLight::specular`].
///
/// The radiance cache is trained on the rays of all layers before any is read, so a first frame has all its bounces.
pub fn gather(frame: &mut Frame, mut lights: Vec<LayerLight>) -> Vec<LayerLight> {
    let lighting = lights.iter().map(|light| &light.layer.lighting).find(|shared| shared.effects.global_illumination);
    let cache = lighting.map(|lighting| Cache::new(frame, &lighting.changes));
    let rays = Vec::from_iter(lights.iter().map(|light| trace_layer(frame, &light.layer, cache.as_ref())));
    if let Some((cache, lighting)) = cache.zip(lighting) {
        cache.train(frame, &lighting.media);
    }
    for (light, (diffuse_rays, specular_rays)) in lights.iter_mut().zip(rays) {
        let LayerLight { layer, indirect, specular, openness, .. } = light;
        let openness = openness_bindings(openness.as_ref());
        layer.scope(frame, |frame| {
            if let Some(rays) = diffuse_rays {
                *indirect = Some(rays.collect(frame, layer, None, &openness));
            }
            if let Some(rays) = specular_rays {
                *specular = Some(rays.collect(frame, layer, specular.as_ref(), &openness));
            }
        });
    }
    lights
}

/// A layer's diffuse rays and its specular ones.
fn trace_layer(frame: &mut Frame, layer: &SurfaceLayer, cache: Option<&Cache>) -> (Option<Rays>, Option<Rays>) {
    let effects = layer.lighting.effects;
    layer.scope(frame, |frame| {
        let diffuse = effects.global_illumination.then(|| trace(frame, layer, Lobe::Diffuse, cache));
        let has_specular = effects.reflections || effects.sampled_lights;
        (diffuse, has_specular.then(|| trace(frame, layer, Lobe::Specular, cache)))
    })
}

fn trace(frame: &mut Frame, layer: &SurfaceLayer, lobe: Lobe, cache: Option<&Cache>) -> Rays {
    let effects = layer.lighting.effects;
    let (budget, size) = (frame.options.quality.budget(), frame.size());
    let max_bounces = frame.options.film.max_depth.saturating_sub(1).min(budget.sharp_bounces);
    // With no denoiser to fill the gaps, every pixel needs a ray.
    let stride = if layer.is_denoised() { budget.stride } else { 1 };
    let grid = RayGrid { stride, rays: budget.rays, columns: size.x.div_ceil(stride), max_bounces };
    let threads = uvec2(grid.columns, size.y * grid.rays);

    let is_specular = lobe == Lobe::Specular;
    let name = if is_specular { "specular" } else { "indirect" };
    let cache = cache.filter(|_| !is_specular || effects.reflections);
    let shared =
        Bindings::new().define("SPECULAR", is_specular).define("CACHE", cache.is_some()).uniform("ray_grid", grid);
    let mut rays = frame.graph.buffer::<GatheredRay>(&format!("{name}_rays"), threads.element_product() as usize);
    kernel(frame, "passes/lighting/gather.hlsl", !is_specular || effects.traces_specular())
        .name(&format!("gather_{name}"))
        .define("WALK_SCATTERS", is_specular && effects.reflections && max_bounces > 0)
        .bind(&shared)
        .bind(&layer.bindings())
        .bind(&cache.map(Cache::bindings).unwrap_or_default())
        .write("rays", &mut rays)
        .dispatch(threads);
    Rays { name, bindings: shared.bind(&cache.map(Cache::bindings).unwrap_or_default()).read("rays", &rays) }
}

impl Rays {
    /// The rays' signal, plus the specular light that light sampling found. The cache must have been trained.
    fn collect(
        &self,
        frame: &mut Frame,
        layer: &SurfaceLayer,
        highlights: Option<&Image>,
        openness: &Bindings,
    ) -> Image {
        let mut signal = frame.image(&format!("noisy_{}", self.name), Format::Rgba32Float);
        (frame.compute("passes/lighting/collect.hlsl").name(&format!("collect_{}", self.name)))
            .define("HAS_HIGHLIGHTS", highlights.is_some())
            .bind(&highlights.map(|image| Bindings::new().read("highlights", image)).unwrap_or_default())
            .bind(&self.bindings)
            .bind(&layer.bindings())
            .bind(openness)
            .write("signal", &mut signal)
            .dispatch(signal.extent());
        signal
    }
}
