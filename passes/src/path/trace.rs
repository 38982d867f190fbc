//! Traces paths and accumulates them.

use std::ops::Range;

use lucerna_content::{Film, Integrator};
use lucerna_framegraph::{Bindings, gpu_struct};

use super::filter::pixel_filter;
use super::guide::Guide;
use super::light_paths::LightPaths;
use super::wave::{Wave, Waves};
use crate::media::camera_media;
use crate::{Frame, Progressive, SampleBatch};

/// A render without end starts with this many unguided samples, so that a moving camera never waits for training.
const UNGUIDED_PREVIEW: u32 = 16;

gpu_struct! {
    /// How each path is traced.
    struct PathSettings {
        max_depth: u32,
        /// Paths whose throughput falls below this play Russian roulette.
        roulette_threshold: f32,
        /// For ambient occlusion: how far it reaches, and the radiance of an open point.
        occlusion_distance: f32,
        occlusion_scale: f32,
    }
}

/// The stock path tracer.
#[derive(Clone, Copy, Debug, Default)]
pub struct PathTracer;

impl Progressive for PathTracer {
    fn name(&self) -> &str {
        "path"
    }

    fn sample(&self, frame: &mut Frame, batch: &SampleBatch) {
        let (samples, all_samples) = (batch.samples(), batch.all_samples());
        let first_guided_sample = if all_samples.end == u32::MAX { UNGUIDED_PREVIEW } else { 0 };
        // Whether the sums hold a guided sample, once they have those before `end`.
        let is_guided_by = |end: u32| end > all_samples.start.max(first_guided_sample);
        let split = first_guided_sample.clamp(samples.start, samples.end);
        let (preview, guided) = (samples.start..split, split..samples.end);

        let mut walker = Walker::new(frame);
        if !preview.is_empty() {
            walker.light_paths.iter_mut().for_each(|light_paths| light_paths.prepare_preview(frame));
            walker.take(frame, batch, preview.clone(), false);
        }
        let is_rehearsal = samples.end == all_samples.start;
        let is_trained = is_guided_by(samples.start) && !walker.is_fresh();
        if is_rehearsal || is_guided_by(samples.end) && !is_trained {
            walker.train(frame, is_rehearsal);
        }
        if preview.is_empty() || !guided.is_empty() {
            walker.take(frame, batch, guided, true);
        }
    }

    /// A batch is split into waves.
    fn largest_batch(&self) -> u32 {
        u32::MAX
    }

    fn unbiased_controls(&self) -> &[&str] {
        &["guide", "path.stages", "path.roulette", "path.light_paths", "path.merge_radius"]
    }
}

/// All that one frame traces paths with.
struct Walker {
    settings: Bindings,
    guide: Guide,
    waves: Waves,
    light_paths: Option<LightPaths>,
}

impl Walker {
    fn new(frame: &mut Frame) -> Self {
        let (settings, guide, waves) = (walk_bindings(frame), Guide::new(frame), Waves::new(frame));
        let light_paths = LightPaths::new(frame, waves.most_samples());
        Self { settings: settings.define("LIGHT_PATHS", light_paths.is_some()), guide, waves, light_paths }
    }

    /// Whether what it had learnt is lost.
    fn is_fresh(&self) -> bool {
        self.guide.is_fresh() || self.light_paths.as_ref().is_some_and(LightPaths::is_fresh)
    }

    /// Learns the scene afresh: first where light paths should go, and then the guide for what they leave to the camera.
    /// A rehearsal traces no path, and only has the shaders compiled.
    fn train(&mut self, frame: &mut Frame, is_rehearsal: bool) {
        if let Some(light_paths) = &mut self.light_paths {
            let pilot = light_paths.prepare_pilot(frame, is_rehearsal);
            self.trace(frame, pilot.clone(), false, LightPaths::judge);
            self.light_paths.iter_mut().for_each(|light_paths| light_paths.learn(frame, pilot.len()));
        }
        let walk = self.settings.clone().bind(&self.light_paths.as_ref().map(LightPaths::bindings).unwrap_or_default());
        self.guide.train(frame, &walk, is_rehearsal);
    }

    /// Adds these samples to the image.
    fn take(&mut self, frame: &mut Frame, batch: &SampleBatch, samples: Range<u32>, is_guided: bool) {
        self.trace(frame, samples, is_guided, |frame, traced, wave| {
            let (sums, pixels) = (batch.bindings_for(wave.samples()), wave.rows * frame.size().x);
            frame.compute("passes/path/accumulate.hlsl").bind(traced).bind(&sums).dispatch(pixels);
        });
    }

    /// Traces these samples, and hands each wave to `finish`, with what a shader needs to read its radiance.
    fn trace(
        &mut self,
        frame: &mut Frame,
        samples: Range<u32>,
        is_guided: bool,
        finish: impl Fn(&mut Frame, &Bindings, Wave),
    ) {
        let camera_only = self.settings.clone().bind(&self.guide.bindings());
        let mut walk = camera_only.clone();
        for wave in self.waves.plan(frame.size().y, samples) {
            // All the bands of a sample share its light paths.
            if let Some(light_paths) = self.light_paths.as_mut().filter(|_| wave.first_row == 0) {
                walk = light_paths.trace(frame, &camera_only, wave.samples(), is_guided);
            }
            let traced = self.waves.trace(frame, &walk, Wave { is_guided: is_guided.into(), ..wave });
            finish(frame, &traced, wave);
        }
    }
}

/// What `walk.hlsl` needs, apart from the guide and the light paths.
fn walk_bindings(frame: &mut Frame) -> Bindings {
    let Film { integrator, max_depth, .. } = frame.options.film;
    let is_direct = matches!(integrator, Integrator::DirectLighting | Integrator::Whitted);
    let occlusion = match integrator {
        Integrator::AmbientOcclusion { max_distance, scale } => Some((max_distance, scale)),
        _ => None,
    };
    let (occlusion_distance, occlusion_scale) = occlusion.unwrap_or_default();
    let settings = PathSettings {
        max_depth: if is_direct { max_depth.max(1) } else { max_depth },
        roulette_threshold: frame.setting("path.roulette", 0.25, 0.01..=2.0).max(1e-6),
        occlusion_distance,
        occlusion_scale,
    };
    let filter = pixel_filter(frame);
    camera_media(frame, true)
        .define("DIRECT_LIGHT_ONLY", is_direct)
        .define("OCCLUSION_ONLY", occlusion.is_some())
        .define("INTERFACES_CAST_SHADOWS", integrator != Integrator::Path)
        .uniform("settings", settings)
        .bind(&filter)
}
