//! Diffuse and specular rays.

use glam::{UVec4, uvec2};
use lucerna_framegraph::{Bindings, Buffer, Format, gpu_struct};

use super::ambient_occlusion::openness_bindings;
use super::cache::Cache;
use super::effects::kernel;
use super::gradients::light_gradient;
use super::layer::SurfaceLayer;
use super::ray_grid::RayGrid;
use super::signals::LayerLight;
use crate::Frame;

gpu_struct! {
    /// The constants of `gather.hlsl`.
    struct Gathering {
        /// The most surfaces that a ray may light and bounce off.
        max_bounces: u32,
        /// A reflection is lit where it lands if its cone is narrower than this share of a cell of the cache.
        lit_share: f32,
        _pad: [u32; 2],
    }

    /// What one ray found. `lib/gathered.hlsl` packs it.
    struct PackedRay {
        words: UVec4,
    }
}

/// The part of a surface's reflection that rays are drawn from.
#[derive(Clone, Copy, PartialEq)]
enum Lobe {
    Diffuse,
    Specular,
}

/// A layer's traced rays, some of whose light is still to be read from the cache.
struct Rays {
    diffuse: Option<Buffer>,
    specular: Option<Buffer>,
}

/// The gathering stage: traces diffuse and specular rays from every layer. It adds [`LayerLight::indirect`], and adds
/// reflections to [`LayerLight::specular`].
///
/// The radiance cache is trained on the rays of all layers before any is read, so a first frame has all its bounces.
pub fn gather(frame: &mut Frame, mut lights: Vec<LayerLight>) -> Vec<LayerLight> {
    let cached = lights.iter().map(|light| &light.layer).find(|layer| layer.lighting.effects.global_illumination);
    let cache = cached.map(|layer| Cache::new(frame, layer));
    let rays = Vec::from_iter(lights.iter().map(|light| trace_layer(frame, &light.layer, cache.as_ref())));
    cache.iter().for_each(|cache| cache.train(frame));
    for (light, rays) in lights.iter_mut().zip(rays) {
        light.layer.clone().scope(frame, |frame| collect(frame, light, &rays, cache.as_ref()));
    }
    lights
}

fn trace_layer(frame: &mut Frame, layer: &SurfaceLayer, cache: Option<&Cache>) -> Rays {
    let effects = layer.lighting.effects;
    layer.scope(frame, |frame| Rays {
        diffuse: effects.global_illumination.then(|| trace(frame, layer, Lobe::Diffuse, cache)),
        specular: (effects.reflections || effects.sampled_lights).then(|| trace(frame, layer, Lobe::Specular, cache)),
    })
}

fn trace(frame: &mut Frame, layer: &SurfaceLayer, lobe: Lobe, cache: Option<&Cache>) -> Buffer {
    let (effects, grid) = (layer.lighting.effects, RayGrid::new(frame, layer));
    let budget = layer.budget(frame);
    let max_bounces = frame.options.film.max_depth.saturating_sub(1).min(budget.sharp_bounces);
    let threads = grid.pixels(layer) * uvec2(1, grid.rays);

    let is_specular = lobe == Lobe::Specular;
    let name = if is_specular { "specular" } else { "indirect" };
    let cache = cache.filter(|_| !is_specular || effects.reflections);
    let mut rays = frame.graph.buffer::<PackedRay>(&format!("{name}_rays"), threads.element_product() as usize);
    kernel(frame, "passes/lighting/gather.hlsl", !is_specular || effects.traces_specular())
        .name(&format!("gather_{name}"))
        .define("SPECULAR", is_specular)
        .define("WALK_SCATTERS", is_specular && effects.reflections && max_bounces > 0)
        .bind(&grid.bindings())
        .bind(&layer.bindings())
        .bind(&cache_bindings(cache))
        .write("rays", &mut rays)
        .constants(Gathering { max_bounces, lit_share: budget.lit_share, _pad: [0; 2] })
        .dispatch(threads);
    rays
}

fn cache_bindings(cache: Option<&Cache>) -> Bindings {
    cache.map(Cache::bindings).unwrap_or_default().define("CACHE", cache.is_some())
}

/// Makes signals of the rays. The specular light that light sampling found is added to in place. The cache must have
/// been trained.
fn collect(frame: &mut Frame, light: &mut LayerLight, rays: &Rays, cache: Option<&Cache>) {
    if rays.diffuse.is_none() && rays.specular.is_none() {
        return;
    }
    let has_highlights = light.specular.is_some();
    let mut slopes = frame.image("indirect_slopes", Format::Rgba8Snorm);
    if rays.diffuse.is_some() {
        light.indirect = Some(frame.image("noisy_indirect", Format::Rgba32Float));
    }
    if rays.specular.is_some() && !has_highlights {
        light.specular = Some(frame.image("noisy_specular", Format::Rgba32Float));
    }
    let (grid, size) = (RayGrid::new(frame, &light.layer), frame.size());
    let mut pass = (frame.compute("passes/lighting/collect.hlsl"))
        .define("HAS_DIFFUSE_RAYS", rays.diffuse.is_some())
        .define("HAS_SPECULAR_RAYS", rays.specular.is_some())
        .define("HAS_HIGHLIGHTS", has_highlights)
        .bind(&grid.bindings())
        .bind(&light.layer.bindings())
        .bind(&cache_bindings(cache))
        .bind(&openness_bindings(light.openness.as_ref()));
    if let Some((rays, signal)) = rays.diffuse.as_ref().zip(light.indirect.as_mut()) {
        pass = pass.read("diffuse_rays", rays).write("indirect", signal).write("slopes", &mut slopes);
    }
    if let Some((rays, signal)) = rays.specular.as_ref().zip(light.specular.as_mut()) {
        pass = pass.read("specular_rays", rays);
        pass = if has_highlights { pass.read_write("specular", signal) } else { pass.write("specular", signal) };
    }
    pass.dispatch(size);
    if let Some(signal) = rays.diffuse.as_ref().and(light.indirect.as_ref()) {
        light.indirect_gradient = Some(light_gradient(frame, "indirect", &light.layer, signal, &slopes));
    }
}
